import { isFailing, type Status } from "../lib/status.ts";

export interface Damping {
  fail: number;
  recover: number;
}

export interface StatusSample {
  observed: Status;
  freshUntil: number;
}

export interface Failure {
  /** The first bad observation. */
  since: number;
  /** The latest bad status. */
  status: Status;
  badMs: number;
  published: boolean;
  /** The unbroken good time since the last bad observation. */
  recovery?: { since: number; goodMs: number };
}

export interface DampingState extends StatusSample {
  at: number;
  shown: Status;
  failure?: Failure;
  /** The first good observation of the recovery that ended the last failure. */
  recoveredAt?: number;
}

/** A failure is published once bad time adds up to `fail` without an unbroken `recover` of good. */
export function damp(
  previous: DampingState | undefined,
  { observed, freshUntil }: StatusSample,
  now: number,
  damping: Damping,
): DampingState {
  const base = { observed, freshUntil, at: now, recoveredAt: previous?.recoveredAt };
  const before = previous?.failure && withTimePassed(previous, previous.failure, now);
  if (observed === "unknown") return { ...base, shown: "unknown", failure: before };

  if (isFailing(observed)) {
    const { since = now, badMs = 0 } = before ?? {};
    const published = before?.published || badMs >= damping.fail;
    // While a failure is held back, the component is shown as up only if it was known to be up just before.
    const wasUp = previous?.shown === "operational" && now <= previous.freshUntil;
    const shown = published ? observed : wasUp ? "operational" : "unknown";
    return { ...base, shown, failure: { since, status: observed, badMs, published } };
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
