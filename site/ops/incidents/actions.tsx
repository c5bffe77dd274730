import type { Impact, OperatorIncident } from "../../../shared/incidents/model.ts";
import type { PublicComponent } from "../../../shared/status/model.ts";
import { ConfirmButton } from "../kit/confirm.tsx";
import { DialogButton } from "../kit/dialog.tsx";
import { Check, Field, Form, type FormValues } from "../kit/form.tsx";
import { fromLocalInput } from "../kit/local-time.ts";
import { request, url } from "../kit/request.ts";
import { Recipients } from "../subscribers/recipients.tsx";
import { MessageField, Notify, ScopeFields, TitleField } from "./fields.tsx";
import { TemplatePicker } from "./templates.tsx";

async function post(fields: FormValues) {
  const { id } = await request("POST", "/api/incidents", {
    body: {
      title: fields.text("title"),
      body: fields.text("body"),
      impact: fields.choice<Impact>("impact"),
      components: fields.all("components"),
      startedAt: fromLocalInput(fields.text("startedAt")),
      resolvedAt: fromLocalInput(fields.text("resolvedAt")),
      draft: fields.checked("draft"),
      notify: fields.checked("notify"),
    },
  });
  location.assign(url`/ops/incidents?id=${id}`);
}

export const NewIncident = ({ components }: { components: PublicComponent[] }) => (
  <DialogButton label="New incident" primary>
    {(close) => (
      <Form submit="Post incident" close={close} onSubmit={post}>
        <TemplatePicker />
        <TitleField />
        <MessageField />
        <ScopeFields components={components} />
        <div class="field-row">
          <Field label="Began" hint="In your own time zone. Empty means now.">
            <input name="startedAt" type="datetime-local" />
          </Field>
          <Field label="Ended" hint="Only if it is already over.">
            <input name="resolvedAt" type="datetime-local" />
          </Field>
        </div>
        <Notify />
        <Check label="Keep it as a draft, which only operators see" name="draft" />
        <Recipients />
      </Form>
    )}
  </DialogButton>
);

export const Delete = ({ incident }: { incident: OperatorIncident }) => (
  <ConfirmButton
    label="Delete"
    title="Delete this incident?"
    submit="Delete for good"
    danger
    onConfirm={() =>
      request("DELETE", "/api/incidents/{id}", { id: incident.id }).then(() => location.assign("/ops/incidents"))
    }
  >
    <p>“{incident.title}” will be gone from every page and feed, and so will the downtime that it stood for.</p>
  </ConfirmButton>
);
