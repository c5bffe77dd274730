import { parseAmounts } from "../../kubernetes/amounts.ts";
import { findCondition } from "../../kubernetes/conditions.ts";
import { groupBy, sortBy, sumBy } from "../../lib/collections.ts";
import { iso } from "../../lib/time.ts";
import { countStages } from "../../resources/karpenter/claim-stage.ts";
import { nodeClaim, nodePool, readiness } from "../../resources/karpenter/kinds.ts";
import { isReady, type Node, node } from "../../resources/node.ts";
import type { NodeLoad } from "../../resources/node-loads.ts";
import { observed } from "../../resources/observed.ts";
import { type CapacityIndex, loadsOn } from "../capacity-index.ts";
import { limitHeadroom } from "../groups/ceilings.ts";
import { ARCHITECTURE_LABEL, CAPACITY_TYPE_LABEL, INSTANCE_TYPE_LABEL, ZONE_LABEL } from "../labels.ts";
import {
  allocatableOf,
  deviceLedgerOf,
  inFlightOf,
  observe,
  requestsOf,
  unallocated,
  unusableRoomOf,
  usageOf,
} from "../ledger.ts";
import type { CapacityLedger, NodeCounts } from "../model/ledger.ts";
import type { Attribution, Composition, PoolDetail, PoolSummary } from "../model/pools.ts";
import { bounded, conditionsOf, identityOf, subjectRefOf } from "../wire.ts";
import { classReference, findClass } from "./classes.ts";
import { factsOf, limitPressureOf } from "./facts.ts";
import { poolIssues } from "./issues.ts";
import type { PoolMembers } from "./membership.ts";
import type { LargestWorkloads, WorkloadLoad } from "./pool-workloads.ts";

const MOST_BUCKETS = 20;

export function describePool(
  index: CapacityIndex,
  members: PoolMembers,
  workloads: readonly LargestWorkloads[],
): PoolDetail {
  const { inventory } = index;
  const { pool, claims, nodes, nodeNames } = members;
  const nodeClass = findClass(inventory, pool);
  const { kind, record } = nodeClass;
  const reference = classReference(pool, nodeClass);
  const loads = loadsOn(index, nodeNames);
  const ledger = ledgerOf(index, members, loads);
  return {
    resource: identityOf(inventory, nodePool, pool),
    generation: pool.generation ?? 0,
    observedGeneration: findCondition(pool.conditions, "Ready")?.observedGeneration,
    createdAt: iso(pool.createdAt),
    updatedAt: iso(pool.updatedAt),
    mode: pool.configuration.replicas === undefined ? "dynamic" : "static",
    ready: readiness(pool),
    conditions: conditionsOf(pool.conditions),
    nodeClass: reference && {
      reference,
      resource: kind && record && identityOf(inventory, kind, record),
      ready: record && readiness(record),
      conditions: conditionsOf(record?.conditions ?? []),
    },
    configuration: pool.configuration,
    disruption: pool.disruption,
    ledger,
    claims: observed(inventory, nodeClaim) && countStages(claims),
    nodes: observed(inventory, node) && countNodes(nodes),
    composition: observed(inventory, node) && compositionOf(nodes),
    workloads: loads && ledger.scheduledRequests && workloadsOf(index, members, loads, workloads),
    issues: poolIssues(members, nodeClass, index.at),
    facts: factsOf(pool),
  };
}

export function summarisePool(detail: PoolDetail): PoolSummary {
  const { resource, mode, ready, nodeClass, ledger, claims, nodes, issues, facts } = detail;
  const counts = { claims, nodes, issueCount: issues.length, factCount: facts.length };
  return { resource, mode, ready, nodeClass: nodeClass?.reference, ledger, ...counts };
}

const LIMITS = "nodepool.spec.limits";
const PROVISIONED = "nodepool.status.resources";

function ledgerOf(
  index: CapacityIndex,
  { pool, claims, nodes }: PoolMembers,
  loads: NodeLoad[] | undefined,
): CapacityLedger {
  const limits = parseAmounts(pool.limits);
  const headroom = limitHeadroom(pool);
  const allocatable = allocatableOf(index, nodes);
  const scheduledRequests = requestsOf(index, loads);
  return {
    configuredLimit: limits.size > 0 ? observe(index, limits, "exact", [LIMITS]) : undefined,
    provisioned: pool.provisioned && observe(index, parseAmounts(pool.provisioned), "exact", [PROVISIONED]),
    allocatable,
    scheduledRequests,
    inFlightCapacity: inFlightOf(index, claims),
    actualUsage: usageOf(index, nodes),
    aggregateUnallocatedRequests:
      allocatable && scheduledRequests && unallocated(index, allocatable, scheduledRequests),
    unusableRoom: unusableRoomOf(index, nodes),
    devices: deviceLedgerOf(index, nodes),
    limitHeadroom: headroom && observe(index, headroom, "exact", [LIMITS, PROVISIONED]),
    limitPressure: limitPressureOf(pool),
  };
}

function countNodes(nodes: readonly Node[]): NodeCounts {
  const ready = nodes.filter(isReady).length;
  return {
    total: nodes.length,
    ready,
    notReady: nodes.length - ready,
    cordoned: nodes.filter(({ cordoned }) => cordoned).length,
    terminating: nodes.filter(({ deletedAt }) => deletedAt !== undefined).length,
  };
}

export const traitsOf = ({ labels = {}, osImage }: Node) => ({
  capacityType: labels[CAPACITY_TYPE_LABEL],
  instanceType: labels[INSTANCE_TYPE_LABEL],
  zone: labels[ZONE_LABEL],
  architecture: labels[ARCHITECTURE_LABEL],
  image: osImage || undefined,
});

function compositionOf(nodes: readonly Node[]): Composition {
  const traits = nodes.map(traitsOf);
  function tally(trait: keyof ReturnType<typeof traitsOf>) {
    const groups = groupBy(traits, (member) => member[trait] || "unknown");
    const buckets = [...groups].map(([value, { length }]) => ({ value, count: length }));
    const byValue = sortBy(buckets, ({ value }) => value);
    const commonestFirst = sortBy(byValue, ({ count }) => -count);
    return bounded(commonestFirst, MOST_BUCKETS);
  }
  const [capacityTypes, capacityTypesMeta] = tally("capacityType");
  const [instanceTypes, instanceTypesMeta] = tally("instanceType");
  const [zones, zonesMeta] = tally("zone");
  const [architectures, architecturesMeta] = tally("architecture");
  const [images, imagesMeta] = tally("image");
  return {
    ...{ capacityTypes, instanceTypes, zones, architectures, images },
    ...{ capacityTypesMeta, instanceTypesMeta, zonesMeta, architecturesMeta, imagesMeta },
  };
}

export const attributionOf = (index: CapacityIndex, load: WorkloadLoad): Attribution => ({
  owner: subjectRefOf(load.owner),
  podCount: load.pods,
  requests: requestsOf(index, [load]),
});

function workloadsOf(
  index: CapacityIndex,
  { pool }: PoolMembers,
  loads: readonly NodeLoad[],
  workloads: readonly LargestWorkloads[],
): PoolDetail["workloads"] {
  const { largest = [], total = 0 } = workloads.find((each) => each.pool === pool.name) ?? {};
  return {
    scheduledPodCount: sumBy(loads, ({ pods }) => pods),
    workloadCount: total,
    topScheduled: largest.map((workload) => attributionOf(index, workload)),
    topScheduledMeta: { total, returned: largest.length, truncated: total > largest.length },
    pendingEligibleGroupCount: index.demand?.filter(({ eligiblePools }) => eligiblePools.has(pool.name)).length ?? 0,
  };
}
