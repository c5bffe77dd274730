import { groupBy, sortBy, unique } from "../lib/collections.ts";
import type { Demand } from "./demand/grouping.ts";
import { POOL_ISSUES } from "./karpenter/issues.ts";
import type { Action } from "./model/overview.ts";
import type { PoolDetail } from "./model/pools.ts";
import { bounded } from "./wire.ts";

const MOST_POOLS = 25;

const DEMAND_ACTIONS = [
  { state: "blocked", code: "pending_demand_blocked", highestSeverity: "warning" },
  { state: "awaiting_capacity", code: "pending_demand_resource_pressure", highestSeverity: "info" },
  { state: "unknown", code: "pending_demand_unclassified", highestSeverity: "info" },
];

const ISSUE_CODES = new Map(Object.entries(POOL_ISSUES).map(([reason, { code }]) => [reason, code]));

/** What to look at: waiting pods first, then the pools. */
export function actionsOf(pools: readonly PoolDetail[], demand: readonly Demand[] = []): Action[] {
  const forDemand = DEMAND_ACTIONS.map(({ state, ...action }) => ({
    ...action,
    count: demand.filter((group) => group.state === state).length,
    pools: [],
    truncated: false,
  }));

  const flags = pools.flatMap((pool) => codesOf(pool).map((code) => ({ code, pool: pool.resource })));
  const forPools = [...groupBy(flags, ({ code }) => code)].map(([code, flagged]) => {
    const [shown, { total, truncated }] = bounded(
      flagged.map(({ pool }) => pool),
      MOST_POOLS,
    );
    const highestSeverity = code === "pool_without_nodes" ? "info" : "warning";
    return { code, count: total, highestSeverity, pools: shown, truncated };
  });
  return [...forDemand.filter(({ count }) => count > 0), ...sortBy(forPools, ({ code }) => code)];
}

function codesOf({ issues, facts, nodes, conditions }: PoolDetail): string[] {
  const codes = unique([
    ...issues.flatMap(({ reason }) => ISSUE_CODES.get(reason) ?? []),
    ...facts.map(({ code }) => code).filter((code) => code === "configured_limit_pressure"),
    ...(nodes?.total === 0 ? ["pool_without_nodes"] : []),
  ]);
  // When an unready class is the only reason that a pool is unready, only the class is reported.
  const invalid = conditions.some(({ type, status }) => type === "ValidationSucceeded" && status === "False");
  return codes.includes("nodeclass_not_ready") && !invalid ? codes.filter((code) => code !== "pool_not_ready") : codes;
}
