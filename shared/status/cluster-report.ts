import { type Amounts, sumResources } from "../kubernetes/amounts.ts";
import { findCondition } from "../kubernetes/conditions.ts";
import { formatQuantity, toNumber, ZERO } from "../kubernetes/quantity.ts";
import { iso, MINUTE, parseTime, SECOND } from "../lib/time.ts";
import type { Inventory } from "../resources/inventory.ts";
import type { Kind, Replicas, ResourceRecord } from "../resources/kind.ts";
import { controllerLease } from "../resources/lease.ts";
import { isReady, type Node, node } from "../resources/node.ts";
import { isPending, isScheduled, pod } from "../resources/pod.ts";
import { observeTargets, type TargetLookup } from "./last-seen.ts";
import type { ClusterFigures } from "./model.ts";
import type { CheckResult, ClusterReport } from "./observations.ts";

const JOINING_GRACE = 10 * MINUTE;
/** The difference allowed between Fleetlamp's clock and a cluster's, or between a node's and its API server's. */
const CLOCK_SKEW = 5 * SECOND;
const DRAIN_TAINTS = ["karpenter.sh/disrupted", "karpenter.sh/disruption", "ToBeDeletedByClusterAutoscaler"];

export function reportOf(lookup: TargetLookup & Pick<ClusterReport, "version" | "probe">, now: number): ClusterReport {
  const { inventory, version, probe } = lookup;
  const nodes = current(inventory, node);
  return {
    at: now,
    asOf: now,
    version,
    probe,
    controllersStopped: controllersStopped(lookup),
    figures: figuresOf(inventory, now),
    nodeShare: nodes && nodeShare(nodes, now),
    coverage: inventory.kinds.flatMap((kind) => {
      const { asOf, ...coverage } = inventory.coverage(kind);
      return coverage.state === "absent" ? [] : [{ group: kind.group, kind: kind.kind, ...coverage, asOf: iso(asOf) }];
    }),
    sightings: observeTargets(lookup, now),
  };
}

export const unreachableReport = (
  previous: ClusterReport | undefined,
  error: string,
  probe: CheckResult | undefined,
  now: number,
): ClusterReport => ({ figures: {}, coverage: [], sightings: {}, ...previous, at: now, error, probe });

const current = <R extends ResourceRecord>(inventory: Inventory, kind: Kind<R>) =>
  inventory.coverage(kind).state === "available" ? inventory.list(kind) : undefined;

function controllersStopped({ inventory, previous }: TargetLookup): boolean {
  // A failed read of the lease says nothing about the controllers, so the last answer stands.
  if (inventory.coverage(controllerLease).state === "error") return previous?.controllersStopped ?? false;
  const expiresAt = current(inventory, controllerLease)?.[0]?.expiresAt;
  return expiresAt !== undefined && expiresAt + CLOCK_SKEW < (inventory.coverage(controllerLease).asOf ?? 0);
}

function figuresOf(inventory: Inventory, now: number): ClusterFigures {
  const nodes = current(inventory, node);
  const pods = current(inventory, pod);
  const allocatable = nodes && sumResources(nodes.map((each) => each.allocatable));
  const requested = pods && sumResources(pods.filter(isScheduled).map((each) => each.requests));
  return {
    nodes: nodes && {
      total: nodes.length,
      ready: nodes.filter(isReady).length,
      inTransition: nodes.filter((each) => isInTransition(each, now)).length,
    },
    cpu: shareOf("cpu", requested, allocatable),
    memory: shareOf("memory", requested, allocatable),
    pendingPods: pods?.filter(isPending).length,
  };
}

function shareOf(resource: string, requests: Amounts | undefined, supply: Amounts | undefined): ClusterFigures["cpu"] {
  const allocatable = supply?.get(resource);
  if (!requests || !allocatable?.nanos) return undefined;
  const requested = requests.get(resource) ?? ZERO;
  return {
    requested: formatQuantity(requested),
    allocatable: formatQuantity(allocatable),
    percent: (100 * toNumber(requested)) / toNumber(allocatable),
  };
}

function nodeShare(nodes: readonly Node[], now: number): Replicas {
  const steady = nodes.filter((each) => !isInTransition(each, now));
  // When every node is joining or draining, the ready ones count, so that draining the only node is not an outage.
  const counted = steady.length > 0 ? steady : nodes.filter(isReady);
  return { desired: counted.length, available: counted.filter(isReady).length };
}

const isInTransition = (each: Node, now: number) => isJoining(each, now) || isDraining(each);

const isDraining = ({ cordoned, deletedAt, taints }: Node) =>
  cordoned || deletedAt !== undefined || taints.some(({ key }) => DRAIN_TAINTS.includes(key));

/** A new node that has never been ready: its Ready condition has not changed since it registered. */
function isJoining({ createdAt = 0, conditions }: Node, now: number): boolean {
  if (now - createdAt > JOINING_GRACE) return false;
  const ready = findCondition(conditions, "Ready");
  if (!ready || ready.reason === "NodeStatusNeverUpdated") return true;
  return ready.status === "False" && (parseTime(ready.lastTransitionTime) ?? createdAt) <= createdAt + CLOCK_SKEW;
}
