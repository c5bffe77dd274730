import * as z from "zod";
import { groupBy, sortBy, sumBy } from "../lib/collections.ts";
import { HOUR, iso, Time } from "../lib/time.ts";

export const RESPONSE_TIME_DAYS = 30;
const PUBLIC_HOURS = 24;

/** The response times of a component's passing checks of one host, over one hour. */
export type ResponseTimeRow = {
  component: string;
  target: string;
  hour: number;
  count: number;
  totalMs: number;
  maxMs: number;
};

export const TargetResponseTimes = z
  .object({
    target: z.string().describe("A URL's origin, or a host and port."),
    hours: z
      .array(z.object({ start: Time, checks: z.number(), meanMs: z.number(), maxMs: z.number() }))
      .describe("Oldest first. An hour in which no check passed is left out."),
  })
  .meta({ id: "TargetResponseTimes" });
export type TargetResponseTimes = z.infer<typeof TargetResponseTimes>;

export const PublicLatency = z
  .object({
    from: Time.describe("The start of the first hour."),
    hourlyMs: z.array(z.number().nullable()).describe("24 hourly means. Null for an hour in which no check passed."),
  })
  .describe("Response times, for a component with `showLatency`.");
export type PublicLatency = z.infer<typeof PublicLatency>;

export const startOfHour = (time: number): number => time - (time % HOUR);

/** The start of the oldest hour that the public page shows. */
export const publicLatencyStart = (now: number): number => startOfHour(now) - (PUBLIC_HOURS - 1) * HOUR;

const meanOf = (rows: readonly ResponseTimeRow[]) =>
  Math.round(sumBy(rows, ({ totalMs }) => totalMs) / sumBy(rows, ({ count }) => count));

const byHour = (rows: readonly ResponseTimeRow[]) => groupBy(rows, ({ hour }) => hour);

export function responseTimesByTarget(rows: readonly ResponseTimeRow[]): TargetResponseTimes[] {
  const ordered = sortBy(
    rows,
    ({ target }) => target,
    ({ hour }) => hour,
  );
  return [...groupBy(ordered, ({ target }) => target)].map(([target, own]) => ({
    target,
    hours: [...byHour(own)].map(([hour, parts]) => ({
      start: iso(hour),
      checks: sumBy(parts, ({ count }) => count),
      meanMs: meanOf(parts),
      maxMs: Math.max(...parts.map(({ maxMs }) => maxMs)),
    })),
  }));
}

/** All of a component's checks as one series, so that no target is named. */
export function publicLatency(rows: readonly ResponseTimeRow[], now: number): PublicLatency | undefined {
  const from = publicLatencyStart(now);
  const hours = byHour(rows);
  const hourlyMs = Array.from({ length: PUBLIC_HOURS }, (_, index) => {
    const parts = hours.get(from + index * HOUR);
    return parts ? meanOf(parts) : null;
  });
  return hourlyMs.some((ms) => ms !== null) ? { from: iso(from), hourlyMs } : undefined;
}
