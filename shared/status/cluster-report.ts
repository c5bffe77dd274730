import { subtractAmounts, sumResources } from "../kubernetes/amounts.ts";
import { formatQuantity, toNumber, ZERO } from "../kubernetes/quantity.ts";
import { iso } from "../lib/time.ts";
import type { Inventory } from "../resources/inventory.ts";
import { controllerLease } from "../resources/lease.ts";
import { isCapacity, isReady, type Node, node, takesNoPods } from "../resources/node.ts";
import { type NodeLoad, nodeLoadsOf } from "../resources/node-loads.ts";
import { isObserved, observed } from "../resources/observed.ts";
import { countPending } from "../resources/pending.ts";
import { pod } from "../resources/pod.ts";
import type { CheckResult } from "./checks.ts";
import { observeTargets, type TargetLookup } from "./last-seen.ts";
import type { ClusterFigures } from "./model.ts";
import { CLOCK_SKEW, isInTransition, nodeShare, stoppedNodes } from "./nodes.ts";
import type { ClusterReport } from "./observations.ts";

export function reportOf(lookup: TargetLookup & Pick<ClusterReport, "version" | "probe">, now: number): ClusterReport {
  const { inventory, version, probe, previous } = lookup;
  const nodes = observed(inventory, node);
  const { lost, spare } = stoppedNodes(nodes ?? [], inventory, previous?.lostNodes);
  return {
    at: now,
    asOf: now,
    version,
    probe,
    controllersStopped: controllersStopped(lookup),
    figures: figuresOf(inventory, spare, now),
    nodeShare: nodes && nodeShare(nodes, spare, now),
    lostNodes: nodes ? lost : previous?.lostNodes,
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

function controllersStopped({ inventory, previous }: TargetLookup): boolean {
  // A failed read of the lease says nothing about the controllers, so the last answer stands.
  if (inventory.coverage(controllerLease).state === "error") return previous?.controllersStopped ?? false;
  const expiresAt = observed(inventory, controllerLease)?.[0]?.expiresAt;
  return expiresAt !== undefined && expiresAt + CLOCK_SKEW < (inventory.coverage(controllerLease).asOf ?? 0);
}

function figuresOf(inventory: Inventory, spare: ReadonlySet<Node>, now: number): ClusterFigures {
  const nodes = observed(inventory, node);
  const loads = isObserved(inventory, pod) ? nodeLoadsOf(inventory) : undefined;
  const pending = loads && countPending(inventory.marked(pod, "pending"));
  const shareOf = nodes && loads && sharesOf(nodes, loads);
  return {
    nodes: nodes && {
      total: nodes.length,
      ready: nodes.filter(isReady).length,
      inTransition: nodes.filter((each) => !spare.has(each) && isInTransition(each, now)).length,
      stopped: spare.size || undefined,
    },
    cpu: shareOf?.("cpu"),
    memory: shareOf?.("memory"),
    pendingPods: pending?.unscheduled,
    pending,
  };
}

function sharesOf(nodes: readonly Node[], loads: readonly NodeLoad[]): (resource: string) => ClusterFigures["cpu"] {
  const namesOf = (some: readonly Node[]) => new Set(some.map(({ name }) => name));
  const sumsOf = (some: readonly Node[], isCounted: (load: NodeLoad) => boolean) => ({
    supply: sumResources(some.map(({ allocatable }) => allocatable)),
    requests: sumResources(loads.filter(isCounted).map(({ requests }) => requests)),
  });
  const counted = nodes.filter(isCapacity);
  const closed = counted.filter(takesNoPods);
  const [leftOut, closedNames] = [namesOf(nodes.filter((each) => !isCapacity(each))), namesOf(closed)];
  const all = sumsOf(counted, (load) => !leftOut.has(load.node));
  const onClosed = sumsOf(closed, (load) => closedNames.has(load.node));
  const unusableRoom = subtractAmounts(onClosed.supply, onClosed.requests);

  return (resource) => {
    const allocatable = all.supply.get(resource);
    if (!allocatable?.nanos) return undefined;
    const requested = all.requests.get(resource) ?? ZERO;
    const unusable = unusableRoom.get(resource) ?? ZERO;
    return {
      requested: formatQuantity(requested),
      allocatable: formatQuantity(allocatable),
      percent: (100 * toNumber(requested)) / toNumber(allocatable),
      unusableRoom: unusable.nanos > 0n ? formatQuantity(unusable) : undefined,
    };
  };
}
