import type { MaintenanceWindow } from "../../../shared/incidents/maintenance-model.ts";
import { unique } from "../../../shared/lib/collections.ts";
import { DAY } from "../../../shared/lib/time.ts";
import type { PublicComponent } from "../../../shared/status/model.ts";
import { ComponentChoices } from "../components/names.tsx";
import { MessageField, TitleField } from "../incidents/fields.tsx";
import { Choices, Field, Form, type FormValues } from "../kit/form.tsx";
import { toLocalInput } from "../kit/local-time.ts";
import { request } from "../kit/request.ts";

const REPEATS = [
  { value: "", label: "Once" },
  { value: "daily", label: "Daily" },
  { value: "weekly", label: "Weekly" },
];

/** A start that was given with an offset, as the same moment on the clock of the window's zone. */
export function localStart({ start, timeZone }: MaintenanceWindow): string {
  if (!/(Z|[+-]\d\d:?\d\d)$/i.test(start)) return start;
  return new Date(start).toLocaleString("sv", { timeZone }).replace(" ", "T").slice(0, 16);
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
  };
  // A patch clears a field with null.
  return existing
    ? request("PATCH", "/api/maintenance/{id}", {
        id: existing.id,
        body: { ...input, body: input.body ?? null, repeat: input.repeat ?? null },
      })
    : request("POST", "/api/maintenance", { body: input });
}

interface Props {
  existing?: MaintenanceWindow;
  components: PublicComponent[];
  close: () => void;
  onChange: () => void;
}

export function WindowForm({ existing, components, close, onChange }: Props) {
  const timeZone = existing?.timeZone ?? new Intl.DateTimeFormat().resolvedOptions().timeZone;
  const start = existing ? localStart(existing) : `${toLocalInput(Date.now() + DAY).slice(0, 13)}:00`;
  return (
    <Form
      submit={existing ? "Save" : "Schedule"}
      onCancel={close}
      onSubmit={(fields) => save(fields, existing).then(close).then(onChange)}
    >
      <TitleField initial={existing?.title} />
      <ComponentChoices ids={existing?.components ?? []} components={components} />
      <div class="field-row">
        <Field label="Starts">
          <input name="start" type="datetime-local" defaultValue={start} required />
        </Field>
        <Field label="Time zone">
          <select name="timeZone">
            {unique([timeZone, "UTC", ...Intl.supportedValuesOf("timeZone")]).map((zone) => (
              <option key={zone}>{zone}</option>
            ))}
          </select>
        </Field>
        <Field label="Duration" hint="Like 2h or 1h30m.">
          <input name="duration" defaultValue={existing?.duration ?? "1h"} autocapitalize="off" required />
        </Field>
        <Choices label="Repeats" name="repeat" options={REPEATS} initial={existing?.repeat ?? ""} />
      </div>
      <MessageField initial={existing?.body} optional />
    </Form>
  );
}
