import { formatQuantity, parseQuantity, type ResourceList } from "../../kubernetes/quantity.ts";
import { sumBy } from "../../lib/collections.ts";
import { allot } from "../scheduling/allot.ts";
import type { Cohort } from "../scheduling/cluster.ts";
import type { Layout } from "../scheduling/layout.ts";
import { nanosPerUnit, unitsOf } from "../scheduling/room.ts";
import { countedBy } from "../scheduling/topology.ts";
import type { Leftover, Move } from "./packing.ts";

const MAX_ATTEMPTS = 3;

/** By how much the displaced requests exceed the free room of every remaining node, usable or not. */
export function shortfallOf(moves: Move[], { remaining }: Layout): ResourceList {
  const wanted = new Map<string, { amount: number; example?: string }>();
  for (const { cohort, pods } of moves) {
    for (const [resource, amount] of unitsOf(cohort.requests)) {
      const { amount: before = 0, example = cohort.requests[resource] } = wanted.get(resource) ?? {};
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
export function cannotFitAlone(leftovers: Leftover[], moves: Move[], untouched: Layout): boolean {
  const displaced = new Map(moves.map(({ cohort, pods }) => [cohort, pods]));
  return leftovers.slice(0, MAX_ATTEMPTS).some(({ cohort }) => {
    // Moving a different pod that the spread counts could open a domain to this one.
    const helps = (other: Cohort) => displaced.has(other) && rulesOf(other) !== rulesOf(cohort);
    if (cohort.placement.spread?.some((rule) => countedBy(rule, cohort, untouched).some(helps))) return false;
    return allot(cohort, untouched).replicas < (displaced.get(cohort) ?? 0);
  });
}

const rulesOf = ({ requests, placement }: Cohort) => JSON.stringify([requests, placement]);
