import { useState } from "preact/hooks";
import { isFailing, Status } from "../../../shared/lib/status.ts";
import { humanize } from "../../../shared/lib/text.ts";
import { HOUR } from "../../../shared/lib/time.ts";
import { STATUS_TONES } from "../../../shared/public/views/parts/tone.ts";
import type { ComponentReport } from "../../../shared/status/model.ts";
import { ConfirmButton } from "../kit/confirm.tsx";
import { DialogButton } from "../kit/dialog.tsx";
import { Check, Choices, Field, Form, type FormValues, toneOptions } from "../kit/form.tsx";
import { toLocalInput } from "../kit/local-time.ts";
import { request } from "../kit/request.ts";
import { Callout } from "../kit/states.tsx";

const path = "/api/components/{id}/override";

function OverrideForm({ component, close }: { component: ComponentReport; close: () => void }) {
  const { id, name, observed, override } = component;
  const [status, setStatus] = useState(component.status);
  const [initial] = useState({ until: toLocalInput(override?.until ?? Date.now() + HOUR), reason: override?.reason });
  const save = (fields: FormValues) => {
    const until = new Date(fields.text("until")).toISOString();
    const body = { status, until, reason: fields.text("reason"), withdraw: fields.checked("withdraw") };
    return request("PUT", path, { id, body });
  };
  return (
    <Form submit="Override" close={close} onSubmit={save}>
      <Choices
        label="Show it as"
        name="status"
        options={toneOptions(STATUS_TONES)}
        initial={status}
        onChange={(value) => setStatus(Status.parse(value))}
      />
      {status === "operational" && isFailing(observed) && (
        <>
          <Callout tone="info" title={`Monitoring still shows a problem with ${name}.`}>
            If this resolves its incident, the update will say that your team marked it as operational. The downtime so
            far stays on record, unless you withdraw it.
          </Callout>
          <Check label="It was a false alarm: withdraw the outage and its downtime" name="withdraw" />
        </>
      )}
      <Field label="Until" hint="In your own time zone. The observed status then returns.">
        <input name="until" type="datetime-local" defaultValue={initial.until} required />
      </Field>
      <Field label="Reason" hint="Only operators see it.">
        <input name="reason" defaultValue={initial.reason} maxLength={500} required />
      </Field>
    </Form>
  );
}

export function OverrideActions({ component }: { component: ComponentReport }) {
  const { id, name, override } = component;
  return (
    <div class="actions">
      <DialogButton label={override ? "Change override" : "Override status"} title={`Override ${name}`}>
        {(close) => <OverrideForm component={component} close={close} />}
      </DialogButton>
      {override && (
        <ConfirmButton label="End override" submit="End it now" onConfirm={() => request("DELETE", path, { id })}>
          <p>
            {name} will follow its targets again. They now read: {humanize(component.observed)}.
          </p>
        </ConfirmButton>
      )}
    </div>
  );
}
