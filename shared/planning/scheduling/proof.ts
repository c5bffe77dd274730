import { formatQuantity, parseQuantity, type ResourceList } from "../../kubernetes/quantity.ts";
import { sumBy } from "../../lib/collections.ts";
import type { PodGroup } from "./cluster.ts";
import type { PodsToPlace, UnplacedPods } from "./packing.ts";
import { countReplicas } from "./replica-count.ts";
import { nanosPerUnit, unitsOf } from "./room.ts";
import type { Simulation } from "./simulation.ts";
import { countedBy } from "./topology.ts";

const MAX_ATTEMPTS = 3;

/** By how much the displaced requests exceed the free room of every remaining node, usable or not. */
export function shortfallOf(moves: PodsToPlace[], { remaining }: Pick<Simulation, "remaining">): ResourceList {
  const wanted = new Map<string, { amount: number; example?: string }>();
  for (const { group, pods } of moves) {
    for (const [resource, amount] of unitsOf(group.requests)) {
      const { amount: before = 0, example = group.requests[resource] } = wanted.get(resource) ?? {};
      wanted.set(resource, { amount: before + amount * pods, example });
    }
  }
  const missing = [...wanted].flatMap(([resource, { amount, example = "" }]) => {
    const lack = amount - sumBy(remaining, ({ room }) => Math.max(0, room.free.get(resource) ?? 0));
    const family = parseQuantity(example)?.family ?? "decimal";
    return lack > 0 ? [[resource, formatQuantity({ nanos: BigInt(lack) * nanosPerUnit(resource), family })]] : [];
  });
  return Object.fromEntries(missing);
}

/** Whether some workload would lack room even if it were the first to move. `untouched` has had no pod placed. */
export function cannotFitAlone(leftovers: UnplacedPods[], moves: PodsToPlace[], untouched: Simulation): boolean {
  const displaced = new Map(moves.map(({ group, pods }) => [group, pods]));
  return leftovers.slice(0, MAX_ATTEMPTS).some(({ group }) => {
    // Moving a different pod that the spread counts could open a domain to this one.
    const helps = (other: PodGroup) => displaced.has(other) && rulesOf(other) !== rulesOf(group);
    if (group.placement.spread?.some((rule) => countedBy(rule, group, untouched).some(helps))) return false;
    return countReplicas(group, untouched).replicas < (displaced.get(group) ?? 0);
  });
}

const rulesOf = ({ requests, placement }: PodGroup) => JSON.stringify([requests, placement]);
