import * as z from "zod";
import { DAY, HOUR, MINUTE, SECOND } from "./durations.ts";

export { DAY, HOUR, MINUTE, SECOND };

/** How long deployments and capacity history are kept. The page's own history follows `retention` in the config. */
export const RETENTION = 400 * DAY;

/** In milliseconds since the epoch. It includes `start` and excludes `end`. */
export interface Interval {
  start: number;
  end: number;
}

export const duration = ({ start, end }: Interval): number => Math.max(0, end - start);

export const clip = <T extends Interval>(span: T, window: Interval): T => ({
  ...span,
  start: Math.max(span.start, window.start),
  end: Math.min(span.end, window.end),
});

export function iso(time: number): string;
export function iso(time: number | undefined | null): string | undefined;
export function iso(time: number | undefined | null): string | undefined {
  return time === undefined || time === null ? undefined : new Date(time).toISOString();
}

export function parseTime(text: string | undefined | null): number | undefined {
  const time = text ? Date.parse(text) : Number.NaN;
  return Number.isNaN(time) ? undefined : time;
}
export const Time = z.iso.datetime({ offset: true });
export interface Clock {
  now: number;
  staleAfter: number;
}
export const isStale = (asOf: number | undefined, { now, staleAfter }: Clock): boolean =>
  asOf === undefined || now - asOf > staleAfter;
