import * as z from "zod";
import { DAY, type Interval, iso, parseTime } from "./time.ts";
import { fromWallClock, toWallClock } from "./wall-clock.ts";

export const Repeat = z.enum(["daily", "weekly"]);

/** Each occurrence starts at the same time on the zone's clocks, and lasts `duration` milliseconds of real time. */
export interface Schedule {
  /** A local time in the zone, like 2027-01-09T02:00, or a time with an offset or Z. */
  start: string;
  duration: number;
  timeZone: string;
  repeat?: z.infer<typeof Repeat>;
}

const PERIOD = { daily: DAY, weekly: 7 * DAY };
const START = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?$/;

function parseStart(start: string): { time: number; isLocal: boolean } | undefined {
  const [, date, clock, offset] = START.exec(start.trim().toUpperCase()) ?? [];
  // Date.parse accepts 30 February, and reads it as a day in March.
  if (!date || !iso(parseTime(`${date}T${clock}Z`))?.startsWith(date)) return undefined;
  const time = parseTime(`${date}T${clock}${offset ?? "Z"}`);
  return time === undefined ? undefined : { time, isLocal: offset === undefined };
}

export const isValidStart = (start: string): boolean => parseStart(start) !== undefined;

/** The occurrences that overlap `within`, unclipped and in order. A repeating schedule needs a finite `within.end`. */
export function occurrences(schedule: Schedule, within: Interval): Interval[] {
  const found: Interval[] = [];
  for (const occurrence of endingAfter(schedule, within.start)) {
    if (occurrence.start >= within.end) break;
    found.push(occurrence);
  }
  return found;
}

/** The occurrence that is running, or else the next one. */
export function nextOccurrence(schedule: Schedule, now: number): Interval | undefined {
  const [next] = endingAfter(schedule, now);
  return next;
}

function* endingAfter({ start: text, duration, timeZone, repeat }: Schedule, time: number): Generator<Interval> {
  const parsed = parseStart(text);
  if (!parsed) throw new RangeError(`"${text}" is not a time. Write it like 2027-01-09T02:00.`);
  const first = parsed.isLocal ? fromWallClock(parsed.time, timeZone) : parsed.time;
  if (first + duration > time) yield { start: first, end: first + duration };
  if (!repeat) return;

  const wallClock = parsed.isLocal ? parsed.time : toWallClock(first, timeZone);
  // Skip ahead to `time`. Rounding down starts one period early, so a clock change cannot make it miss an occurrence.
  const skipped = Math.floor((time - duration - first) / PERIOD[repeat]);
  for (let index = Math.max(1, skipped); ; index++) {
    const start = fromWallClock(wallClock + index * PERIOD[repeat], timeZone);
    if (start + duration > time) yield { start, end: start + duration };
  }
}
