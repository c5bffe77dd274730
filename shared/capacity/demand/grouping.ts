import type { ResourceRef } from "../../kubernetes/object.ts";
import { groupBy } from "../../lib/collections.ts";
import { cached } from "../../lib/memoize.ts";
import type { Inventory } from "../../resources/inventory.ts";
import type { Pod } from "../../resources/pod.ts";
import type { Membership } from "../karpenter/membership.ts";
import type { DemandState, PoolEvaluation } from "../model/demand.ts";
import type { Workload } from "../workloads.ts";
import { evaluatePools } from "./evaluation.ts";
import { causesOf, gravestState } from "./scheduler-reasons.ts";
import { signatureOf } from "./signature.ts";

/** Waiting pods of one owner that ask for the same thing. */
export interface Demand {
  key: string;
  owner: ResourceRef;
  pods: Pod[];
  /** Any one of the pods: their requests and constraints are alike. */
  sample: Pod;
  state: DemandState;
  /** The pools that could grow for it, if the scheduler says that it lacks only room. */
  eligiblePools: ReadonlySet<string>;
  evaluate(): PoolEvaluation[];
}

/** The one classification that the overview, the pools and the demand list share. Without pools, the scheduler's. */
export function demandOf(waiting: readonly Workload[], inventory: Inventory, pools: Membership | undefined): Demand[] {
  if (waiting.length === 0) return [];
  const evaluate = pools ? evaluatePools(inventory, pools) : () => [];
  const needOf = byParts(
    ({ placement, requests, waitsOn }) => [placement, requests, waitsOn],
    (member) => `${JSON.stringify(member.requests)} ${signatureOf(member)}`,
  );
  const outlookOf = byParts(
    ({ placement, requests }) => [placement, requests],
    (member) => outlook(evaluate(member)),
  );
  const causesFor = byParts(
    ({ placement, unscheduled }) => [placement.gated, unscheduled?.reason, unscheduled?.message, !unscheduled],
    causesOf,
  );

  return waiting.flatMap(({ key, owner, pods: all }) =>
    [...groupBy(all, needOf)].flatMap(([need, pods]) => {
      const [sample] = pods;
      if (!sample) return [];
      const state = gravestState([...new Set(pods.map(causesFor))].flat());
      const verdict = pools && state === "awaiting_capacity" ? outlookOf(sample) : { state, eligiblePools: NONE };
      return { key: `${key} ${need}`, owner, pods, sample, ...verdict, evaluate: () => evaluate(sample) };
    }),
  );
}

const NONE: ReadonlySet<string> = new Set();

function outlook(evaluations: PoolEvaluation[]): Pick<Demand, "state" | "eligiblePools"> {
  const compatible = evaluations.filter(({ result }) => result === "declared_compatible");
  const eligiblePools = new Set(compatible.map(({ pool }) => pool.name));
  if (eligiblePools.size > 0) return { state: "awaiting_capacity", eligiblePools };
  return { state: evaluations.some(({ result }) => result === "unknown") ? "unknown" : "blocked", eligiblePools };
}

/** Records share their equal parts, so comparing those by identity saves nearly all of the work. */
function byParts<Value>(partsOf: (pod: Pod) => unknown[], compute: (pod: Pod) => Value): (pod: Pod) => Value {
  const ids = new Map<unknown, number>();
  const values = new Map<string, Value>();
  const idOf = (part: unknown) => cached(ids, part, () => ids.size);
  return (member) => cached(values, partsOf(member).map(idOf).join(), () => compute(member));
}
