import { findCondition } from "../kubernetes/conditions.ts";
import { MINUTE, parseTime, SECOND } from "../lib/time.ts";
import type { Inventory } from "../resources/inventory.ts";
import type { Replicas } from "../resources/kind.ts";
import { isReady, isShutDown, isVirtual, type Node } from "../resources/node.ts";
import { nodeLoadsOf } from "../resources/node-loads.ts";
import { pod } from "../resources/pod.ts";

const JOINING_GRACE = 10 * MINUTE;
/** The difference allowed between Fleetlamp's clock and a cluster's, or between a node's and its API server's. */
export const CLOCK_SKEW = 5 * SECOND;
const DRAIN_TAINTS = ["karpenter.sh/disrupted", "karpenter.sh/disruption", "ToBeDeletedByClusterAutoscaler"];

/**
 * A cloud provider gives the same taint to a spare node that a scale-down stopped and to a node that was lost. Only
 * the lost one had workload pods. Those are deleted in the end, so `lostBefore` carries the answer over.
 */
export function stoppedNodes(nodes: readonly Node[], inventory: Inventory, lostBefore: readonly string[] = []) {
  const notReady = nodes.filter((each) => !isReady(each) && !isDraining(each));
  const hasPods = ["available", "error"].includes(inventory.coverage(pod).state) && inventory.coverage(pod).asOf;
  const busy = new Set<string | undefined>(lostBefore);
  if (notReady.length > 0)
    for (const { node, workloadPods } of nodeLoadsOf(inventory)) if (workloadPods > 0) busy.add(node);
  return {
    lost: notReady.flatMap(({ name }) => (busy.has(name) ? [name] : [])),
    // Without the pods, no node is known to be spare.
    spare: new Set(hasPods ? notReady.filter((each) => isShutDown(each) && !busy.has(each.name)) : []),
  };
}

/** How many of the nodes that should be ready are. */
export function nodeShare(nodes: readonly Node[], spare: ReadonlySet<Node>, now: number): Replicas {
  // A virtual node stays ready when every machine is lost, so it counts only in a cluster that has no machine.
  const wanted = nodes.filter((each) => !spare.has(each));
  const machines = wanted.every(isVirtual) ? wanted : wanted.filter((each) => !isVirtual(each));
  const steady = machines.filter((each) => !isInTransition(each, now));
  // When every node is joining or draining, the ready ones count, so that draining the only node is not an outage.
  const counted = steady.length > 0 ? steady : machines.filter(isReady);
  return { desired: counted.length, available: counted.filter(isReady).length };
}

export const isInTransition = (each: Node, now: number): boolean => isJoining(each, now) || isDraining(each);

const isDraining = ({ cordoned, deletedAt, taints }: Node) =>
  cordoned || deletedAt !== undefined || taints.some(({ key }) => DRAIN_TAINTS.includes(key));

/** A new node that has never been ready: its Ready condition has not changed since it registered. */
function isJoining({ createdAt = 0, conditions }: Node, now: number): boolean {
  if (now - createdAt > JOINING_GRACE) return false;
  const ready = findCondition(conditions, "Ready");
  if (!ready || ready.reason === "NodeStatusNeverUpdated") return true;
  return ready.status === "False" && (parseTime(ready.lastTransitionTime) ?? createdAt) <= createdAt + CLOCK_SKEW;
}
