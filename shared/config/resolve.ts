import { CHANNELS } from "../channels/registry.ts";
import type { ResourceRef } from "../kubernetes/object.ts";
import { hasLabels } from "../kubernetes/selectors.ts";
import type { CustomResource } from "../resources/custom.ts";
import { kindKey } from "../resources/kind.ts";
import { findKinds, KINDS, kindsWith } from "../resources/registry.ts";
import type { ConfigFile } from "./schema.ts";
import { slug } from "./values.ts";

/** One object, in each of the clusters that the config selected. */
export interface ObjectTarget {
  ref: ResourceRef;
  clusters: string[];
  minUp?: number;
  decisive: boolean;
}

type AnyWrittenTarget = ConfigFile["components"][number]["targets"][number];
/** An object target as the file has it. */
export type WrittenTarget = Extract<AnyWrittenTarget, { kind: string }>;
export type HeartbeatTarget = Extract<AnyWrittenTarget, { heartbeat: string }>;
export type Target = ObjectTarget | Exclude<AnyWrittenTarget, WrittenTarget>;

export function withDefaults(file: ConfigFile) {
  const resources = customResources(file);
  const kinds = kindsWith(resources);
  const resolveTarget = (target: WrittenTarget): Target => {
    const { group = "", kind } = findKinds(kinds, target)[0] ?? target;
    const { namespace, name, minUp, decisive } = target;
    return { ref: { group, kind, namespace, name }, clusters: clustersOf(target, file), minUp, decisive };
  };
  const known = componentsOf(file);
  const componentId = (name: string) => componentsCalled(name, known)[0]?.id ?? slug(name);
  return {
    ...file,
    staleAfter: file.staleAfter ?? 5 * file.refresh,
    attention: {
      ...file.attention,
      raiseAfter: file.attention.raiseAfter ?? file.damping.fail,
      clearAfter: file.attention.clearAfter ?? 5 * file.damping.recover,
    },
    discovery: file.discovery === true ? {} : file.discovery || undefined,
    clusters: file.clusters.map((cluster) => ({
      ...cluster,
      id: cluster.publicName === undefined ? undefined : (cluster.id ?? slug(cluster.publicName)),
    })),
    components: file.components.map((component) => ({
      ...component,
      id: component.id ?? slug(component.name),
      targets: component.targets.map((target) => ("kind" in target ? resolveTarget(target) : target)),
    })),
    resources,
    maintenance: file.maintenance.map((window) => ({
      ...window,
      components: window.components.map(componentId),
      timeZone: window.timeZone ?? file.timeZone,
    })),
    notify: file.notify.map((receiver) => ({
      ...receiver,
      url: receiver.url ?? CHANNELS[receiver.type].defaultUrl ?? "",
      components: receiver.components?.map(componentId),
    })),
  };
}

/** Every component that the file defines, published clusters included, and the setting that its id comes from. */
export function componentsOf({ clusters, components }: ConfigFile) {
  const entry = (list: string, index: number, nameKey: string, name: string, id?: string) => ({
    name,
    id: id ?? slug(name),
    path: [list, index, id === undefined ? nameKey : "id"],
  });
  return [
    ...clusters.flatMap(({ publicName, id }, index) =>
      publicName === undefined ? [] : [entry("clusters", index, "publicName", publicName, id)],
    ),
    ...components.map(({ name, id }, index) => entry("components", index, "name", name, id)),
  ];
}

/** An id wins over a name, which several components may share. */
export function componentsCalled(wanted: string, known: ReturnType<typeof componentsOf>) {
  const byId = known.filter(({ id }) => id === wanted);
  return byId.length > 0 ? byId : known.filter(({ name }) => name.toLowerCase() === wanted.toLowerCase());
}

export const clustersOf = (target: WrittenTarget, { clusters }: ConfigFile): string[] =>
  target.cluster
    ? [target.cluster]
    : clusters.filter(({ labels }) => hasLabels(labels, target.clusters)).map(({ name }) => name);

/** The kinds that the file names and the registry lacks, each once, however it is spelt. */
export function customResources({ resources, components }: ConfigFile): CustomResource[] {
  const targeted = components
    .flatMap(({ targets }) => targets)
    .flatMap((target) => ("kind" in target && target.group ? [{ group: target.group, kind: target.kind }] : []));
  const found = new Map<string, CustomResource>();
  for (const resource of [...resources, ...targeted] satisfies CustomResource[]) {
    const key = kindKey(resource).toLowerCase();
    const isPlural = [...found].some(
      ([other, { plural }]) => key === (plural ? `${resource.group}/${plural}` : `${other}s`),
    );
    if (!found.has(key) && !isPlural && findKinds(KINDS, resource).length === 0) found.set(key, resource);
  }
  return [...found.values()];
}
