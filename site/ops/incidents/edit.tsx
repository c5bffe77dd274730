import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Impact, IncidentPatch, OperatorIncident, OperatorUpdate } from "../../../shared/incidents/model.ts";
import { unique } from "../../../shared/lib/collections.ts";
import type { PublicComponent } from "../../../shared/status/model.ts";
import { DialogButton } from "../kit/dialog.tsx";
import { Check, Field, Form, type FormValues } from "../kit/form.tsx";
import { fromLocalInput, toLocalInput } from "../kit/local-time.ts";
import { request } from "../kit/request.ts";
import { Recipients } from "../subscribers/recipients.tsx";
import { MessageField, Notify, ScopeFields, TitleField } from "./fields.tsx";
import { LatestState } from "./state.tsx";

// These dialogs send only what their author changed, so that they never undo what someone else has done meanwhile.

interface Props {
  incident: OperatorIncident;
}

interface PatchProps extends Props {
  submit: string;
  close: () => void;
  read: (fields: FormValues) => IncidentPatch;
  children: ComponentChildren;
}

function PatchForm({ incident, submit, close, read, children }: PatchProps) {
  const { id, version } = incident;
  const save = (fields: FormValues) =>
    request("PATCH", "/api/incidents/{id}", { id, body: { ...read(fields), version: fields.version } });
  return (
    <Form submit={submit} close={close} onSubmit={save} version={version} latest={<LatestState incident={incident} />}>
      {children}
    </Form>
  );
}

function TimeField({ label, name, at, hint }: { label: string; name: string; at: string; hint?: string }) {
  // A refresh behind the dialog must not look like an edit.
  const [initial] = useState(toLocalInput(at));
  return (
    <Field label={label} hint={hint}>
      <input name={name} type="datetime-local" defaultValue={initial} required />
    </Field>
  );
}

/** An input holds whole minutes. The minute in which the incident began stands for its start, not for a time before it. */
function changedTime(fields: FormValues, name: string, { startedAt }: OperatorIncident): string | undefined {
  if (!fields.changed(name)) return undefined;
  const isStart = fields.text(name) === toLocalInput(startedAt) && !fields.changed("startedAt");
  return isStart ? startedAt : fromLocalInput(fields.text(name));
}

export const Publish = ({ incident }: Props) => (
  <DialogButton label="Publish" primary>
    {(close) => (
      <PatchForm
        incident={incident}
        submit="Publish now"
        close={close}
        read={(fields) => ({ draft: false, notify: fields.checked("notify") })}
      >
        <p>Its title and its updates will appear on the public page. Internal notes and the cause will not.</p>
        <Notify />
        <Recipients subject={incident} />
      </PatchForm>
    )}
  </DialogButton>
);

type EditProps = Props & { components: PublicComponent[] };

function EditForm({ incident, components, close }: EditProps & { close: () => void }) {
  const [opened] = useState(incident);
  const read = (fields: FormValues): IncidentPatch => {
    const chosen = fields.all("components");
    const isRemoved = (id: string) => opened.components.includes(id) && !chosen.includes(id);
    const added = chosen.filter((id) => !opened.components.includes(id));
    const merged = unique([...incident.components.filter((id) => !isRemoved(id)), ...added]);
    return {
      ...(fields.checked("retroactive") && { retroactive: true, impact: incident.impact, components: merged }),
      ...fields.onlyChanged({
        title: fields.text("title"),
        impact: fields.choice<Impact>("impact"),
        components: merged,
      }),
      startedAt: changedTime(fields, "startedAt", incident),
      resolvedAt: changedTime(fields, "resolvedAt", incident),
    };
  };
  return (
    <PatchForm incident={incident} submit="Save" close={close} read={read}>
      <TitleField initial={opened.title} />
      <ScopeFields incident={opened} components={components} />
      {!opened.resolvedAt && !opened.draft && (
        <Check label="Apply the impact and components from its start, not only from now on" name="retroactive" />
      )}
      <div class="field-row">
        <TimeField label="Began" name="startedAt" at={opened.startedAt} hint="In your own time zone." />
        {opened.resolvedAt && <TimeField label="Ended" name="resolvedAt" at={opened.resolvedAt} />}
      </div>
    </PatchForm>
  );
}

export const Edit = (props: EditProps) => (
  <DialogButton label="Edit">{(close) => <EditForm {...props} close={close} />}</DialogButton>
);

export const Correct = ({ incident, update }: Props & { update: OperatorUpdate }) => (
  <DialogButton label="Correct">
    {(close) => (
      <PatchForm
        incident={incident}
        submit="Save"
        close={close}
        read={(fields) => ({
          updates: [
            {
              id: update.id,
              ...fields.onlyChanged({ body: fields.text("body") }),
              at: changedTime(fields, "at", incident),
            },
          ],
        })}
      >
        <MessageField initial={update.body} />
        <TimeField label="Time" name="at" at={update.at} hint="In your own time zone." />
      </PatchForm>
    )}
  </DialogButton>
);
