import { useState } from "preact/hooks";
import { humanize, plural } from "../../../shared/lib/text.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import type { Subscriber, SubscriberImportResult, SubscriberState } from "../../../shared/subscribers/model.ts";
import { ConfirmButton } from "../kit/confirm.tsx";
import { DialogButton } from "../kit/dialog.tsx";
import { SelectFilter, useParam } from "../kit/filters.tsx";
import { Field, Form } from "../kit/form.tsx";
import { Section } from "../kit/page.tsx";
import { request } from "../kit/request.ts";
import { Callout, Empty, Loaded } from "../kit/states.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { LocalTime } from "../kit/time.tsx";
import { usePolling } from "../kit/use-data.ts";

const TONES = { active: "good", unconfirmed: "muted", suspended: "warn" } as const;
const STATES = Object.keys(TONES) as SubscriberState[];
const MOST_SHOWN = 50;
const MOST_REJECTIONS_SHOWN = 10;

const Erase = ({ id, email }: Subscriber) => (
  <ConfirmButton
    label="Erase"
    title="Erase this subscriber?"
    submit="Erase"
    danger
    onConfirm={() => request("DELETE", "/api/subscribers/{id}", { id })}
  >
    <p>{email} and the messages that wait for it will be deleted. Earlier backups and exports still hold it.</p>
  </ConfirmButton>
);

const COLUMNS: Column<Subscriber>[] = [
  {
    title: "Address",
    cell: ({ email, reason }) => (
      <>
        {email}
        {reason && <div class="quiet">{reason}</div>}
      </>
    ),
  },
  { title: "Components", width: "24%", cell: ({ components }) => components.join(", ") || "All" },
  { title: "State", width: "15%", cell: ({ state }) => <Badge tone={TONES[state]}>{humanize(state)}</Badge> },
  { title: "Added", width: "17%", cell: ({ createdAt }) => <LocalTime at={createdAt} /> },
  { title: "Action", width: "10%", cell: (subscriber) => <Erase {...subscriber} /> },
];

/** Unlike `file.text()`, a FileReader also reads the UTF-16 that spreadsheets can save. */
const textOfFile = (file: File) =>
  new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(new Error("The file could not be read. Choose it again."));
    reader.readAsText(file);
  });

function ImportForm({
  close,
  onImported,
}: {
  close: () => void;
  onImported: (result: SubscriberImportResult) => void;
}) {
  const [file, setFile] = useState<File>();
  const submit = async () => {
    onImported(await request("POST", "/api/subscribers", { body: file ? await textOfFile(file) : "" }));
  };
  return (
    <Form submit="Import" close={close} onSubmit={submit}>
      <p>Import only people who have agreed to these emails. They are not asked to confirm.</p>
      <Field label="CSV file" hint="A column named email, and optionally components and language.">
        <input type="file" name="file" required onChange={(event) => setFile(event.currentTarget.files?.[0])} />
      </Field>
    </Form>
  );
}

function Imported({ added, existing, rejected }: SubscriberImportResult) {
  const unlisted = rejected.length - MOST_REJECTIONS_SHOWN;
  return (
    <Callout tone={rejected.length > 0 ? "warn" : "good"} title={`Added ${plural(added, "subscriber")}.`}>
      {plural(existing, "was", "were")} already here, and {plural(rejected.length, "was", "were")} rejected.
      {rejected.slice(0, MOST_REJECTIONS_SHOWN).map(({ row, reason }) => (
        <div key={row}>
          Line {row}: {reason}
        </div>
      ))}
      {unlisted > 0 && <div>And {plural(unlisted, "more line")}.</div>}
    </Callout>
  );
}

export function People() {
  // Kept out of the page's URL, which ends up in the browser's history and in logs.
  const [search, setSearch] = useState("");
  const [chosen] = useParam("state");
  const [imported, setImported] = useState<SubscriberImportResult>();
  const body = { search, state: STATES.find((each) => each === chosen), limit: MOST_SHOWN };
  const data = usePolling(JSON.stringify(body), () => request("POST", "/api/subscribers/search", { body }));
  const actions = (
    <>
      <DialogButton label="Import" title="Import subscribers">
        {(close) => <ImportForm close={close} onImported={setImported} />}
      </DialogButton>
      <a class="button" href="/api/subscribers.csv" download>
        Export
      </a>
    </>
  );
  return (
    <Section title="People" summary="Newest first. Only admins see this." actions={actions}>
      {imported && <Imported {...imported} />}
      <div class="filters">
        <input
          type="search"
          aria-label="Search by address"
          placeholder="Search by address"
          maxLength={254}
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
        <SelectFilter
          label="State"
          param="state"
          options={[{ value: "", label: "Any state" }, ...STATES.map((value) => ({ value, label: humanize(value) }))]}
        />
      </div>
      <Loaded data={data}>
        {({ items, page }) =>
          items.length === 0 ? (
            <Empty title={search || body.state ? "Nobody matches" : "Nobody has subscribed yet"} />
          ) : (
            <>
              <Table label="People" columns={COLUMNS} rows={items} rowKey={({ id }) => id} />
              {page.hasMore && <p class="quiet">These are the newest {MOST_SHOWN}. Search to find the others.</p>}
            </>
          )
        }
      </Loaded>
    </Section>
  );
}
