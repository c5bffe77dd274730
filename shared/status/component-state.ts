import { isFailing, type Status } from "../lib/status.ts";
import { duration } from "../lib/time.ts";
import { type Damping, type DampingState, damp, type StatusSample } from "./damping.ts";
import type { Region } from "./regions.ts";
import type { StatusSpan } from "./uptime.ts";

/** A status set by a maintenance window or an override. It is shown in place of what is observed. */
export interface ForcedStatus {
  by: "maintenance" | "override";
  status: Status;
  until: number;
}

/** What is stored about a component from one evaluation to the next. */
export interface ComponentState extends DampingState {
  /** The status that is forced now, if any. This field and the next keep the names that format 1 stored. */
  mask?: ForcedStatus;
  /** When the last forced status ended. */
  unmaskedAt?: number;
  /** The span of history that is still growing. */
  open?: StatusSpan;
  /** Failing time that damping has not published yet. It enters history only if the failure is published. */
  held: StatusSpan[];
  /** An incident was opened for the current failure. If a person resolves or deletes it, no second one opens. */
  reported?: boolean;
  /** Set with `byRegion`. */
  regions?: Region[];
}

/** Applies one evaluation to a component's state. Returns the new state, and the spans of history that ended. */
export function advanceComponent(
  previous: ComponentState | undefined,
  sample: StatusSample & { mask?: ForcedStatus },
  time: number,
  damping: Damping,
) {
  const now = Math.max(time, previous?.at ?? time);
  const { mask } = sample;
  const damped = damp(previous, sample, now, damping);
  const published = damped.failure?.published === true;

  const held = previous && damped.failure ? heldUntil(previous, now) : [];
  const grown = previous && openSpan(previous, now);
  const status = mask?.status ?? (published ? damped.observed : damped.shown);
  const continues = grown?.status === status && grown.end === now;

  const state: ComponentState = {
    ...damped,
    mask,
    unmaskedAt: previous?.mask && !mask ? Math.min(now, previous.mask.until) : previous?.unmaskedAt,
    open: continues ? grown : status === "unknown" ? undefined : { status, start: now, end: now },
    held: published ? [] : held,
    reported: published && mask?.by !== "override" && previous?.reported,
  };
  const closed = [...(grown && !continues ? [grown] : []), ...(published ? held : [])];
  return { state, closed: closed.filter((span) => duration(span) > 0) };
}

/** A status is valid until its observation goes stale, so time in which Fleetlamp was down is a gap in history. */
export const holdsUntil = ({ mask, freshUntil }: ComponentState): number => mask?.until ?? freshUntil;

export const openSpan = (state: ComponentState, now: number): StatusSpan | undefined =>
  state.open && { ...state.open, end: Math.max(state.open.end, Math.min(now, holdsUntil(state))) };

function heldUntil({ held, mask, failure, observed, at, freshUntil }: ComponentState, now: number): StatusSpan[] {
  if (mask || failure?.published || !isFailing(observed)) return held;
  const last = held.at(-1);
  const extendsLast = last?.end === at && last.status === observed;
  const span = { status: observed, start: extendsLast ? last.start : at, end: Math.min(now, freshUntil) };
  return [...(extendsLast ? held.slice(0, -1) : held), span];
}
