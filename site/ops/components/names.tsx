import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import type { ComponentReport, PublicComponent } from "../../../shared/status/model.ts";
import { Choices } from "../kit/form.tsx";
import { useList } from "../kit/use-data.ts";

export const useComponents = (): ComponentReport[] => useList("/api/components").value?.items ?? [];

interface Props {
  ids: string[];
  components: (PublicComponent & { public?: boolean })[];
}

export const ComponentTags = ({ ids, components }: Props) => (
  <span class="tags">
    {ids.map((id) => (
      <Badge key={id}>{components.find((component) => component.id === id)?.name ?? id}</Badge>
    ))}
  </span>
);

/** An id that is not among the components is still offered, so that saving the form never drops it unseen. */
export function ComponentChoices({ ids, components }: Props) {
  const names = new Map([
    ...ids.map((id) => [id, id] as const),
    ...components.map(({ id, name }) => [id, name] as const),
  ]);
  const hidden = new Set(components.filter((component) => component.public === false).map(({ id }) => id));
  const options = [...names].map(([value, label]) => ({
    value,
    label,
    note: hidden.has(value) ? "private" : undefined,
  }));
  return <Choices label="Affected components" name="components" options={options} initial={ids} />;
}
