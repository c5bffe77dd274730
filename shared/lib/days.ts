import { DAY, type Interval, iso } from "./time.ts";
import { fromWallClock, toWallClock } from "./wall-clock.ts";

/** A calendar day in some zone, from one midnight to the next. */
export type Day = Interval & { date: string };

/** Oldest first. The last is the whole of today, so it ends after `now`. */
export function lastDays(now: number, count: number, timeZone: string): Day[] {
  const today = Math.floor(toWallClock(now, timeZone) / DAY) * DAY;
  return daysFrom(today - (count - 1) * DAY, count, timeZone);
}

/** Like 2026-12-31. */
export const dateOf = (time: number, timeZone: string): string => iso(toWallClock(time, timeZone)).slice(0, 10);

export const monthOf = (time: number, timeZone: string): string => iso(toWallClock(time, timeZone)).slice(0, 7);

/** A calendar month in some zone. `month` is like 2026-12. */
export type Month = Interval & { month: string };

export function calendarMonth(month: string, timeZone: string): Month {
  const { first, next } = wallClockBounds(month);
  return { month, start: fromWallClock(first, timeZone), end: fromWallClock(next, timeZone) };
}

/** The months from that of `start` to that of `end`, oldest first. */
export function monthsBetween(start: number, end: number, timeZone: string): Month[] {
  const months: Month[] = [];
  for (let time = start; time <= end; time = months.at(-1)?.end ?? Number.POSITIVE_INFINITY)
    months.push(calendarMonth(monthOf(time, timeZone), timeZone));
  return months;
}

export function daysOfMonth(month: string, timeZone: string): Day[] {
  const { first, next } = wallClockBounds(month);
  return daysFrom(first, (next - first) / DAY, timeZone);
}

function wallClockBounds(month: string) {
  const first = Date.parse(`${month}-01T00:00Z`);
  if (Number.isNaN(first)) throw new RangeError(`"${month}" is not a month. Write it like 2026-12.`);
  return { first, next: new Date(first).setUTCMonth(new Date(first).getUTCMonth() + 1) };
}

function daysFrom(first: number, count: number, timeZone: string): Day[] {
  return Array.from({ length: count }, (_, index) => {
    const midnight = first + index * DAY;
    return {
      date: iso(midnight).slice(0, 10),
      start: fromWallClock(midnight, timeZone),
      end: fromWallClock(midnight + DAY, timeZone),
    };
  });
}
