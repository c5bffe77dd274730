import { Temporal } from "temporal-polyfill";
import { iso } from "./time.ts";

// A wall-clock time is what a zone's clocks show, counted in milliseconds as if it were UTC.
// Every day on it is 24 hours long, so calendar arithmetic is plain addition.

export function toWallClock(time: number, timeZone: string): number {
  const { offsetNanoseconds } = Temporal.Instant.fromEpochMilliseconds(Math.floor(time)).toZonedDateTimeISO(timeZone);
  return time + offsetNanoseconds / 1e6;
}

// A cache: every refresh converts the same midnights and windows, and a time zone look-up is slow.
const instants = new Map<string, number>();
const MOST_REMEMBERED = 10_000;

/** At a clock change, a skipped time moves forward by the change, and a time that occurs twice means the first. */
export function fromWallClock(wallClock: number, timeZone: string): number {
  const key = `${wallClock} ${timeZone}`;
  const known = instants.get(key);
  if (known !== undefined) return known;

  const plain = Temporal.Instant.fromEpochMilliseconds(wallClock).toZonedDateTimeISO("UTC").toPlainDateTime();
  const time = plain.toZonedDateTime(timeZone).epochMilliseconds;
  if (instants.size >= MOST_REMEMBERED) instants.clear();
  instants.set(key, time);
  return time;
}

/** Like 2027-01-09 02:00 Europe/Berlin, for text that cannot know its reader's zone. */
export const formatWallClock = (time: string, timeZone: string): string =>
  `${iso(toWallClock(Date.parse(time), timeZone))
    .slice(0, 16)
    .replace("T", " ")} ${timeZone}`;
