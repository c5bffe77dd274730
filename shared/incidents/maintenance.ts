import * as z from "zod";
import { durationBetween, TimeZone } from "../config/values.ts";
import { isDefined, sortBy } from "../lib/collections.ts";
import { describeIssues, invalidRequest } from "../lib/errors.ts";
import { isValidStart, nextOccurrence, occurrences, type Schedule } from "../lib/schedule.ts";
import { DAY, type Interval, iso, RETENTION, SECOND } from "../lib/time.ts";
import type { Maintenance } from "./maintenance-model.ts";
import { type MaintenanceInput, type MaintenanceUpdateInput, MaintenanceWindow } from "./maintenance-model.ts";

export const StoredWindow = MaintenanceWindow.omit({ next: true });
export type StoredWindow = z.infer<typeof StoredWindow>;

/** How far each way a repeating window is spelled out. */
const REPEATS_SHOWN = 31 * DAY;
const MOST_UPDATES = 40;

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

export type Occurrence = Omit<Maintenance, "status"> & { window: string };

/** The occurrence that is running, or else the next to come. */
export const nextOf = (window: StoredWindow, now: number): Occurrence | undefined =>
  occurrencesOf([window], now).find(({ end }) => Date.parse(end) > now);

export function withNext(window: StoredWindow, now: number): MaintenanceWindow {
  const next = nextOf(window, now);
  return { ...window, next: next && { start: next.start, end: next.end } };
}

/** An update belongs to the running or next occurrence. The clock decides when one starts, but a person may end it. */
export function withNews(window: StoredWindow, { status, body }: Omit<MaintenanceUpdateInput, "notify">, now: number) {
  const occurrence = nextOf(window, now) ?? occurrencesOf([window], now).at(-1);
  const present = occurrence && maintenanceAt(occurrence, now).status;
  if (!occurrence || !(status === present || (status === "completed" && present === "in_progress"))) {
    throw invalidRequest(
      `status: this window is ${present ?? "long over"}. Move it with PATCH, or cancel it with DELETE.`,
    );
  }
  const updates = [{ occurrence: occurrence.id, status, body, at: iso(now) }, ...(window.updates ?? [])];
  // A repeating window lives for ever, so its oldest updates must go.
  return { ...window, updates: updates.slice(0, MOST_UPDATES) };
}

function occurrenceAt(window: StoredWindow, span: Interval): Occurrence {
  const { title, components, updatedAt, repeat } = window;
  const start = iso(span.start);
  const id = repeat ? `${window.id}-${start.replace(/\D/g, "").slice(0, 12)}` : window.id;
  const updates = window.updates?.filter(({ occurrence }) => occurrence === id) ?? [];
  const completions = updates.filter(({ status, at }) => status === "completed" && at >= start);
  const texts = [...updates.map(({ body }) => body), window.body].filter(isDefined);
  return {
    id,
    window: window.id,
    title,
    body: texts.join("\n\n") || undefined,
    components,
    start,
    end: iso(Math.min(span.end, ...completions.map(({ at }) => Date.parse(at)))),
    updatedAt: updates[0] && updates[0].at > updatedAt ? updates[0].at : updatedAt,
  };
}

/** Every occurrence worth showing, by start. */
export function occurrencesOf(windows: readonly StoredWindow[], now: number): Occurrence[] {
  const all = windows.flatMap((window) => shownOf(window, now).map((span) => occurrenceAt(window, span)));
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
