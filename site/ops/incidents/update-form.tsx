import { useState } from "preact/hooks";
import { STATUS_BY_IMPACT } from "../../../shared/incidents/incidents.ts";
import { IncidentStatus, type OperatorIncident } from "../../../shared/incidents/model.ts";
import { isFailing } from "../../../shared/lib/status.ts";
import { humanize } from "../../../shared/lib/text.ts";
import { isOver } from "../../../shared/public/views/parts/tone.ts";
import type { ComponentReport } from "../../../shared/status/model.ts";
import { Check, Choices, Form, type FormValues } from "../kit/form.tsx";
import { request } from "../kit/request.ts";
import { Callout } from "../kit/states.tsx";
import { Recipients } from "../subscribers/recipients.tsx";
import { MessageField, Notify } from "./fields.tsx";
import { LatestState } from "./state.tsx";
import { TemplatePicker } from "./templates.tsx";

interface Props {
  incident: OperatorIncident;
  components: ComponentReport[];
}

/** What posting with this status would do, when that may come as a surprise. */
function consequenceOf(status: IncidentStatus, { incident, components }: Props): string | undefined {
  if (isOver(incident) && !isOver({ status })) {
    const shown = incident.components.length > 0 && STATUS_BY_IMPACT[incident.impact];
    return `This reopens the incident${shown ? `, and its components will show “${humanize(shown)}”` : ""}.`;
  }
  const failing = components.filter(
    ({ id, observed, override }) => incident.components.includes(id) && isFailing(observed) && !override,
  );
  if (!isOver(incident) && isOver({ status }) && failing.length > 0) {
    const names = failing.map(({ name }) => name).join(", ");
    return `Monitoring still shows a problem with ${names}. Resolving the incident does not change that status.`;
  }
  return incident.resolvesItself && !isOver({ status })
    ? "Once you post, it stays open until a person resolves it."
    : undefined;
}

export function UpdateForm(props: Props) {
  const { incident } = props;
  const [posted, setPosted] = useState(0);
  const [isNote, setIsNote] = useState(false);
  // The status follows the incident's until the author chooses one. `from` keeps the choices from being drawn anew.
  const [choice, setChoice] = useState<{ status: IncidentStatus; from: IncidentStatus }>();
  const { status, from } = choice ?? { status: incident.status, from: incident.status };

  const submit = async (fields: FormValues) => {
    const common = { body: fields.text("body"), notify: fields.checked("notify") };
    // A note contradicts nothing, so it does not matter what has changed meanwhile.
    const body = isNote ? { ...common, internal: true } : { ...common, status, version: fields.version };
    await request("POST", "/api/incidents/{id}/updates", { id: incident.id, body });
    setPosted(posted + 1);
    setChoice(undefined);
  };

  const statuses = IncidentStatus.options.filter(
    (each) => each !== "postmortem" || isOver(incident) || each === status,
  );
  const consequence = !isNote && consequenceOf(status, props);
  const postLabel = isOver(incident) && !isOver({ status }) ? "Reopen and post" : "Post update";
  return (
    <Form
      submit={isNote ? "Add note" : postLabel}
      onSubmit={submit}
      version={incident.version}
      latest={<LatestState incident={incident} />}
    >
      <TemplatePicker key={`template ${posted}`} />
      {!isNote && (
        <Choices
          key={`${from} ${posted}`}
          label="Status"
          name="status"
          options={statuses.map((value) => ({ value, label: humanize(value) }))}
          initial={status}
          onChange={(value) => setChoice({ status: IncidentStatus.parse(value), from })}
        />
      )}
      <MessageField key={posted} />
      <Check label="Internal note, which only operators see" name="internal" onChange={setIsNote} />
      <Notify />
      <Recipients subject={incident} isSilent={incident.draft} />
      {consequence && <Callout tone="info">{consequence}</Callout>}
    </Form>
  );
}
