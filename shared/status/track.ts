import { isFailing, type Status } from "../lib/status.ts";
import { duration } from "../lib/time.ts";
import { type Damping, type DampingState, damp, type StatusSample } from "./damping.ts";
import type { StatusSpan } from "./uptime.ts";

/** A maintenance window or an override, which stands in for what is observed. */
export interface ForcedStatus {
  by: "maintenance" | "override";
  status: Status;
  until: number;
}

/** One component's memory from one evaluation to the next. */
export interface ComponentState extends DampingState {
  mask?: ForcedStatus;
  unmaskedAt?: number;
  /** The span of history that is still growing. */
  open?: StatusSpan;
  /** Bad time that damping holds back. It enters history if the failure is published, and else never. */
  held: StatusSpan[];
  /** The present failure has had its incident, whatever a person has since done with it. */
  reported?: boolean;
}

/** Takes in one evaluation. Returns the spans of history that it completes. */
export function advanceComponent(
  previous: ComponentState | undefined,
  sample: StatusSample & { mask?: ForcedStatus },
  time: number,
  damping: Damping,
) {
  const now = Math.max(time, previous?.at ?? time);
  const { mask } = sample;
  const damper = damp(previous, sample, now, damping);
  const published = damper.failure?.published === true;

  const held = previous && damper.failure ? heldUntil(previous, now) : [];
  const grown = previous && openSpan(previous, now);
  const status = mask?.status ?? (published ? damper.observed : damper.shown);
  const continues = grown?.status === status && grown.end === now;

  const track: ComponentState = {
    ...damper,
    mask,
    unmaskedAt: previous?.mask && !mask ? Math.min(now, previous.mask.until) : previous?.unmaskedAt,
    open: continues ? grown : status === "unknown" ? undefined : { status, start: now, end: now },
    held: published ? [] : held,
    reported: published && mask?.by !== "override" && previous?.reported,
  };
  const closed = [...(grown && !continues ? [grown] : []), ...(published ? held : [])];
  return { track, closed: closed.filter((span) => duration(span) > 0) };
}

/** What was last seen holds until it goes stale, and no longer: time in which Fleetlamp itself was down is a gap. */
export const holdsUntil = ({ mask, freshUntil }: ComponentState): number => mask?.until ?? freshUntil;

export const openSpan = (track: ComponentState, now: number): StatusSpan | undefined =>
  track.open && { ...track.open, end: Math.max(track.open.end, Math.min(now, holdsUntil(track))) };

function heldUntil({ held, mask, failure, observed, at, freshUntil }: ComponentState, now: number): StatusSpan[] {
  if (mask || failure?.published || !isFailing(observed)) return held;
  const last = held.at(-1);
  const extendsLast = last?.end === at && last.status === observed;
  const span = { status: observed, start: extendsLast ? last.start : at, end: Math.min(now, freshUntil) };
  return [...(extendsLast ? held.slice(0, -1) : held), span];
}
