import { sortBy } from "../lib/collections.ts";
import type { ComponentState } from "../status/component-state.ts";
import type { ComponentTargets } from "../status/components.ts";
import { bodyInWords, type Naming, type Subject, titleInWords } from "./automatic-text.ts";
import { resolvesItself, type StoredIncident, type StoredUpdate } from "./incidents.ts";
import type { Incident, OperatorIncident, OperatorUpdate } from "./model.ts";

type KnownComponent = Pick<ComponentTargets, "name" | "public"> & { state?: Pick<ComponentState, "regions"> };

/** The components that exist now, by id. */
export type KnownComponents = ReadonlyMap<string, KnownComponent>;

/** As in "Payments (Europe, Asia)". A private component has no public name, and neither has a private cluster. */
export function publicNameOf({ id, clusters = [] }: Subject, components: KnownComponents): string | undefined {
  const component = components.get(id);
  if (!component?.public) return undefined;
  const regions = component.state?.regions?.filter((region) => region.clusters.some((each) => clusters.includes(each)));
  return regions?.length ? `${component.name} (${regions.map(({ name }) => name).join(", ")})` : component.name;
}

export const byComponentId = <T extends { id: string }>(components: readonly T[]): Map<string, T> =>
  new Map(components.map((component) => [component.id, component]));

/** Built field by field, so that nothing added to the stored form can reach the public by accident. */
export function incidentInWords(incident: StoredIncident, naming: Naming): Incident {
  const { id, title, status, impact, components, startedAt, resolvedAt, intervals, updatedAt, updates } = incident;
  return {
    id,
    title: titleInWords(title, naming),
    status,
    impact,
    components,
    startedAt,
    resolvedAt,
    intervals: intervals.length > 1 ? intervals : undefined,
    updatedAt,
    updates: updates.map(({ id, status, text, at }) => ({ id, status, body: bodyInWords(text, naming), at })),
  };
}

/** A draft is published as it reads, so operators too read no private names. A removed component has only its id. */
export const operatorNaming = (components: KnownComponents): Naming => ({
  nameOf: (subject) => (components.has(subject.id) ? publicNameOf(subject, components) : subject.id),
  showsAsWritten: true,
});

export function operatorIncident(incident: StoredIncident, components: KnownComponents): OperatorIncident {
  const naming = operatorNaming(components);
  const inWords = ({ id, status, text, at, origin, author, postedAt }: StoredUpdate): OperatorUpdate => {
    return { id, status, body: bodyInWords(text, naming), at, origin, author, postedAt };
  };
  const notes = incident.notes.map((note): OperatorUpdate => ({ ...inWords(note), internal: true }));
  const { draft, origin, version, cause } = incident;
  return {
    ...incidentInWords(incident, naming),
    updates: sortBy([...notes, ...incident.updates.map(inWords)], ({ at }) => -Date.parse(at)),
    draft,
    origin,
    version,
    cause,
    resolvesItself: resolvesItself(incident),
  };
}
