import type { TargetedEvent } from "preact";
import { useRef } from "preact/hooks";
import { Field } from "../kit/form.tsx";
import { useList } from "../kit/use-data.ts";

/** Fills the form around it from one of the config's templates. What a person has typed is kept. */
export function TemplatePicker() {
  const templates = useList("/api/ops/incident-templates").value?.items ?? [];
  const filledIn = useRef<{ title?: string; body?: string }>({});

  const fill = ({ currentTarget: select }: TargetedEvent<HTMLSelectElement>) => {
    const template = templates[select.selectedIndex - 1];
    if (!template) return;
    const control = (selector: string) => select.form?.querySelector<HTMLInputElement>(selector);
    const write = (name: "title" | "body", combine: (typed: string) => string) => {
      const field = control(`[name="${name}"]`);
      if (!field) return;
      field.value = combine(field.value === filledIn.current[name] ? "" : field.value.trim());
      field.dispatchEvent(new Event("input", { bubbles: true }));
    };
    write("title", (typed) => typed || (template.title ?? ""));
    write("body", (typed) => (typed ? `${typed}\n\n${template.body}` : template.body));
    for (const name of ["status", "impact"] as const) control(`[name="${name}"][value="${template[name]}"]`)?.click();
    filledIn.current = template;
  };

  if (templates.length === 0) return null;
  return (
    <Field label="Template">
      <select onChange={fill}>
        <option>None</option>
        {templates.map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </Field>
  );
}
