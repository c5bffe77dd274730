import * as z from "zod";
import { durationBetween, TimeZone } from "../config/values.ts";
import { dateOf } from "../lib/days.ts";
import { describeIssues, invalidRequest } from "../lib/errors.ts";
import { isValidStart, nextOccurrence, occurrences, type Schedule } from "../lib/schedule.ts";
import { DAY, type Interval, SECOND } from "../lib/time.ts";
import { type MaintenanceInput, MaintenanceWindow } from "./maintenance-model.ts";

/** `updatedAt` is the time of its last edit. A repeating window plans nothing before then. */
export const StoredWindow = MaintenanceWindow.omit({ next: true, last: true, upcoming: true });
export type StoredWindow = z.infer<typeof StoredWindow>;

/** Format 1 stored no occurrences. The next step stores each one since the window's last edit. */
export const windowFromFormat1 = (window: unknown): StoredWindow => ({
  ...StoredWindow.omit({ version: true }).parse(window),
  version: 1,
});

/** How far ahead a repeating window's occurrences are listed. */
const LISTED_AHEAD = 31 * DAY;

const Timing = z.object({
  start: z.string().refine(isValidStart, "is not a time. Write it like 2027-01-09T02:00."),
  duration: durationBetween("1s", "366d"),
  timeZone: TimeZone,
});

/** Refuses a window whose time cannot be worked out. */
export function scheduleOf(window: Pick<MaintenanceInput, "start" | "duration" | "timeZone" | "repeat">): Schedule {
  const timing = Timing.safeParse(window);
  if (!timing.success) throw invalidRequest(describeIssues(timing.error));
  return { ...timing.data, repeat: window.repeat };
}

export function durationSetting(milliseconds: number): string {
  const seconds = milliseconds / SECOND;
  const parts = { h: Math.floor(seconds / 3600), m: Math.floor(seconds / 60) % 60, s: seconds % 60 };
  return Object.entries(parts)
    .flatMap(([unit, amount]) => (amount > 0 ? `${amount}${unit}` : []))
    .join("");
}

/** The times of its occurrences that overlap `within`, without the skipped ones. */
export function plannedTimes(window: StoredWindow, within: Interval): Interval[] {
  const { repeat, skipped = [], timeZone } = window;
  const times = occurrences(scheduleOf(window), within);
  return repeat && skipped.length > 0 ? times.filter(({ start }) => !skipped.includes(dateOf(start, timeZone))) : times;
}

/** The times that have not started. They reach a week further for each skip, so that a next one is always among them. */
export function comingTimes(window: StoredWindow, now: number): Interval[] {
  const first = Math.max(now, nextOccurrence(scheduleOf(window), now)?.start ?? now);
  const end = first + LISTED_AHEAD + comingSkips(window, now).length * 7 * DAY;
  return plannedTimes(window, { start: now, end }).filter(({ start }) => start > now);
}

/** The occurrence that would start on this date in the window's zone, whether or not it is skipped. */
export function timeOn(date: string, window: StoredWindow): Interval | undefined {
  const midnight = Date.parse(date);
  return occurrences(scheduleOf(window), { start: midnight - DAY, end: midnight + 2 * DAY }).find(
    ({ start }) => dateOf(start, window.timeZone) === date,
  );
}

/** The skipped dates whose occurrence would still be to come. */
export function comingSkips(window: StoredWindow, now: number): string[] {
  const { repeat, skipped = [], timeZone } = window;
  if (!repeat || skipped.length === 0) return [];
  const today = dateOf(now, timeZone);
  return skipped.filter((date) => date >= today && (timeOn(date, window)?.start ?? now) > now);
}
