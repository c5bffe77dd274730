import * as z from "zod";
import { badRequest, describeIssues } from "../api/errors.ts";
import { sortBy } from "../collections.ts";
import { durationBetween, TimeZone } from "../config/values.ts";
import { DAY, type Interval, iso, RETENTION, SECOND } from "../time.ts";
import type { Maintenance } from "./model.ts";
import { type MaintenanceInput, MaintenanceWindow } from "./operator-model.ts";
import { isValidStart, nextOccurrence, occurrences, type Schedule } from "./schedule.ts";

export const StoredWindow = MaintenanceWindow.omit({ next: true });
export type StoredWindow = z.infer<typeof StoredWindow>;

/** How far each way a repeating window is spelled out. */
const REPEATS_SHOWN = 31 * DAY;

const Timing = z.object({
  start: z.string().refine(isValidStart, "is not a time. Write it like 2027-01-09T02:00."),
  duration: durationBetween("1s", "366d"),
  timeZone: TimeZone,
});

/** Refuses a window whose time cannot be worked out. */
export function scheduleOf(window: Pick<MaintenanceInput, "start" | "duration" | "timeZone" | "repeat">): Schedule {
  const timing = Timing.safeParse(window);
  if (!timing.success) throw badRequest(describeIssues(timing.error));
  return { ...timing.data, repeat: window.repeat };
}

export function formatDuration(milliseconds: number): string {
  const seconds = milliseconds / SECOND;
  const parts = { h: Math.floor(seconds / 3600), m: Math.floor(seconds / 60) % 60, s: seconds % 60 };
  return Object.entries(parts)
    .flatMap(([unit, amount]) => (amount > 0 ? `${amount}${unit}` : []))
    .join("");
}

export function withNext(window: StoredWindow, now: number): MaintenanceWindow {
  const next = nextOccurrence(scheduleOf(window), now);
  return { ...window, next: next && { start: iso(next.start), end: iso(next.end) } };
}

export type Occurrence = Omit<Maintenance, "status"> & { window: string };

/** Every occurrence worth showing, by start. */
export function occurrencesOf(windows: readonly StoredWindow[], now: number): Occurrence[] {
  const all = windows.flatMap((window) => {
    const { id, title, body, components, updatedAt, repeat } = window;
    return shownOf(window, now).map(({ start, end }) => ({
      id: repeat ? `${id}-${iso(start).replace(/\D/g, "").slice(0, 12)}` : id,
      window: id,
      title,
      body,
      components,
      start: iso(start),
      end: iso(end),
      updatedAt,
    }));
  });
  return sortBy(
    all,
    ({ start }) => start,
    ({ id }) => id,
  );
}

function shownOf(window: StoredWindow, now: number): Interval[] {
  const schedule = scheduleOf(window);
  if (!window.repeat) return occurrences(schedule, { start: now - RETENTION, end: Number.MAX_SAFE_INTEGER });
  // What it would have been before it was set up never took place.
  const start = Math.min(now, Math.max(now - REPEATS_SHOWN, Date.parse(window.updatedAt)));
  return occurrences(schedule, {
    start,
    end: Math.max(now, nextOccurrence(schedule, now)?.start ?? now) + REPEATS_SHOWN,
  });
}

export function maintenanceAt({ window, ...occurrence }: Occurrence, now: number): Maintenance {
  const hasBegun = Date.parse(occurrence.start) <= now;
  return {
    ...occurrence,
    status: Date.parse(occurrence.end) <= now ? "completed" : hasBegun ? "in_progress" : "scheduled",
  };
}

export const isRunning = (occurrence: Occurrence, now: number): boolean =>
  Date.parse(occurrence.start) <= now && now < Date.parse(occurrence.end);
