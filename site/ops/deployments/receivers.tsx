import { useEffect, useState } from "preact/hooks";
import { sumBy } from "../../../shared/lib/collections.ts";
import { humanize, plural } from "../../../shared/lib/text.ts";
import { SECOND } from "../../../shared/lib/time.ts";
import type { ReceiverReport } from "../../../shared/notifications/model.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import { ConfirmButton } from "../kit/confirm.tsx";
import { request } from "../kit/request.ts";
import { useScope } from "../kit/session.ts";
import { Empty, Loaded } from "../kit/states.tsx";
import { type Column, Table } from "../kit/table.tsx";
import { Ago } from "../kit/time.tsx";
import { useData } from "../kit/use-data.ts";
import { Answer } from "../parts/views.tsx";

function State({ waiting, failures, lastDeliveredAt, lastError, nextAttemptAt }: ReceiverReport) {
  return (
    <>
      {failures > 0 ? (
        <Badge tone="bad">Failing</Badge>
      ) : waiting > 0 ? (
        <Badge tone="info">Sending</Badge>
      ) : lastDeliveredAt ? (
        <Badge tone="good">Delivering</Badge>
      ) : (
        <Badge tone="muted">Nothing sent yet</Badge>
      )}
      {lastError && (
        <small>
          Last error, <Ago at={lastError.at} />: {lastError.message}
        </small>
      )}
      {failures > 0 && nextAttemptAt && (
        <small>
          After {plural(failures, "failed attempt")}, the next is due <Ago at={nextAttemptAt} />.
        </small>
      )}
    </>
  );
}

const COLUMNS: Column<ReceiverReport>[] = [
  {
    title: "Receiver",
    width: "22%",
    cell: ({ name, type, audience }) => (
      <>
        <b>{humanize(type)}</b> <code>{name}</code>
        <small>Audience: {audience}</small>
      </>
    ),
  },
  { title: "State", wide: true, cell: State },
  {
    title: "Last delivery",
    width: "15%",
    cell: ({ lastDeliveredAt }) => (lastDeliveredAt ? <Ago at={lastDeliveredAt} /> : "Never"),
  },
  { title: "Waiting", width: "10%", numeric: true, cell: ({ waiting }) => waiting },
  { title: "Dropped", width: "10%", numeric: true, cell: ({ dropped }) => dropped },
];

function inWords(receivers: ReceiverReport[]): string {
  if (receivers.length === 0) return "No one is notified of incidents.";
  const failing = receivers.filter(({ failures }) => failures > 0).length;
  const waiting = sumBy(receivers, (receiver) => receiver.waiting);
  const state =
    failing === 0
      ? "No receiver is failing"
      : `${failing} of ${plural(receivers.length, "receiver")} ${failing === 1 ? "is" : "are"} failing`;
  return `${state}, and ${waiting === 0 ? "no message waits" : plural(waiting, "message waits", "messages wait")}.`;
}

const WATCH_TEST = 15 * SECOND;

const SendTest = ({ onSent }: { onSent: () => void }) => (
  <div class="actions">
    <ConfirmButton
      label="Send a test"
      submit="Send"
      onConfirm={() => request("POST", "/api/notifications/test").then(onSent)}
    >
      <p>Every receiver gets a test message, public ones too. Whatever is waiting is tried again at once.</p>
    </ConfirmButton>
  </div>
);

export function Receivers() {
  const data = useData("/api/notifications");
  // A test takes a second or two, and whoever sent it should not wait for the usual poll to see how it went.
  const [testedAt, setTestedAt] = useState(0);
  useEffect(() => {
    if (Date.now() - testedAt > WATCH_TEST) return;
    const timer = setTimeout(data.reload, SECOND / 2);
    return () => clearTimeout(timer);
  }, [testedAt, data.loadedAt]);
  const mayTest = useScope("admin");
  return (
    <Loaded data={data}>
      {({ items }) => (
        <>
          <Answer>{inWords(items)}</Answer>
          {items.length > 0 ? (
            <Table label="Receivers" columns={COLUMNS} rows={items} rowKey={({ name }) => name} />
          ) : (
            <Empty title="No receivers">
              Add Slack, Discord or a webhook under <code>notify</code> in <code>fleetlamp.yaml</code>.
            </Empty>
          )}
          {mayTest && items.length > 0 && <SendTest onSent={() => setTestedAt(Date.now())} />}
        </>
      )}
    </Loaded>
  );
}
