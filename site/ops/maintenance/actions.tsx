import { useState } from "preact/hooks";
import type { MaintenanceWindow } from "../../../shared/incidents/maintenance-model.ts";
import type { PublicComponent } from "../../../shared/status/model.ts";
import { MessageField } from "../incidents/fields.tsx";
import { DialogButton } from "../kit/dialog.tsx";
import { Check, Field, Form, type FormValues } from "../kit/form.tsx";
import { request } from "../kit/request.ts";
import { formatTime } from "../kit/time.tsx";
import { Recipients } from "../subscribers/recipients.tsx";
import { WindowForm } from "./form.tsx";
import { phaseOf, WindowNow } from "./times.tsx";

interface Props {
  planned: MaintenanceWindow;
  close: () => void;
}

/** A date in the window's zone. It is read as midnight UTC, so it is formatted in UTC. */
export const formatDate = (date: string): string => formatTime(date, "day", "UTC");

function UpdateForm({ planned, close, ends }: Props & { ends?: boolean }) {
  const [opened] = useState(planned);
  const post = async ({ text, checked, version }: FormValues) => {
    const phase = phaseOf(planned);
    // The text was written about the running occurrence, and must not be posted on the next one.
    if (phaseOf(opened) === "in_progress" && phase === "scheduled")
      throw new Error("That occurrence has already ended. Nothing was posted.");
    const body = {
      status: ends ? "completed" : phase,
      body: text("body"),
      notify: checked("notify"),
      version,
    } as const;
    await request("POST", "/api/maintenance/{id}/updates", { id: planned.id, body });
  };
  return (
    <Form
      submit={ends ? "End it" : "Post"}
      version={planned.version}
      latest={<WindowNow planned={planned} />}
      close={close}
      onSubmit={post}
    >
      {ends && (
        <p>Its components show their observed status again.{planned.repeat && " Later occurrences stay as planned."}</p>
      )}
      <MessageField initial={ends ? "The maintenance is complete." : ""} />
      <Check label="Notify subscribers" name="notify" initial={planned.announce !== false} />
      <Recipients kind="maintenance" subject={planned} />
    </Form>
  );
}

const DateSelect = ({ dates }: { dates: string[] }) => (
  <select name="date">
    {dates.map((date) => (
      <option key={date} value={date}>
        {formatDate(date)}
      </option>
    ))}
  </select>
);

function SkipForm({ planned, close }: Props) {
  const [upcoming] = useState(planned.upcoming ?? []);
  const skip = ({ text, version }: FormValues) =>
    request("POST", "/api/maintenance/{id}/skips", { id: planned.id, body: { date: text("date"), version } });
  return (
    <Form
      submit="Skip it"
      version={planned.version}
      latest={<WindowNow planned={planned} />}
      close={close}
      onSubmit={skip}
    >
      <Field label="Occurrence" hint={`Dates are on ${planned.timeZone} time. The others stay as planned.`}>
        <DateSelect dates={upcoming.map(({ date }) => date)} />
      </Field>
    </Form>
  );
}

function RestoreForm({ planned: { id, skipped = [] }, close }: Props) {
  const restore = ({ text }: FormValues) =>
    request("DELETE", "/api/maintenance/{id}/skips/{date}", { id, date: text("date") });
  const [dates] = useState(skipped);
  return (
    <Form submit="Bring it back" close={close} onSubmit={restore}>
      <Field label="Skipped occurrence">
        <DateSelect dates={dates} />
      </Field>
    </Form>
  );
}

const REMOVAL_EFFECTS = {
  scheduled: "will be cancelled",
  in_progress: "will end now",
  completed: "will leave History and the calendar",
};

function RemoveForm({ planned, close }: Props) {
  // What is erased must follow what the dialog said, even if the window ends while it is open.
  const [phase] = useState<keyof typeof REMOVAL_EFFECTS>(phaseOf(planned));
  const remove = ({ checked }: FormValues) =>
    request("DELETE", "/api/maintenance/{id}", { id: planned.id, erase: phase === "completed" || checked("erase") });
  return (
    <Form submit="Remove it" danger close={close} onSubmit={remove}>
      <p>
        “{planned.title}” {REMOVAL_EFFECTS[phase]}
        {planned.repeat && ", and will not repeat"}.
      </p>
      {(phase === "in_progress" || (phase === "scheduled" && planned.last)) && (
        <Check label="Also erase what has taken place from History" name="erase" />
      )}
    </Form>
  );
}

export function WindowActions({ planned, components }: { planned: MaintenanceWindow; components: PublicComponent[] }) {
  const isRunning = phaseOf(planned) === "in_progress";
  const isFixed = planned.origin === "config";
  return (
    <div class="actions">
      <DialogButton label="Post update" title={`Update on “${planned.title}”`} primary={isRunning}>
        {(close) => <UpdateForm planned={planned} close={close} />}
      </DialogButton>
      <DialogButton label="End now" title={`End “${planned.title}” now?`} hidden={!isRunning}>
        {(close) => <UpdateForm planned={planned} close={close} ends />}
      </DialogButton>
      <DialogButton label="Skip one" title={`Skip “${planned.title}” once`} hidden={!planned.repeat}>
        {(close) => <SkipForm planned={planned} close={close} />}
      </DialogButton>
      <DialogButton label="Undo a skip" hidden={!planned.skipped}>
        {(close) => <RestoreForm planned={planned} close={close} />}
      </DialogButton>
      <DialogButton label="Edit" title="Edit maintenance" hidden={isFixed}>
        {(close) => <WindowForm existing={planned} components={components} close={close} />}
      </DialogButton>
      <DialogButton label="Remove" title="Remove this maintenance?" hidden={isFixed}>
        {(close) => <RemoveForm planned={planned} close={close} />}
      </DialogButton>
    </div>
  );
}
