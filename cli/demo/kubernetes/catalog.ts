import { groupOf } from "../../../shared/kubernetes/object.ts";
import { groupBy, unique } from "../../../shared/lib/collections.ts";
import { KINDS } from "../../../shared/resources/registry.ts";
import type { Manifest } from "./manifest.ts";

export interface ResourceType {
  group: string;
  version: string;
  kind: string;
  plural: string;
  namespaced: boolean;
}

const BUILT_IN: Record<string, string> = {
  v1: "ConfigMap Event LimitRange Namespace Node PersistentVolume PersistentVolumeClaim Pod ReplicationController ResourceQuota Secret Service ServiceAccount",
  "apps/v1": "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
  "autoscaling/v2": "HorizontalPodAutoscaler",
  "batch/v1": "CronJob Job",
  "coordination.k8s.io/v1": "Lease",
  "discovery.k8s.io/v1": "EndpointSlice",
  "networking.k8s.io/v1": "Ingress IngressClass NetworkPolicy",
  "policy/v1": "PodDisruptionBudget",
};
const CLUSTER_SCOPED = ["IngressClass", "Namespace", "Node", "PersistentVolume"];

export const apiVersionOf = ({ group, version }: ResourceType): string => (group ? `${group}/${version}` : version);

/** The metrics API is aggregated: it lists, but has no resource versions and cannot be watched. */
export const isAggregated = ({ group }: ResourceType): boolean => group === "metrics.k8s.io";

export const isCustom = (type: ResourceType): boolean => !(apiVersionOf(type) in BUILT_IN || isAggregated(type));

function typeOf(apiVersion: string, kind: string, namespaced: boolean): ResourceType {
  const group = groupOf(apiVersion);
  const known = KINDS.find((known) => known.group === group && known.kind === kind);
  const guess = `${kind
    .toLowerCase()
    .replace(/s$/, "se")
    .replace(/(?<![aeiou])y$/, "ie")}s`;
  return {
    group,
    version: apiVersion.slice(apiVersion.indexOf("/") + 1),
    kind,
    plural: known?.plural ?? guess,
    namespaced: known?.namespaced ?? namespaced,
  };
}

/** The resource types that a cluster serves, and its discovery documents. */
export class Catalog {
  private types = Object.entries(BUILT_IN).flatMap(([apiVersion, kinds]) =>
    kinds.split(" ").map((kind) => typeOf(apiVersion, kind, !CLUSTER_SCOPED.includes(kind))),
  );

  serve(type: ResourceType): void {
    const others = this.types.filter((other) => apiVersionOf(other) !== apiVersionOf(type) || other.kind !== type.kind);
    this.types = [...others, type];
  }

  serveKindOf({ apiVersion, kind, metadata }: Manifest): void {
    if (this.typesOf(apiVersion).some((type) => type.kind === kind)) return;
    this.serve(typeOf(apiVersion, kind, metadata.namespace !== undefined));
  }

  unserve(group: string, kind: string): void {
    this.types = this.types.filter((type) => type.group !== group || type.kind !== kind);
  }

  typesOf(apiVersion: string): ResourceType[] {
    return this.types.filter((type) => apiVersionOf(type) === apiVersion);
  }

  groups() {
    const named = this.types.filter(({ group }) => group !== "");
    return [...groupBy(named, ({ group }) => group)].map(([name, types]) => {
      const versions = unique(types.map(({ version }) => version))
        .sort(byMaturity)
        .map((version) => ({ groupVersion: `${name}/${version}`, version }));
      return { name, versions, preferredVersion: versions[0] };
    });
  }

  resourceList(groupVersion: string) {
    const resources = this.typesOf(groupVersion).map((type) => ({
      name: type.plural,
      singularName: type.kind.toLowerCase(),
      namespaced: type.namespaced,
      kind: type.kind,
      verbs: isAggregated(type) ? ["get", "list"] : ["get", "list", "watch"],
    }));
    return { kind: "APIResourceList", apiVersion: "v1", groupVersion, resources };
  }
}

const maturity = (version: string) => (version.includes("alpha") ? 0 : version.includes("beta") ? 1 : 2);
const byMaturity = (a: string, b: string) => maturity(b) - maturity(a) || b.localeCompare(a, "en", { numeric: true });
