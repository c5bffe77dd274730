import { stringify } from "yaml";
import { Id, slug } from "../../shared/config/values.ts";
import type { ComponentReport } from "../../shared/status/model.ts";
import type { SourceComponent, SourcePage } from "./model.ts";

export type LocalComponent = Pick<ComponentReport, "id" | "name" | "group" | "public">;

export interface ComponentMatch {
  source: SourceComponent;
  group?: string;
  /** Absent if the config lacks it. */
  local?: LocalComponent;
  /** Its id here, or the id that it will have once the printed YAML is in the config. */
  id: string;
}

/** By Statuspage's id. */
export type ComponentMatches = ReadonlyMap<string, ComponentMatch>;

const comparable = (name = "") => slug(name) || name;

/** A name that several components share, such as API under both Europe and Asia, matches only with its group. */
export function matchComponents(
  { components, groups }: Pick<SourcePage, "components" | "groups">,
  locals: readonly LocalComponent[],
): ComponentMatches {
  const groupNames = new Map([...components.filter(({ group }) => group), ...groups].map(({ id, name }) => [id, name]));
  const sources = components
    .filter(({ id }) => !groupNames.has(id))
    .map((source) => ({ source, group: groupNames.get(source.group_id ?? "") }));

  type Source = (typeof sources)[number];
  const hasName = (name: string, { source }: Source) => comparable(name) === comparable(source.name);
  const isOnlyOne = (wanted: Source) => sources.filter(({ source }) => hasName(source.name, wanted)).length === 1;
  // From the surest to the loosest, so that a loose match never takes the component of a sure one.
  const rules: ((local: LocalComponent, wanted: Source) => boolean)[] = [
    ({ id }, { source }) => id === source.id,
    ({ name, group }, wanted) => hasName(name, wanted) && comparable(group) === comparable(wanted.group),
    ({ name }, wanted) => hasName(name, wanted) && isOnlyOne(wanted),
    ({ id }, wanted) => hasName(id, wanted) && isOnlyOne(wanted),
  ];
  const free = new Set(locals);
  const found = new Map<Source, LocalComponent>();
  for (const rule of rules) {
    for (const wanted of sources.filter((each) => !found.has(each))) {
      const [local, another] = [...free].filter((each) => rule(each, wanted));
      if (!local || another) continue;
      found.set(wanted, local);
      free.delete(local);
    }
  }

  const taken = new Set(locals.map(({ id }) => id));
  return new Map(
    sources.map((wanted) => {
      const { source, group = "" } = wanted;
      const local = found.get(wanted);
      const readable = slug(isOnlyOne(wanted) ? source.name : `${group} ${source.name}`);
      const id = local?.id ?? (Id.safeParse(readable).success && !taken.has(readable) ? readable : source.id);
      taken.add(id);
      return [source.id, { ...wanted, local, id }];
    }),
  );
}

/** What to add to fleetlamp.yaml, if anything. */
export function missingComponentsYaml(matches: ComponentMatches): string | undefined {
  const components = [...matches.values()]
    .filter(({ local }) => !local)
    .map(({ source, group, id }) => ({
      name: setting(source.name, 200),
      id,
      group: setting(group, 200),
      description: setting(source.description, 500),
      manual: true,
    }));
  return components.length > 0 ? stringify({ components }, { lineWidth: 0 }) : undefined;
}

/** `$${` is how the config writes a `${` that is no placeholder. */
const setting = (text: string | null | undefined, most: number) =>
  text
    ?.trim()
    .slice(0, most)
    .replaceAll("${", () => "$${") || undefined;
