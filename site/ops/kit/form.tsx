import type { ComponentChildren, TargetedSubmitEvent } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import { humanize } from "../../../shared/lib/text.ts";
import { Mark } from "../../../shared/public/views/parts/mark.tsx";
import type { Tone } from "../../../shared/public/views/parts/tone.ts";
import { DialogContext } from "./dialog.tsx";
import type { Option } from "./filters.tsx";
import { type FormValues, readFields } from "./form-values.ts";
import { readerZone, zoneChoices } from "./local-time.ts";
import { rewordRefusal } from "./refusals.ts";
import { type RequestError, toRequestError } from "./request.ts";
import { Callout } from "./states.tsx";
import { formatTime } from "./time.tsx";
import { reloadAll } from "./use-data.ts";

export type { FormValues };

interface FormProps {
  submit: string;
  onSubmit: (fields: FormValues) => Promise<unknown>;
  /** Closes the dialog around the form: on Cancel, and once the page shows what was saved. */
  close?: () => void;
  /** It changes nothing, so the page's data is not reloaded. */
  readOnly?: boolean;
  danger?: boolean;
  /** The current version of what the form edits. `fields.version` is the one that its author saw. */
  version?: number;
  /** How it stands now, shown when someone else has changed it meanwhile. */
  latest?: ComponentChildren;
  children?: ComponentChildren;
}

const controlNamed = (form: HTMLFormElement, name: string) => form.querySelector<HTMLElement>(`[name="${name}"]`);

/** Words a refusal for this form, and moves the focus to the first field that it names. */
function pointAtRefusal(form: HTMLFormElement, { message }: RequestError): string {
  const timeZone = new FormData(form).get("timeZone")?.toString();
  const { text, fields } = rewordRefusal(message, {
    labelOf: (name) =>
      controlNamed(form, name)?.closest(".field, .choices")?.querySelector("b, legend")?.textContent ?? undefined,
    formatTime: (at) => formatTime(at, "full", timeZone),
  });
  if (fields[0]) controlNamed(form, fields[0])?.focus();
  return text;
}

/** Submits once at a time, and then reloads the page's data. After a refusal, what was typed stays. */
export function Form({ submit, onSubmit, close, readOnly, danger, version, latest, children }: FormProps) {
  const [{ busy, problem, conflict }, setState] = useState<{ busy?: true; problem?: string; conflict?: true }>({});
  const element = useRef<HTMLFormElement>(null);
  const dialog = useContext(DialogContext);
  const initial = useRef(new FormData());
  useLayoutEffect(() => {
    initial.current = new FormData(element.current ?? undefined);
  }, []);

  // A dialog hides the page, so its author has seen only the version at which it opened. A form on the page is read
  // beside the current version until its author starts typing. After a conflict, `latest` shows the current one.
  const seen = useRef(dialog && version);
  const noteEdit = () => {
    seen.current ??= version;
    // A typed confirmation is not worth keeping: it should be given afresh.
    if (dialog) dialog.edited = !danger;
  };

  const handle = async (event: TargetedSubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    if (busy) return;
    const form = event.currentTarget;
    setState({ busy: true });
    if (dialog) dialog.busy = true;
    try {
      await onSubmit(readFields(new FormData(form), initial.current, conflict ? version : (seen.current ?? version)));
      // An edit that began before the page had reloaded would start from the old version, and conflict with this one.
      if (!readOnly) await reloadAll();
      seen.current = undefined;
      setState({});
      close?.();
    } catch (thrown) {
      const error = toRequestError(thrown);
      if (error.code === "edited_meanwhile") {
        await reloadAll();
        seen.current = undefined;
        setState({ conflict: true });
      } else {
        setState({ problem: pointAtRefusal(form, error) });
      }
    }
    if (dialog) dialog.busy = false;
  };

  return (
    <form ref={element} class="form" method="post" onSubmit={handle} onInput={noteEdit}>
      {children}
      <div class="actions">
        {problem && <Callout tone="bad">{problem}</Callout>}
        {conflict && (
          <Callout tone="bad" title="This was changed while you were writing.">
            Nothing was saved, and your text is kept. If it still holds, press “{submit}” again.
            {latest && <div>{latest}</div>}
          </Callout>
        )}
        <button type="submit" class={danger ? "button danger" : "button primary"} aria-disabled={busy}>
          {submit}
        </button>
        {close && (
          <button type="button" class="button" disabled={busy} onClick={close}>
            Cancel
          </button>
        )}
        {busy && close && <small role="status">Sent. It can no longer be cancelled.</small>}
      </div>
    </form>
  );
}

/** Labels the one input, select or textarea inside it. */
export function Field({ label, hint, children }: { label: string; hint?: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child.
    <label class="field">
      <b>{label}</b>
      {children}
      {hint && <small>{hint}</small>}
    </label>
  );
}

interface ChoicesProps {
  label: string;
  name: string;
  options: (Option & { tone?: Tone; note?: string })[];
  /** One value makes radio buttons, and a list makes checkboxes. */
  initial: string | string[];
  onChange?: (value: string) => void;
}

export const toneOptions = (tones: Record<string, Tone>) =>
  Object.entries(tones).map(([value, tone]) => ({ value, label: humanize(value), tone }));

/** Choices large enough for a thumb. */
export function Choices({ label, name, options, initial, onChange }: ChoicesProps) {
  // A refresh behind the form must not change what its author has chosen.
  const [chosen] = useState([initial].flat());
  return (
    <fieldset class="choices">
      <legend>{label}</legend>
      {options.map((option) => (
        <label key={option.value}>
          <input
            type={Array.isArray(initial) ? "checkbox" : "radio"}
            name={name}
            value={option.value}
            defaultChecked={chosen.includes(option.value)}
            onChange={() => onChange?.(option.value)}
          />
          {option.label}
          {option.note && <small>{option.note}</small>}
          {option.tone && <Mark tone={option.tone} />}
        </label>
      ))}
    </fieldset>
  );
}

interface CheckProps {
  label: string;
  name: string;
  initial?: boolean;
  onChange?: (checked: boolean) => void;
}

export function Check({ label, name, initial, onChange }: CheckProps) {
  return (
    <label class="check">
      <input
        type="checkbox"
        name={name}
        defaultChecked={initial}
        onChange={(event) => onChange?.(event.currentTarget.checked)}
      />
      {label}
    </label>
  );
}

/** Starts on the reader's zone unless another is given. Times in a refusal are then shown in the chosen zone. */
export const TimeZoneField = ({ initial = readerZone() }: { initial?: string }) => {
  const [zones] = useState(() => zoneChoices(initial));
  return (
    <Field label="Time zone">
      <select name="timeZone">
        {zones.map((zone) => (
          <option key={zone}>{zone}</option>
        ))}
      </select>
    </Field>
  );
};
