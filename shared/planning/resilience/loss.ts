import { refKey } from "../../kubernetes/object.ts";
import { groupBy, sortBy, sumBy, unique } from "../../lib/collections.ts";
import type { Inventory } from "../../resources/inventory.ts";
import { workloadOf } from "../../resources/ownership.ts";
import { isDaemon } from "../../resources/pod.ts";
import type { Loss, LossVerdict } from "../model.ts";
import { type Host, lookUpEach, type PodGroup, type SchedulingCluster } from "../scheduling/cluster.ts";
import { type PodsToPlace, pack, type UnplacedPods } from "../scheduling/packing.ts";
import type { PodIndex } from "../scheduling/pod-index.ts";
import { cannotFitAlone, shortfallOf } from "../scheduling/proof.ts";
import { Simulation } from "../scheduling/simulation.ts";
import { listUnmodelled, unmodelledInCluster, unmodelledInPlacement } from "../scheduling/unmodelled.ts";
import { shortfallInWords } from "../words.ts";

const MAX_WORKLOADS = 50;

/**
 * Whether pods would be recreated on another node. A terminating pod is not, because any replacement exists already.
 */
export const wouldMove = ({ sample }: PodGroup): boolean =>
  !isDaemon(sample) && !sample.isStatic && sample.deletedAt === undefined;

export const displacedFrom = (hosts: Host[]): PodsToPlace[] =>
  Array.from(
    groupBy(
      hosts.flatMap(({ pods }) => pods.filter(wouldMove)),
      (group) => group,
    ),
    ([group, all]) => ({ group, pods: all.length }),
  );

export function lossOf(
  name: string,
  hosts: Host[],
  cluster: SchedulingCluster,
  podIndex: PodIndex,
  budget: number,
): Loss {
  const lost = new Set(hosts);
  const displaced = displacedFrom(hosts);
  const untouched = new Simulation(cluster, podIndex, lost);
  const shortfall = shortfallOf(displaced, untouched);
  const leftovers = pack(displaced, new Simulation(cluster, podIndex, lost), budget);
  const placements = unique(displaced.map(({ group }) => group.placement));
  const unmodelled = listUnmodelled(
    displaced.length > 0 ? unmodelledInCluster(untouched) : {},
    ...placements.map(unmodelledInPlacement),
  );

  function decide(): LossVerdict {
    if (Object.keys(shortfall).length > 0) return "fails";
    if (!leftovers) return "unknown";
    if (leftovers.length > 0) return cannotFitAlone(leftovers, displaced, untouched) ? "fails" : "at_risk";
    return unmodelled.length > 0 ? "likely" : "survives";
  }

  const unplaced = byWorkload(leftovers ?? [], cluster.inventory);
  const loss = {
    name,
    verdict: decide(),
    nodeCount: hosts.length,
    displacedPods: sumBy(displaced, ({ pods }) => pods),
    unplacedPods: leftovers && sumBy(leftovers, ({ pods }) => pods),
    unmanagedPods: sumBy(displaced, ({ group, pods }) => (group.sample.owner?.controller ? 0 : pods)),
    shortfall,
    unplaced: unplaced.slice(0, MAX_WORKLOADS),
    unplacedWorkloads: unplaced.length,
    unmodelled,
  };
  return { ...loss, summary: summaryOf(loss) };
}

function byWorkload(leftovers: UnplacedPods[], inventory: Inventory): Loss["unplaced"] {
  const workloads = new Map<string, Loss["unplaced"][number]>();
  const ownerOf = lookUpEach(leftovers, (sample) => workloadOf(sample, inventory));
  for (const { group, pods, limitedBy } of leftovers) {
    const workload = ownerOf(group);
    const before = workloads.get(refKey(workload));
    workloads.set(refKey(workload), { workload, pods: pods + (before?.pods ?? 0), limitedBy });
  }
  return sortBy(
    workloads,
    ([, { pods }]) => -pods,
    ([key]) => key,
  ).map(([, entry]) => entry);
}

function summaryOf({ verdict, displacedPods, unplacedPods, shortfall }: Omit<Loss, "summary">): string {
  if (displacedPods === 0) return "No pod would have to move.";
  const pods = `${displacedPods} displaced ${displacedPods === 1 ? "pod" : "pods"}`;
  const lacking = shortfallInWords(shortfall);
  const proof = lacking ? `together they lack ${lacking}` : "a workload would lack a place even if it moved first";
  return {
    survives: `The remaining nodes have room for the ${pods}.`,
    likely: `The remaining nodes have room for the ${pods}, but that is no proof: some constraints are not modelled.`,
    unknown: `The search reached its bound before it had placed the ${pods}.`,
    at_risk: `No place was found for ${unplacedPods} of the ${pods}. This is a warning: a better packing may exist.`,
    fails: `The remaining nodes cannot take the ${pods}: ${proof}.`,
  }[verdict];
}
