import type { ComponentChildren, TargetedSubmitEvent } from "preact";
import { useState } from "preact/hooks";
import { humanize } from "../../../shared/public/views/parts/format.ts";
import { Mark } from "../../../shared/public/views/parts/mark.tsx";
import type { Tone } from "../../../shared/public/views/parts/tone.ts";
import type { Option } from "./filters.tsx";
import { toRequestError } from "./request.ts";
import { Callout } from "./states.tsx";

export interface FormValues {
  text(name: string): string;
  /** The value of a `Choices` or a select, whose options are all of type `T`. */
  choice<T extends string>(name: string): T;
  all(name: string): string[];
  checked(name: string): boolean;
}

const read = (data: FormData): FormValues => ({
  text: (name) => String(data.get(name) ?? "").trim(),
  choice: <T,>(name: string) => data.get(name) as T,
  all: (name) => data.getAll(name).map(String),
  checked: (name) => data.has(name),
});

interface FormProps {
  submit: string;
  onSubmit: (fields: FormValues) => Promise<unknown>;
  onCancel?: () => void;
  danger?: boolean;
  children?: ComponentChildren;
}

/** Submits once at a time. A refusal is shown in the server's words, and what was typed stays. */
export function Form({ submit, onSubmit, onCancel, danger, children }: FormProps) {
  const [state, setState] = useState<{ busy?: true; problem?: string }>({});
  const handle = async (event: TargetedSubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    if (state.busy) return;
    setState({ busy: true });
    try {
      await onSubmit(read(new FormData(event.currentTarget)));
      setState({});
    } catch (error) {
      setState({ problem: toRequestError(error).message });
    }
  };
  return (
    <form class="form" method="post" onSubmit={handle}>
      {children}
      <div class="actions">
        {state.problem && <Callout tone="bad">{state.problem}</Callout>}
        <button type="submit" class={danger ? "button danger" : "button primary"} aria-disabled={state.busy}>
          {submit}
        </button>
        {onCancel && (
          <button type="button" class="button" onClick={onCancel}>
            Cancel
          </button>
        )}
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
  options: (Option & { tone?: Tone })[];
  /** One value makes radio buttons, and a list makes checkboxes. */
  initial: string | string[];
}

export const toneOptions = (tones: Record<string, Tone>) =>
  Object.entries(tones).map(([value, tone]) => ({ value, label: humanize(value), tone }));

/** Choices large enough for a thumb. */
export function Choices({ label, name, options, initial }: ChoicesProps) {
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
          />
          {option.label}
          {option.tone && <Mark tone={option.tone} />}
        </label>
      ))}
    </fieldset>
  );
}

export function Check({ label, name, initial }: { label: string; name: string; initial?: boolean }) {
  return (
    <label class="check">
      <input type="checkbox" name={name} defaultChecked={initial} />
      {label}
    </label>
  );
}
