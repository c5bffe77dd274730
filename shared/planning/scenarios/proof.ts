import { type Ceiling, ceilingsOf, mayGrow } from "../../capacity/groups/ceilings.ts";
import { formatAmounts, largestAmounts, parseAmounts } from "../../kubernetes/amounts.ts";
import type { ResourceList } from "../../kubernetes/quantity.ts";
import { groupBy, sumBy, unique } from "../../lib/collections.ts";
import { eligibleHosts } from "../admission.ts";
import { growthOf } from "../growth.ts";
import type { PodGroup } from "../scheduling/cluster.ts";
import { type PodsToPlace, rulesKeyOf, type UnplacedPods } from "../scheduling/packing.ts";
import { cannotFitAlone, shortfallOf } from "../scheduling/proof.ts";
import { replicasIn, unitsOf } from "../scheduling/room.ts";
import type { Simulation } from "../scheduling/simulation.ts";

/** Each set of node rules is tried on every node. With more sets than this, every node is taken to be usable. */
const MAX_RULE_SETS = 50;
const MAX_ATTEMPTS = 3;

/** By how much requests exceed the free room of the nodes that they may use: all together, or those with one set of rules. */
export function usableShortfallOf(moves: PodsToPlace[], untouched: Simulation): ResourceList {
  const byRules = [...groupBy(moves, ({ group }) => rulesKeyOf(group.placement)).values()];
  if (byRules.length > MAX_RULE_SETS) return shortfallOf(moves, untouched);
  const sets = byRules.map((alike) => ({ alike, remaining: alike[0] ? eligibleHosts(alike[0].group, untouched) : [] }));
  const together = { alike: moves, remaining: unique(sets.flatMap(({ remaining }) => remaining)) };
  return formatAmounts(largestAmounts(...[together, ...sets].map((set) => parseAmounts(shortfallOf(set.alike, set)))));
}

/** Whether the shortfall would remain with every autoscaler at its limit. */
export function exceedsAllGrowth(shortfall: ResourceList, { cluster }: Simulation): boolean {
  const growing = ceilingsOf(cluster.inventory).filter(mayGrow);
  return [...unitsOf(shortfall)].some(([resource, lack]) => lack > sumBy(growing, (one) => mostAdded(one, resource)));
}

function mostAdded({ nodes, pool, spareNodes, headroom }: Ceiling, resource: string): number {
  if (spareNodes === 0 || ["cpu", "memory"].some((name) => headroom?.get(name)?.nanos === 0n)) return 0;
  if (headroom?.has(resource)) return unitsOf(formatAmounts(headroom)).get(resource) ?? 0;
  // A Karpenter pool may launch machines of any size, and a group with no node does not show its size.
  if (pool || spareNodes === undefined || nodes.length === 0) return Infinity;
  return spareNodes * Math.max(...nodes.map(({ allocatable }) => unitsOf(allocatable).get(resource) ?? 0));
}

/** Whether some workload would lack room in any order, and whatever the autoscalers add. */
export function someWorkloadCannotFit(leftovers: UnplacedPods[], moves: PodsToPlace[], untouched: Simulation): boolean {
  return leftovers.slice(0, MAX_ATTEMPTS).some((leftover) => {
    const { group } = leftover;
    const growth = growthOf(group, untouched);
    const onNewNodes = growth ? (growth.replicas ?? Infinity) : 0;
    if (onNewNodes === 0 && tooFewSlots(group, moves, untouched)) return true;
    // A new node in the emptiest domain of a spread also opens the others, which its own room does not account for.
    if (onNewNodes > 0 && group.placement.spread) return false;
    const onOldNodes = moves.map((move) => (move.group === group ? { group, pods: move.pods - onNewNodes } : move));
    return cannotFitAlone([leftover], onOldNodes, untouched);
  });
}

/** Free room may add up to enough and still lie in pieces that are too small for this pod, and so for larger ones. */
function tooFewSlots(group: PodGroup, moves: PodsToPlace[], untouched: Simulation): boolean {
  const needs = unitsOf(group.requests);
  const competing = moves.filter(
    ({ group: { requests, placement } }) =>
      rulesKeyOf(placement) === rulesKeyOf(group.placement) && replicasIn(unitsOf(requests), needs).replicas > 0,
  );
  const slots = sumBy(
    eligibleHosts(group, untouched),
    (host) => replicasIn(untouched.roomOn(host).free, needs).replicas,
  );
  return sumBy(competing, ({ pods }) => pods) > slots;
}
