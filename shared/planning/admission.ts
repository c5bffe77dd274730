import { parseAmounts, subtractAmounts } from "../kubernetes/amounts.ts";
import type { WireResourceList } from "../kubernetes/object.ts";
import { type Placement, placementOf } from "../kubernetes/placement.ts";
import type { Container, PodSpec } from "../kubernetes/pod-spec.ts";
import { podLimits, podRequests } from "../kubernetes/requests.ts";
import { hasLabels, type Labels, labelOf } from "../kubernetes/selectors.ts";
import type { Toleration } from "../kubernetes/taints.ts";
import { isDefined, unique } from "../lib/collections.ts";
import { limitRange } from "../resources/core/limit-range.ts";
import { resourceQuota } from "../resources/core/resource-quota.ts";
import type { Inventory } from "../resources/inventory.ts";
import type { Kind } from "../resources/kind.ts";
import type { Template } from "./manifest/template.ts";
import type { QuotaCharge } from "./quota.ts";
import type { Host, PodProfile, SchedulingCluster } from "./scheduling/cluster.ts";
import { nodeRefusal } from "./scheduling/node-rules.ts";
import type { Simulation } from "./scheduling/simulation.ts";
import type { UnmodelledFlags } from "./scheduling/unmodelled.ts";

const NODE_STATE = "node.kubernetes.io/";
const DAEMON_TOLERATES = ["disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"];
/** The API server gives these to every pod. */
const DEFAULT_TOLERATIONS = ["not-ready", "unreachable"].map(
  (state): Toleration => ({ key: NODE_STATE + state, operator: "Exists", effect: "NoExecute" }),
);
const REVISION_LABELS = new Map([
  ["Deployment", "pod-template-hash"],
  ["Rollout", "rollouts-pod-template-hash"],
  ["StatefulSet", "controller-revision-hash"],
  ["DaemonSet", "controller-revision-hash"],
  ["Job", "batch.kubernetes.io/controller-uid"],
  ["CronJob", "batch.kubernetes.io/controller-uid"],
]);
/** Stands for the hash of a template that is not running yet. No real label can have this value. */
const NEW_REVISION = "(new)";
const MAX_REVISIONS = 3;

/** The pod as its controller and the API server would hand it to the scheduler. */
export function admit(template: Template, cluster: SchedulingCluster): PodProfile {
  const { kind, namespace, name = NEW_REVISION, labels, spec } = template;
  const { defaultRequest } = limitRangeFor(template, cluster.inventory) ?? {};
  const revision = REVISION_LABELS.get(kind);
  const job: Labels =
    kind === "Job" || kind === "CronJob" ? { "job-name": name, "batch.kubernetes.io/job-name": name } : {};
  return {
    namespace,
    labels: { ...job, ...labels, ...(revision && { [revision]: NEW_REVISION }) },
    requests: podRequests(withRequests(spec, defaultRequest)),
    placement: placementFor(template, cluster),
  };
}

/** The nodes for which a DaemonSet's controller would create a pod, whether or not it then finds room. */
export const eligibleHosts = ({ placement }: PodProfile, { remaining }: Pick<Simulation, "remaining">): Host[] =>
  remaining.filter(({ node, taints }) => !nodeRefusal(node, taints, placement));

const limitRangesIn = (namespace: string, inventory: Inventory) =>
  inventory.list(limitRange).filter((range) => range.namespace === namespace);

/** With several LimitRanges the default is not defined. Leaving it out keeps the answer an upper bound. */
function limitRangeFor({ namespace, spec }: Template, inventory: Inventory) {
  const ranges = limitRangesIn(namespace, inventory);
  return ranges.length === 1 && !spec.resources ? ranges[0] : undefined;
}

/** Whether a LimitRange may do more to the pod than `admit` has applied. */
export function limitRangeMayRefuse(template: Template, inventory: Inventory): boolean {
  const range = limitRangeFor(template, inventory);
  if (!range) return mayExist(limitRange, template.namespace, inventory);
  // A default limit that is below the container's own request makes the pod invalid.
  const isAboveDefault = ({ resources }: Container) =>
    [...subtractAmounts(parseAmounts(range.defaultLimit), parseAmounts(resources?.requests))].some(
      ([name, { nanos }]) => nanos < 0n && range.defaultLimit?.[name] && resources?.limits?.[name] === undefined,
    );
  return range.hasBounds || containersIn(template.spec).some(isAboveDefault);
}

const containersIn = ({ containers = [], initContainers = [] }: PodSpec) => [...containers, ...initContainers];

export function quotaChargeOf(template: Template, { requests }: PodProfile, inventory: Inventory): QuotaCharge {
  const range = limitRangeFor(template, inventory);
  const withLimits = (container: Container) => ({
    ...container,
    resources: { ...container.resources, limits: { ...range?.defaultLimit, ...container.resources?.limits } },
  });
  const { containers, initContainers, resources } = template.spec;
  const spec = { resources, containers: containers?.map(withLimits), initContainers: initContainers?.map(withLimits) };
  const stated = {
    limits: containersIn(spec),
    requests: containersIn(withRequests(template.spec, range?.defaultRequest)),
  };
  const unspecified = (["requests", "limits"] as const).flatMap((list) =>
    ["cpu", "memory"]
      .filter((name) => !resources && stated[list].some((one) => one.resources?.[list]?.[name] === undefined))
      .map((name) => `${list}.${name}`),
  );
  return { requests, limits: podLimits(spec), unspecified };
}

export const unmodelledInAdmission = (
  { kind, namespace, spec, hasUnknownFields }: Template,
  inventory: Inventory,
): UnmodelledFlags => ({
  quotas: mayExist(resourceQuota, namespace, inventory),
  limit_ranges: mayExist(limitRange, namespace, inventory),
  unknown_fields: hasUnknownFields,
  runtime_class: spec.runtimeClassName,
  scheduler: spec.nodeName || (kind === "DaemonSet" && placementOf(spec).spread),
});

/** Only the controller knows a template's hash, so rules that depend on it are tried with each running one too. */
export function runningRevisions(
  { kind, labels }: Template,
  profile: PodProfile,
  { groups }: SchedulingCluster,
): PodProfile[] {
  const key = REVISION_LABELS.get(kind);
  if (!key || !JSON.stringify(profile.placement).includes(key)) return [];
  const replicas = groups.filter((group) => group.namespace === profile.namespace && hasLabels(group.labels, labels));
  const revisions = unique(replicas.map((group) => labelOf(group.labels, key)).filter(isDefined));
  return revisions
    .slice(0, MAX_REVISIONS)
    .map((value) => ({ ...profile, labels: { ...profile.labels, [key]: value } }));
}

function mayExist(kind: Kind, namespace: string, inventory: Inventory): boolean {
  const { state, skipped } = inventory.coverage(kind);
  if (state !== "available" || skipped) return state !== "absent";
  return inventory.list(kind).some((record) => record.namespace === namespace);
}

/**
 * A limit with no request becomes the request. A pod-level limit does so only if no container asks for that resource.
 */
function withRequests(spec: PodSpec, defaultRequest: WireResourceList | undefined): PodSpec {
  const defaulted = (fallback?: WireResourceList) => {
    const fill = ({ resources, ...container }: Container) => ({
      ...container,
      resources: { requests: { ...fallback, ...resources?.limits, ...resources?.requests } },
    });
    return { containers: spec.containers?.map(fill), initContainers: spec.initContainers?.map(fill) };
  };
  const { limits = {}, requests } = spec.resources ?? {};
  const asked = Object.keys(limits).length > 0 ? podRequests(defaulted()) : {};
  const shared = Object.entries(asked).filter(([resource]) => resource === "cpu" || resource === "memory");
  const resources = { requests: { ...limits, ...Object.fromEntries(shared), ...requests } };
  return { ...spec, ...defaulted(defaultRequest), resources };
}

function placementFor({ kind, spec }: Template, { hosts }: SchedulingCluster): Placement {
  const states =
    kind === "DaemonSet" ? [...DAEMON_TOLERATES, ...(spec.hostNetwork ? ["network-unavailable"] : [])] : [];
  // A runtime class may tolerate any taint that was set by hand, and the answer must stay an upper bound.
  const taints = spec.runtimeClassName ? unique(hosts.flatMap(({ node }) => node.taints.map(({ key }) => key))) : [];
  const keys = [...states.map((state) => NODE_STATE + state), ...taints.filter((key) => !key.startsWith(NODE_STATE))];
  const added = keys.map((key): Toleration => ({ key, operator: "Exists" }));
  const placement = placementOf({
    ...spec,
    tolerations: [...(spec.tolerations ?? []), ...DEFAULT_TOLERATIONS, ...added],
    // Tolerations and selectors that are added later change which domains a spread counts, so none is applied.
    topologySpreadConstraints: kind === "DaemonSet" || spec.runtimeClassName ? [] : spec.topologySpreadConstraints,
  });
  return spec.nodeName ? pinned(placement, spec.nodeName) : placement;
}

/** A pod that names its node skips the scheduler. The kubelet still checks room, ports, labels and NoExecute taints. */
function pinned(placement: Placement, nodeName: string): Placement {
  const matchFields = [{ key: "metadata.name", operator: "In", values: [nodeName] }];
  return {
    ...placement,
    nodeAffinity: (placement.nodeAffinity ?? [{}]).map((term) => ({ ...term, matchFields })),
    tolerations: [...(placement.tolerations ?? []), { operator: "Exists", effect: "NoSchedule" }],
    podAntiAffinity: undefined,
    spread: undefined,
  };
}
