import type { Placement } from "../../kubernetes/placement.ts";
import type { Toleration } from "../../kubernetes/taints.ts";
import { isObject } from "../../lib/collections.ts";
import type { Pod } from "../../resources/pod.ts";
import type { Constraint } from "../model/demand.ts";

export const AFFINITY_PATH = "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution";

/** Equal for pods that have the same constraints, in whatever order they were written. */
export function signatureOf({ placement, waitsOn }: Pod): string {
  // Priority decides who goes first, not where.
  const { priority: _, ...constraints } = placement;
  // Each claim may be tied to a zone of its own, so replicas with different claims are different demand.
  return unordered({ ...constraints, tolerations: tolerationsOf(placement), waitsOn });
}

function unordered(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(unordered).sort()}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const fields = Object.entries(value).filter(([, field]) => field !== undefined && field !== "");
  return `{${fields.map(([key, field]) => `${JSON.stringify(key)}:${unordered(field)}`).sort()}}`;
}

export const tolerationsOf = ({ tolerations = [] }: Placement): Toleration[] =>
  tolerations.map((toleration) => ({ ...toleration, operator: toleration.operator || "Equal" }));

export type NodeConstraint = Constraint & Required<Pick<Constraint, "key" | "operator">>;

export const selectorConstraints = ({ nodeSelector = {} }: Placement): NodeConstraint[] =>
  Object.keys(nodeSelector)
    .sort()
    .map((key) => ({
      predicate: "nodeSelector",
      key,
      operator: "In",
      values: [nodeSelector[key] ?? ""],
      sourcePath: `spec.nodeSelector.${key}`,
    }));

/** For each term, its constraints on labels and on fields. */
export const affinityTerms = ({ nodeAffinity }: Placement) =>
  nodeAffinity?.map((term, termIndex) => {
    const constraints = (list: keyof typeof term): NodeConstraint[] =>
      (term[list] ?? []).map(({ key, operator, values = [] }, index) => ({
        predicate: "requiredNodeAffinity",
        key,
        operator,
        values,
        sourcePath: `${AFFINITY_PATH}.nodeSelectorTerms[${termIndex}].${list}[${index}]`,
        term: termIndex,
      }));
    return { labels: constraints("matchExpressions"), fields: constraints("matchFields") };
  });

export const isFamiliar = ({ operator }: Toleration): boolean => !operator || ["Equal", "Exists"].includes(operator);

/** The constraints that a pool's declaration can neither meet nor rule out. */
export function opaquePredicates({ placement, requests }: Pick<Pod, "placement" | "requests">): string[] {
  const present = {
    interPodAffinity: placement.podAffinity,
    interPodAntiAffinity: placement.podAntiAffinity,
    topologySpreadConstraints: placement.spread,
    persistentVolumeTopology: placement.usesVolumes,
    hostPort: placement.hostPorts,
    runtimeClass: placement.runtimeClass,
    schedulerName: placement.scheduler,
    dynamicResourceAllocation: placement.usesDevices,
    "toleration.operator": placement.tolerations?.some((toleration) => !isFamiliar(toleration)),
  };
  const extended = Object.keys(requests).filter((resource) => resource.includes("/") && requests[resource] !== "0");
  return [
    ...Object.entries(present).flatMap(([predicate, value]) => (value ? [predicate] : [])),
    ...extended.map((resource) => `providerResource.${resource}`),
  ];
}
