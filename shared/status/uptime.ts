import { sumBy } from "../lib/collections.ts";
import type { Day } from "../lib/days.ts";
import { Status, worst } from "../lib/status.ts";
import { clip, duration, type Interval } from "../lib/time.ts";
import type { Uptime, UptimeDay } from "./model.ts";

export interface StatusSpan extends Interval {
  status: Status;
  /** An incident from before the component was monitored. It colours its days, but enters no figure. */
  beforeMonitoring?: true;
}

const OUTAGE_WEIGHT: Partial<Record<Status, number>> = { partial_outage: 0.3, major_outage: 1 };

/** To a millionth, and down, so that a second's outage never reads as 100%. The epsilon is for float error alone. */
const roundDown = (fraction: number) => Math.floor(fraction * 1e6 + 1e-7) / 1e6;

/** Sorted spans that do not overlap. Where the given ones do, the worst status holds, and time is counted once. */
export function flatten(spans: readonly StatusSpan[]): StatusSpan[] {
  const edges = spans
    .filter((span) => span.status !== "unknown" && duration(span) > 0)
    .flatMap(({ start, end, status }) => [
      { at: start, status, step: 1 },
      { at: end, status, step: -1 },
    ])
    .sort((a, b) => a.at - b.at);

  const depth = new Map<Status, number>();
  const flat: StatusSpan[] = [];
  let start = 0;
  for (const edge of edges) {
    const status = Status.options.findLast((each) => depth.get(each));
    const last = flat.at(-1);
    if (status && last?.status === status && last.end === start) last.end = edge.at;
    else if (status && edge.at > start) flat.push({ status, start, end: edge.at });
    depth.set(edge.status, (depth.get(edge.status) ?? 0) + edge.step);
    start = edge.at;
  }
  return flat;
}

/** Searches by halves, because it is asked for each day of each component. */
function within(flat: readonly StatusSpan[], window: Interval): StatusSpan[] {
  let first = 0;
  for (let last = flat.length; first < last; ) {
    const middle = (first + last) >> 1;
    if ((flat[middle]?.end ?? 0) > window.start) last = middle;
    else first = middle + 1;
  }
  const found: StatusSpan[] = [];
  for (let span = flat[first]; span && span.start < window.end; span = flat[++first])
    found.push(span.start >= window.start && span.end <= window.end ? span : clip(span, window));
  return found;
}

/** How much of a window was observed, and how much of that was maintenance or weighted downtime. */
export function timeTotals(flat: readonly StatusSpan[], window: Interval) {
  const observed = within(flat, window).filter(({ beforeMonitoring }) => !beforeMonitoring);
  return {
    observedMs: sumBy(observed, duration),
    maintenanceMs: sumBy(observed, (span) => (span.status === "under_maintenance" ? duration(span) : 0)),
    lostMs: sumBy(observed, (span) => duration(span) * (OUTAGE_WEIGHT[span.status] ?? 0)),
  };
}

/** Unobserved and maintenance time count neither for nor against a component. */
export function uptime(flat: readonly StatusSpan[], window: Interval): Uptime {
  const { observedMs, maintenanceMs, lostMs } = timeTotals(flat, window);
  const coverage = duration(window) > 0 ? roundDown(observedMs / duration(window)) : 0;
  const countedMs = observedMs - maintenanceMs;
  return countedMs === 0 ? { coverage } : { uptime: roundDown(1 - lostMs / countedMs), coverage };
}

const wholeOf = (days: readonly Day[], now: number): Interval => ({
  start: days[0]?.start ?? now,
  end: Math.min(now, days.at(-1)?.end ?? now),
});

/** The whole of these days, up to now. */
export const totalUptime = (flat: readonly StatusSpan[], days: readonly Day[], now: number): Uptime =>
  uptime(flat, wholeOf(days, now));

/** The whole of these days and each of them, up to now. */
export function uptimeByDay(
  flat: readonly StatusSpan[],
  days: readonly Day[],
  now: number,
): Uptime & { days: UptimeDay[] } {
  const whole = wholeOf(days, now);
  const spans = within(flat, whole);
  return {
    ...uptime(spans, whole),
    days: days.map(({ date, start, end }) => {
      const window = { start, end: Math.min(end, now) };
      const ofDay = within(spans, window);
      return { date, status: worst(ofDay.map(({ status }) => status)), ...uptime(ofDay, window) };
    }),
  };
}
