import { HOUR } from "../../../shared/lib/time.ts";
import { humanize } from "../../../shared/public/views/parts/format.ts";
import { STATUS_TONES } from "../../../shared/public/views/parts/tone.ts";
import type { ComponentReport } from "../../../shared/status/model.ts";
import { DialogButton } from "../kit/dialog.tsx";
import { Choices, Field, Form, type FormValues, toneOptions } from "../kit/form.tsx";
import { toLocalInput } from "../kit/local-time.ts";
import { request } from "../kit/request.ts";

export function OverrideActions({ component, onChange }: { component: ComponentReport; onChange: () => void }) {
  const { id, name, status, override } = component;
  const path = "/api/components/{id}/override";
  const save = (fields: FormValues) =>
    request("PUT", path, {
      id,
      body: {
        status: fields.choice<ComponentReport["status"]>("status"),
        until: new Date(fields.text("until")).toISOString(),
        reason: fields.text("reason"),
      },
    });

  return (
    <div class="actions">
      <DialogButton label={override ? "Change override" : "Override status"} title={`Override ${name}`}>
        {(close) => (
          <Form submit="Override" onCancel={close} onSubmit={(fields) => save(fields).then(close).then(onChange)}>
            <Choices label="Show it as" name="status" options={toneOptions(STATUS_TONES)} initial={status} />
            <Field label="Until" hint="In your own time zone. The observed status then returns.">
              <input
                name="until"
                type="datetime-local"
                defaultValue={toLocalInput(override?.until ?? Date.now() + HOUR)}
                required
              />
            </Field>
            <Field label="Reason" hint="Only operators see it.">
              <input name="reason" defaultValue={override?.reason} maxLength={500} required />
            </Field>
          </Form>
        )}
      </DialogButton>
      {override && (
        <DialogButton label="End override">
          {(close) => (
            <Form
              submit="End it now"
              onCancel={close}
              onSubmit={() => request("DELETE", path, { id }).then(close).then(onChange)}
            >
              <p>
                {name} will follow its targets again. They now read: {humanize(component.observed)}.
              </p>
            </Form>
          )}
        </DialogButton>
      )}
    </div>
  );
}
