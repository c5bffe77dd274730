import { type Clock, isStale } from "../lib/time.ts";
import type { Health } from "../resources/health.ts";
import type { Replicas } from "../resources/kind.ts";
import { type CheckResult, stateOfCheck } from "./checks.ts";
import { SCALE_UP_GRACE } from "./last-seen.ts";
import type { TargetState } from "./model.ts";
import type { ClusterReport, LastSeenTarget } from "./observations.ts";

export interface Thresholds {
  degradedBelow: number;
  downBelow: number;
}

export const DEFAULT_THRESHOLDS: Thresholds = { degradedBelow: 0.75, downBelow: 0.1 };

export interface TargetVerdict {
  state: TargetState;
  reason: string;
  /** The time of the oldest observation behind it. A verdict without one cannot go stale. */
  asOf?: number;
  /** For a verdict on several objects: the time of the newest observation of one that fails. */
  failedAt?: number;
  /** It comes from a check that has failed only once so far. */
  unconfirmed?: boolean;
  idle?: boolean;
}

export const unknownBecause = (reason: string): TargetVerdict => ({ state: "unknown", reason });

const STATE_BY_HEALTH: Partial<Record<Health, TargetState>> = {
  Degraded: "degraded",
  Missing: "down",
  Unknown: "unknown",
};

export function judgeCheck(result: CheckResult | undefined, clock: Clock): TargetVerdict {
  if (!result) return unknownBecause("Not checked yet");
  if (isStale(result.at, clock)) return unknownBecause("The last check is stale");
  const { reason, at, unconfirmed } = result;
  return { state: stateOfCheck(result), reason, asOf: at, unconfirmed };
}

/** One object in one cluster. The first rule that matches decides. */
export function judgeObject(
  seen: LastSeenTarget | undefined,
  report: ClusterReport | undefined,
  thresholds: Thresholds,
  clock: Clock,
): TargetVerdict {
  if (!report) return unknownBecause("The cluster has not been read");
  const verdict = seen && judgeLastSeen(seen, thresholds, clock.now);

  if (report.error !== undefined && !isStale(report.at, clock)) {
    const down = (reason: string): TargetVerdict => ({ state: "down", reason, asOf: report.at });
    if (report.probe?.up === false) return down("The cluster is unreachable, and its probe fails");
    if (verdict?.state === "down") return down("The cluster is unreachable, and this was last seen down");
  }
  if (!seen || !verdict) return unknownBecause(report.error ?? "Not read yet");
  if (seen.unreadable) return unknownBecause(seen.unreadable);
  if (isStale(seen.asOf, clock)) return unknownBecause(`The data is stale. ${report.error ?? ""}`.trim());
  if (report.controllersStopped) return unknownBecause("The controller manager has stopped, so the status is frozen");
  return { ...verdict, asOf: seen.asOf };
}

function judgeLastSeen(seen: LastSeenTarget, thresholds: Thresholds, now: number): TargetVerdict {
  const { presence, replicas, scaleUp, verdict } = seen;
  if (presence === "unseen") return unknownBecause("It has never been seen");
  if (presence === "deleted") return { state: "down", reason: "It was deleted" };
  if (!replicas) {
    const { health = "Unknown", message } = verdict ?? {};
    return { state: STATE_BY_HEALTH[health] ?? "up", reason: message ? `${health}: ${message}` : health };
  }

  const { desired, available, maxUnavailable } = replicas;
  if (desired === 0) return { state: "up", reason: "Scaled to zero", idle: true };
  const reason = `${available} of ${desired} available`;
  const state = stateOfShare(replicas, thresholds);
  const isScalingUp = scaleUp && now - scaleUp.since < SCALE_UP_GRACE && available >= scaleUp.available;
  // It serves nothing yet, so it stays idle and does not hide the outage of another target.
  if (isScalingUp && scaleUp.desired === 0 && available === 0)
    return { state: "up", reason: `${reason}, starting from zero`, idle: true };
  if (state === "up" || available === 0) return { state, reason };
  if (maxUnavailable !== undefined && desired - available <= maxUnavailable) {
    return { state: "up", reason: `${reason}, within what its rollout allows` };
  }
  if (isScalingUp) {
    // Judged against the size it had, so that a scale-up never hides a failure that was there before.
    return {
      state: stateOfShare({ desired: scaleUp.desired, available }, thresholds),
      reason: `${reason}, scaling up`,
    };
  }
  return { state, reason };
}

export function stateOfShare({ desired, available }: Replicas, { degradedBelow, downBelow }: Thresholds): TargetState {
  if (available === 0 || available / desired < downBelow) return "down";
  return desired - available > 1 && available / desired < degradedBelow ? "degraded" : "up";
}
