import { isObject } from "../collections.ts";
import type { ResourceRef } from "../kubernetes/object.ts";
import { hasLabels } from "../kubernetes/selectors.ts";
import { findKinds, KINDS } from "../resources/registry.ts";
import { ConfigFile, type HttpCheck } from "./schema.ts";
import { slug } from "./values.ts";

export type Variables = (name: string) => string | undefined;

/** One object, in each of the clusters that the config selected. */
export interface ObjectTarget {
  ref: ResourceRef;
  clusters: string[];
  minUp?: number;
  decisive: boolean;
}
export type HttpTarget = HttpCheck & { decisive: boolean };
export type Target = ObjectTarget | HttpTarget;

export type Config = ReturnType<typeof withDefaults>;
export type ClusterConfig = Config["clusters"][number];
export type ComponentConfig = Config["components"][number];
export type WebhookConfig = Config["webhooks"][number];
export type NotifyConfig = Config["notify"][number];
export type ParalusConfig = NonNullable<Config["paralus"]>;

/** From a parsed fleetlamp.yaml to settings with every default decided. Durations are milliseconds. */
export const resolveConfig = (raw: unknown, variables: Variables): Config =>
  withDefaults(ConfigFile.parse(fill(raw ?? {}, variables)));

/** A cluster with neither is known only through Paralus. */
export const hasDirectAccess = (cluster: ClusterConfig): boolean => Boolean(cluster.url ?? cluster.context);

function fill(value: unknown, variables: Variables): unknown {
  if (typeof value === "string") return value.replace(/\$\{(\w+)\}/g, (_, name: string) => variables(name) ?? "");
  if (Array.isArray(value)) return value.map((item) => fill(item, variables));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fill(item, variables)]));
}

function withDefaults(file: ConfigFile) {
  const components = file.components.map((component) => ({
    ...component,
    id: component.id ?? slug(component.name),
    targets: component.targets.map((target) => resolveTarget(target, file)),
  }));
  const targeted = components.flatMap(({ targets }) =>
    targets.flatMap((target) => ("ref" in target ? [target.ref] : [])),
  );
  const custom = [...targeted.map(({ group, kind }) => ({ group, kind })), ...file.resources]
    .filter((resource) => findKinds(KINDS, resource).length === 0)
    .map((resource): [string, ConfigFile["resources"][number]] => [`${resource.group}/${resource.kind}`, resource]);
  return {
    ...file,
    staleAfter: file.staleAfter ?? 5 * file.refresh,
    discovery: file.discovery === true ? {} : file.discovery || undefined,
    clusters: file.clusters.map((cluster) => ({
      ...cluster,
      id: cluster.publicName === undefined ? undefined : (cluster.id ?? slug(cluster.publicName)),
    })),
    components,
    resources: [...new Map(custom).values()],
    maintenance: file.maintenance.map((window) => ({ ...window, timeZone: window.timeZone ?? file.timeZone })),
  };
}

function resolveTarget(target: ConfigFile["components"][number]["targets"][number], file: ConfigFile): Target {
  if ("http" in target) return target;
  const { group = "", kind } = findKinds(KINDS, target)[0] ?? target;
  const matching = file.clusters.filter(({ labels }) => hasLabels(labels, target.clusters));
  return {
    ref: { group, kind, namespace: target.namespace, name: target.name },
    clusters: target.cluster ? [target.cluster] : matching.map(({ name }) => name),
    minUp: target.minUp,
    decisive: target.decisive,
  };
}
