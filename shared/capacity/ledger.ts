import { type Amounts, formatAmounts, parseAmounts, subtractAmounts, sumResources } from "../kubernetes/amounts.ts";
import { formatQuantity, percentOf } from "../kubernetes/quantity.ts";
import { isDefined } from "../lib/collections.ts";
import { iso } from "../lib/time.ts";
import { claimStage } from "../resources/karpenter/claim-stage.ts";
import type { NodeClaim } from "../resources/karpenter/kinds.ts";
import { type Node, takesNoPods } from "../resources/node.ts";
import type { Load, NodeLoad } from "../resources/node-loads.ts";
import { type CapacityIndex, loadsOn } from "./capacity-index.ts";
import { better, certaintyOf, ofDifference, weaker } from "./certainty.ts";
import { type DeviceCount, devicesOn } from "./devices.ts";
import type { Certainty, Observation, Usage } from "./model/common.ts";
import type { DeviceLedger } from "./model/ledger.ts";

export const observe = (
  { envelope }: CapacityIndex,
  amounts: Amounts,
  certainty: Certainty,
  sources: string[],
  granularity: Observation["granularity"] = "aggregate",
): Observation => ({ resources: formatAmounts(amounts), certainty, sources, asOf: envelope.generatedAt, granularity });

/** Cordoned, tainted and unready nodes count too: this is what exists, not what a new pod could use. */
export function allocatableOf(index: CapacityIndex, nodes: readonly Node[]): Observation | undefined {
  const certainty = certaintyOf(index.envelope.coverage.nodes);
  if (certainty === "unknown") return undefined;
  const sum = sumResources(nodes.map(({ allocatable }) => allocatable));
  return observe(index, sum, certainty, ["nodes.status.allocatable"]);
}

/** The pods were selected by their node, so the sum is only as certain as the list of nodes or of claims. */
export function requestsOf(
  index: CapacityIndex,
  loads: readonly Pick<Load, "requests">[] | undefined,
): Observation | undefined {
  const { coverage } = index.envelope;
  const placed = better(certaintyOf(coverage.nodes), certaintyOf(coverage.nodeClaims));
  if (!loads || placed === "unknown") return undefined;
  const sum = sumResources(loads.map(({ requests }) => requests));
  return observe(index, sum, weaker(certaintyOf(coverage.pods), placed), ["pods.spec.resources"]);
}

export function negativePriorityRequestsOf(
  index: CapacityIndex,
  loads: readonly NodeLoad[] = [],
): Observation | undefined {
  const victims = loads.flatMap(({ negativePriority }) => negativePriority ?? []);
  const requests = victims.length > 0 ? requestsOf(index, victims) : undefined;
  return requests && { ...requests, sources: [...requests.sources, "pods.spec.priority"] };
}

/** What is unrequested on nodes that are not ready or are cordoned. It is part of allocatable, but no new pod gets it. */
export function unusableRoomOf(index: CapacityIndex, nodes: readonly Node[]): Observation | undefined {
  const closed = nodes.filter(takesNoPods);
  const names = closed.map(({ name }) => name);
  const allocatable = closed.length > 0 ? allocatableOf(index, closed) : undefined;
  const requests = allocatable && requestsOf(index, loadsOn(index, names));
  return allocatable && requests && unallocated(index, allocatable, requests);
}

/** `networked` adds the devices that belong to no one node. */
export function deviceLedgerOf(index: CapacityIndex, nodes: readonly Node[], networked = false): DeviceLedger {
  const { counts, isWhole, hasClaims } = devicesOn(index.inventory, nodes, networked);
  if (counts.size === 0) return undefined;
  const closed = devicesOn(index.inventory, nodes.filter(takesNoPods)).counts;
  const sum = (of: typeof counts, amount: (count: DeviceCount) => number, source: string) => {
    const amounts = parseAmounts(Object.fromEntries([...of].map(([resource, count]) => [resource, amount(count)])));
    return observe(index, amounts, isWhole ? "exact" : "lower_bound", [source]);
  };
  const claims = "resourceclaims.status.allocation";
  return {
    allocatable: sum(counts, ({ total }) => total, "resourceslices.spec.devices"),
    allocated: hasClaims ? sum(counts, ({ allocated }) => allocated, claims) : undefined,
    unusableRoom:
      hasClaims && closed.size > 0 ? sum(closed, ({ total, allocated }) => total - allocated, claims) : undefined,
  };
}

export const unallocated = (index: CapacityIndex, allocatable: Observation, requests: Observation): Observation =>
  observe(
    index,
    subtractAmounts(parseAmounts(allocatable.resources), parseAmounts(requests.resources)),
    ofDifference(allocatable.certainty, requests.certainty),
    [...allocatable.sources, ...requests.sources],
    "aggregate_not_binpacked",
  );

/** The capacity of claims that have no node yet. A claim with a node is counted as that node. */
export function inFlightOf(index: CapacityIndex, claims: readonly NodeClaim[]): Observation | undefined {
  const coming = claims
    .filter((claim) => !["ready", "failed", "terminating"].includes(claimStage(claim)))
    .filter((claim) => claim.nodeName === undefined && !index.membership.nodeOf(claim));
  if (coming.length === 0) return undefined;

  const sized = coming.map(({ capacity }) => capacity).filter((capacity) => Object.keys(capacity).length > 0);
  const completeness = sized.length === coming.length ? "exact" : sized.length > 0 ? "lower_bound" : "unknown";
  const certainty = weaker(certaintyOf(index.envelope.coverage.nodeClaims), completeness);
  return observe(index, sumResources(sized), certainty, ["nodeclaims.status.capacity"]);
}

/** Utilization is over the sampled nodes only, so that a node with no sample does not read as idle. */
export function usageOf(index: CapacityIndex, nodes: readonly Node[]): Usage | undefined {
  const covered = nodes.filter(({ name }) => index.samples.has(name));
  const samples = covered.map(({ name }) => index.samples.get(name)).filter(isDefined);
  const coveredAllocatable = allocatableOf(index, covered);
  if (samples.length === 0 || !coveredAllocatable) return undefined;

  const used = sumResources(samples.map(({ usage }) => usage));
  const certainty = weaker(coveredAllocatable.certainty, covered.length === nodes.length ? "exact" : "lower_bound");
  const oldest = samples.reduce((time, { sampledAt = time }) => Math.min(time, sampledAt), Number.POSITIVE_INFINITY);
  const asOf = iso(Number.isFinite(oldest) ? oldest : index.at);
  return {
    quantity: { ...observe(index, used, certainty, ["metrics.k8s.io/nodes"]), asOf },
    coveredNodes: covered.length,
    totalNodes: nodes.length,
    coveredAllocatable,
    utilization: utilization(used, parseAmounts(coveredAllocatable.resources)),
  };
}

const utilization = (used: Amounts, allocatable: Amounts): Usage["utilization"] =>
  [...allocatable].flatMap(([resource, whole]) => {
    const part = used.get(resource);
    const percent = part && percentOf(part, whole);
    if (!part || percent === undefined) return [];
    return [{ resource, usage: formatQuantity(part), allocatable: formatQuantity(whole), percent }];
  });
