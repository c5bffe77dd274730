import { isFailing, type Status, worse } from "../lib/status.ts";
import type { TargetVerdict } from "./availability.ts";
import { isDownOrDegraded } from "./model.ts";
import type { Alert } from "./observations.ts";

export interface Damping {
  fail: number;
  recover: number;
}

export interface StatusSample {
  observed: Status;
  freshUntil: number;
  evidence?: FailureEvidence;
}

/** The observations behind the failing targets of a sample. */
export interface FailureEvidence {
  /** When the newest bad observation was made. Absent for an alert or a late heartbeat, which only time confirms. */
  failedAt?: number;
  /** One of them is a check that has failed only once. */
  unconfirmed?: boolean;
}

/** A firing alert needs no second observation, because its rule in Prometheus has already made several. */
export function evidenceOf(targets: readonly TargetVerdict[], alerts: readonly Alert[] = []): FailureEvidence {
  const failing = targets.filter(({ state }) => isDownOrDegraded(state));
  const times = failing.flatMap(({ failedAt, asOf }) => failedAt ?? asOf ?? []);
  const allHaveTimes =
    times.length > 0 && times.length === failing.length && !alerts.some(({ status }) => isFailing(status));
  return {
    failedAt: allHaveTimes ? times.reduce((a, b) => Math.max(a, b)) : undefined,
    unconfirmed: failing.some(({ unconfirmed }) => unconfirmed) || undefined,
  };
}

export interface Failure {
  /** The first bad observation. */
  since: number;
  /** The latest bad status. */
  status: Status;
  badMs: number;
  /** The `failedAt` of its first sample, until a later bad observation has confirmed the failure. */
  awaitingAfter?: number;
  published: boolean;
  /** The unbroken good time since the last bad observation. */
  recovery?: { since: number; goodMs: number };
}

export interface DampingState extends Omit<StatusSample, "evidence"> {
  at: number;
  shown: Status;
  failure?: Failure;
  /** The first good observation of the recovery that ended the last failure. */
  recoveredAt?: number;
}

/**
 * A failure is published once it has been observed twice, and its bad time adds up to `fail` without an unbroken
 * `recover` of good. Time alone is not enough, because it also passes while Fleetlamp is too busy to look again.
 */
export function damp(
  previous: DampingState | undefined,
  { observed, freshUntil, evidence: { failedAt, unconfirmed } = {} }: StatusSample,
  now: number,
  damping: Damping,
): DampingState {
  const base = { observed, freshUntil, at: now, recoveredAt: previous?.recoveredAt };
  const before = previous?.failure && withTimePassed(previous, previous.failure, now);
  if (observed === "unknown") return { ...base, shown: "unknown", failure: before };

  if (isFailing(observed)) {
    const { since = now, badMs = 0 } = before ?? {};
    const isDamped = damping.fail > 0;
    // One failed check does not make an earlier failure worse either.
    const isHeld = isDamped && unconfirmed && before && worse(before.status, observed) !== before.status;
    const status = isHeld ? before.status : observed;
    const first = before ? before.awaitingAfter : failedAt;
    const isSameObservation = first !== undefined && failedAt !== undefined && failedAt <= first;
    const awaitingAfter = isDamped && isSameObservation ? first : undefined;
    const published = before?.published || (badMs >= damping.fail && awaitingAfter === undefined);
    // While a failure is held back, the component is shown as up only if it was known to be up just before.
    const wasUp = previous?.shown === "operational" && now <= previous.freshUntil;
    const shown = published ? status : wasUp ? "operational" : "unknown";
    return { ...base, observed: status, shown, failure: { since, status, badMs, awaitingAfter, published } };
  }

  if (!before) return { ...base, shown: observed };
  const recovery = before.recovery ?? { since: now, goodMs: 0 };
  if (recovery.goodMs >= damping.recover) return { ...base, shown: observed, recoveredAt: recovery.since };
  return { ...base, shown: before.published ? before.status : observed, failure: { ...before, recovery } };
}

/** Time counts for the last observation until it goes stale. Unknown time counts for neither clock. */
function withTimePassed({ observed, at, freshUntil }: DampingState, failure: Failure, now: number): Failure {
  const passed = Math.max(0, Math.min(now, freshUntil) - at);
  if (isFailing(observed)) return { ...failure, badMs: failure.badMs + passed };
  if (observed === "unknown" || !failure.recovery) return failure;
  return { ...failure, recovery: { ...failure.recovery, goodMs: failure.recovery.goodMs + passed } };
}
