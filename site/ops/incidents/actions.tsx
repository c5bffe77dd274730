import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Incident, OperatorIncident } from "../../../shared/incidents/model.ts";
import { isOver } from "../../../shared/public/views/parts/tone.ts";
import type { PublicComponent } from "../../../shared/status/model.ts";
import { DialogButton } from "../kit/dialog.tsx";
import { Check, Field, Form, type FormValues } from "../kit/form.tsx";
import { fromLocalInput, toLocalInput } from "../kit/local-time.ts";
import { request, url } from "../kit/request.ts";
import type { RouteInput } from "../kit/routes.ts";
import { MessageField, readIncident, ScopeFields, StatusChoices, TitleField } from "./fields.tsx";

interface Props {
  incident: OperatorIncident;
  onChange: () => void;
}

const Notify = () => <Check label="Send notifications" name="notify" initial />;

async function post(fields: FormValues) {
  const { id } = await request("POST", "/api/incidents", {
    body: {
      ...readIncident(fields),
      body: fields.text("body"),
      startedAt: fromLocalInput(fields.text("startedAt")),
      draft: fields.checked("draft"),
      notify: fields.checked("notify"),
    },
  });
  location.assign(url`/ops/incidents?id=${id}`);
}

export const NewIncident = ({ components }: { components: PublicComponent[] }) => (
  <DialogButton label="New incident" primary>
    {(close) => (
      <Form submit="Post incident" onCancel={close} onSubmit={(fields) => post(fields).then(close)}>
        <TitleField />
        <MessageField />
        <ScopeFields components={components} />
        <Field label="Began" hint="In your own time zone. Empty means now.">
          <input name="startedAt" type="datetime-local" />
        </Field>
        <Notify />
        <Check label="Keep it as a draft, which only operators see" name="draft" />
      </Form>
    )}
  </DialogButton>
);

export function UpdateForm({ incident, onChange }: Props) {
  const [posted, setPosted] = useState(0);
  const submit = async (fields: FormValues) => {
    const update = {
      status: fields.choice<Incident["status"]>("status"),
      body: fields.text("body"),
      notify: fields.checked("notify"),
    };
    await request("POST", "/api/incidents/{id}/updates", { id: incident.id, body: update });
    setPosted(posted + 1);
    onChange();
  };
  return (
    <Form submit="Post update" onSubmit={submit}>
      <StatusChoices
        key={incident.status}
        statuses={[
          "investigating",
          "identified",
          "monitoring",
          "resolved",
          ...(isOver(incident) ? (["postmortem"] as const) : []),
        ]}
        initial={incident.status}
      />
      <MessageField key={posted} />
      <Notify />
    </Form>
  );
}

interface PatchProps extends Props {
  label: string;
  submit: string;
  primary?: boolean;
  read: (fields: FormValues) => RouteInput<"PATCH", "/api/incidents/{id}">["body"];
  children: ComponentChildren;
}

const Patch = ({ incident, onChange, label, submit, primary, read, children }: PatchProps) => (
  <DialogButton label={label} primary={primary}>
    {(close) => (
      <Form
        submit={submit}
        onCancel={close}
        onSubmit={(fields) =>
          request("PATCH", "/api/incidents/{id}", { id: incident.id, body: read(fields) })
            .then(close)
            .then(onChange)
        }
      >
        {children}
      </Form>
    )}
  </DialogButton>
);

export const Publish = (props: Props) => (
  <Patch
    {...props}
    label="Publish"
    submit="Publish now"
    primary
    read={(fields) => ({ draft: false, notify: fields.checked("notify") })}
  >
    <p>Its title and all its updates will appear on the public page.</p>
    <Notify />
  </Patch>
);

export function Edit({ components, ...props }: Props & { components: PublicComponent[] }) {
  const { title, startedAt, resolvedAt } = props.incident;
  // An input holds whole minutes, so sending back an untouched one would move the time.
  const changed = (value: string, was?: string) =>
    was && value !== toLocalInput(was) ? fromLocalInput(value) : undefined;
  const read = (fields: FormValues) => ({
    ...readIncident(fields),
    startedAt: changed(fields.text("startedAt"), startedAt),
    resolvedAt: changed(fields.text("resolvedAt"), resolvedAt),
  });
  return (
    <Patch {...props} label="Edit" submit="Save" read={read}>
      <TitleField initial={title} />
      <ScopeFields incident={props.incident} components={components} />
      <div class="field-row">
        <Field label="Began">
          <input name="startedAt" type="datetime-local" defaultValue={toLocalInput(startedAt)} required />
        </Field>
        {resolvedAt && (
          <Field label="Ended">
            <input name="resolvedAt" type="datetime-local" defaultValue={toLocalInput(resolvedAt)} required />
          </Field>
        )}
      </div>
    </Patch>
  );
}

export const Correct = ({ update, ...props }: Props & { update: Incident["updates"][number] }) => (
  <Patch
    {...props}
    label="Correct"
    submit="Save"
    read={(fields) => ({ updates: [{ id: update.id, body: fields.text("body") }] })}
  >
    <MessageField initial={update.body} />
  </Patch>
);

export const Delete = ({ incident }: Pick<Props, "incident">) => (
  <DialogButton label="Delete" title="Delete this incident?">
    {(close) => (
      <Form
        submit="Delete for good"
        danger
        onCancel={close}
        onSubmit={() =>
          request("DELETE", "/api/incidents/{id}", { id: incident.id }).then(() => location.assign("/ops/incidents"))
        }
      >
        <p>“{incident.title}” will be gone from every page and feed, and so will the downtime that it stood for.</p>
      </Form>
    )}
  </DialogButton>
);
