import { useState } from "preact/hooks";
import type { Incident } from "../../../shared/incidents/model.ts";
import { Markdown } from "../../../shared/public/views/parts/markdown.tsx";
import { IMPACT_TONES } from "../../../shared/public/views/parts/tone.ts";
import type { PublicComponent } from "../../../shared/status/model.ts";
import { ComponentChoices } from "../components/names.tsx";
import { Check, Choices, Field, toneOptions } from "../kit/form.tsx";

/** Markdown, with a preview of what the public will read. */
export function MessageField({ initial = "", optional }: { initial?: string; optional?: boolean }) {
  const [text, setText] = useState(initial);
  return (
    <div>
      <Field label="Message">
        <textarea
          name="body"
          rows={4}
          maxLength={10_000}
          placeholder="What do users see, and what happens next? Markdown works."
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
          required={!optional}
        />
      </Field>
      <details class="preview">
        <summary>Preview</summary>
        <Markdown text={text} />
      </details>
    </div>
  );
}

export const TitleField = ({ initial }: { initial?: string }) => (
  <Field label="Title">
    <input name="title" defaultValue={initial} maxLength={200} autocomplete="off" required />
  </Field>
);

export const ScopeFields = ({ incident, components }: { incident?: Incident; components: PublicComponent[] }) => (
  <>
    <Choices label="Impact" name="impact" options={toneOptions(IMPACT_TONES)} initial={incident?.impact ?? "minor"} />
    <ComponentChoices ids={incident?.components ?? []} components={components} />
  </>
);

export const Notify = () => <Check label="Send notifications" name="notify" initial />;
