import type { Status } from "../lib/status.ts";
import type { TargetState } from "./model.ts";
import { type TargetResult, withoutIdle } from "./targets.ts";

/** A component's status from its targets. The first rule that matches decides. */
export function rollUp(all: readonly TargetResult[]): { status: Status; reason: string } {
  const targets = withoutIdle(all);
  if (targets.length === 0) return { status: "unknown", reason: "It has no targets. Add some, or set manual: true" };

  const inState = (wanted: TargetState) => targets.filter(({ state }) => state === wanted);
  const down = inState("down");
  if (down.length === targets.length || down.some(({ decisive }) => decisive)) return because("major_outage", down);
  if (down.length > 0) return because("partial_outage", down);
  if (inState("degraded").length > 0) return because("degraded_performance", inState("degraded"));
  if (inState("unknown").length > 0) return because("unknown", inState("unknown"));
  return {
    status: "operational",
    reason: targets.length === 1 ? "Its target is up" : `All ${targets.length} targets are up`,
  };
}

function because(status: Status, targets: TargetResult[]) {
  const reasons = targets
    .slice(0, 3)
    .map(({ name, cluster, reason }) => `${name}${cluster ? ` in ${cluster}` : ""}: ${reason}`);
  const more = targets.length > reasons.length ? [`and ${targets.length - reasons.length} more`] : [];
  return { status, reason: [...reasons, ...more].join("; ") };
}
