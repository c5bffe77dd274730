import { useState } from "preact/hooks";
import type { MaintenanceWindow } from "../../../shared/incidents/maintenance-model.ts";
import { DAY } from "../../../shared/lib/time.ts";
import type { PublicComponent } from "../../../shared/status/model.ts";
import { ComponentChoices } from "../components/names.tsx";
import { MessageField, TitleField } from "../incidents/fields.tsx";
import { Check, Choices, Field, Form, type FormValues, TimeZoneField } from "../kit/form.tsx";
import { toLocalInput } from "../kit/local-time.ts";
import { request } from "../kit/request.ts";
import { Recipients } from "../subscribers/recipients.tsx";
import { WindowNow } from "./times.tsx";

const REPEATS = [
  { value: "", label: "Once" },
  { value: "daily", label: "Daily" },
  { value: "weekly", label: "Weekly" },
];

/** The start to show for editing, on the clock of the window's zone. For a series, it has the next occurrence's date. */
function startToEdit({ start, timeZone, repeat, next }: MaintenanceWindow): string {
  const written = start.trim().toUpperCase().replace(" ", "T").replace(" ", "");
  const local = /(Z|[+-]\d\d:?\d\d)$/.test(written) ? toLocalInput(written, timeZone) : written.slice(0, 16);
  // Only the date is taken from the next occurrence, because a clock change may have shifted its time.
  return repeat && next ? toLocalInput(next.start, timeZone).slice(0, 10) + local.slice(10) : local;
}

function save(fields: FormValues, existing?: MaintenanceWindow) {
  const input = {
    title: fields.text("title"),
    body: fields.text("body") || undefined,
    components: fields.all("components"),
    start: fields.text("start"),
    duration: fields.text("duration"),
    timeZone: fields.text("timeZone"),
    repeat: fields.choice<"" | "daily" | "weekly">("repeat") || undefined,
    announce: fields.checked("announce"),
  };
  if (!existing) return request("POST", "/api/maintenance", { body: input });

  // A patch clears a field with null.
  const changes = fields.onlyChanged({ ...input, body: input.body ?? null, repeat: input.repeat ?? null });
  // A new zone or repeat applies to the start that the form shows, which may not be the stored one.
  if (fields.changed("timeZone") || fields.changed("repeat")) changes.start = input.start;
  return request("PATCH", "/api/maintenance/{id}", { id: existing.id, body: { ...changes, version: fields.version } });
}

interface Props {
  existing?: MaintenanceWindow;
  components: PublicComponent[];
  close: () => void;
}

export function WindowForm({ existing, components, close }: Props) {
  // A refresh behind the form must not change its fields.
  const [initial] = useState(existing);
  const [start] = useState(initial ? startToEdit(initial) : `${toLocalInput(Date.now() + DAY).slice(0, 13)}:00`);
  return (
    <Form
      submit={existing ? "Save" : "Schedule"}
      version={existing?.version}
      latest={existing && <WindowNow planned={existing} />}
      close={close}
      onSubmit={(fields) => save(fields, existing)}
    >
      {initial?.repeat && <p class="quiet">Changes apply from now on. Past occurrences stay as they were.</p>}
      <TitleField initial={initial?.title} />
      <ComponentChoices ids={initial?.components ?? []} components={components} />
      <div class="field-row">
        <Field label="Starts">
          <input name="start" type="datetime-local" defaultValue={start} required />
        </Field>
        <TimeZoneField initial={initial?.timeZone} />
        <Field label="Duration" hint="Like 2h or 1h30m.">
          <input name="duration" defaultValue={initial?.duration ?? "1h"} autocapitalize="off" required />
        </Field>
        <Choices label="Repeats" name="repeat" options={REPEATS} initial={initial?.repeat ?? ""} />
      </div>
      <MessageField initial={initial?.body} optional />
      <Check label="Send a message when it starts and ends" name="announce" initial={initial?.announce !== false} />
      {!existing && <Recipients kind="maintenance" />}
    </Form>
  );
}
