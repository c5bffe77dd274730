import { unique } from "../lib/collections.ts";
import { dateOf } from "../lib/days.ts";
import { DomainError, invalidRequest, notFound } from "../lib/errors.ts";
import { DAY, iso } from "../lib/time.ts";
import { comingSkips, type StoredWindow, scheduleOf, timeOn } from "./maintenance.ts";
import type { MaintenancePatch, MaintenanceUpdateInput, MaintenanceWindow } from "./maintenance-model.ts";
import { maintenanceAt, type Occurrence } from "./occurrences.ts";

// In this file, `own` is one window's occurrences, by start.

const MOST_UPDATES = 40;
const MOST_UPCOMING = 10;
const FURTHEST_SKIP = 366 * DAY;

/** The occurrence that is running, or else the next to come. */
export const nextOf = (own: readonly Occurrence[], now: number): Occurrence | undefined =>
  own.find(({ end }) => Date.parse(end) > now);

export const comingOf = (own: readonly Occurrence[], now: number): Occurrence[] =>
  own.filter(({ start }) => Date.parse(start) > now);

/** A window as the API gives it. */
export function describeWindow(window: StoredWindow, own: readonly Occurrence[], now: number): MaintenanceWindow {
  const times = (occurrence?: Occurrence) => occurrence && { start: occurrence.start, end: occurrence.end };
  const skipped = comingSkips(window, now);
  const upcoming = comingOf(own, now)
    .slice(0, MOST_UPCOMING)
    .map(({ start, end }) => ({ date: dateOf(Date.parse(start), window.timeZone), start, end }));
  return {
    ...window,
    skipped: skipped.length > 0 ? skipped : undefined,
    next: times(nextOf(own, now)),
    last: times(own.findLast(({ end }) => Date.parse(end) <= now)),
    upcoming: window.repeat && upcoming,
  };
}

export function checkWindowVersion({ version }: StoredWindow, seen: number | undefined): void {
  if (seen === undefined || seen === version) return;
  const message = "This window has changed since you read it. Nothing was saved.";
  throw new DomainError("edited_meanwhile", `${message} Read it again, and send version ${version}.`);
}

/** Returns the same window if the patch changes nothing. */
export function patchWindow(window: StoredWindow, patch: Omit<MaintenancePatch, "notify" | "version">, now: number) {
  const repeat = patch.repeat === null ? undefined : (patch.repeat ?? window.repeat);
  const body = patch.body === null ? undefined : (patch.body ?? window.body);
  const patched: StoredWindow = { ...window, ...patch, repeat, body };
  scheduleOf(patched);
  if (JSON.stringify(patched) === JSON.stringify(window)) return window;
  return { ...patched, version: window.version + 1, updatedAt: iso(now) };
}

/** An update belongs to the running or next occurrence. The clock decides when one starts, but a person may end it. */
export function postProgress(
  window: StoredWindow,
  own: readonly Occurrence[],
  { status, body }: Pick<MaintenanceUpdateInput, "status" | "body">,
  now: number,
): StoredWindow {
  const occurrence = nextOf(own, now) ?? own.at(-1);
  const present = occurrence && maintenanceAt(occurrence, now).status;
  if (!occurrence || !(status === present || (status === "completed" && present === "in_progress"))) {
    const detail = present === "in_progress" ? "It started" : present === "scheduled" ? "It starts" : "It ended";
    const when = occurrence ? ` ${detail} at ${present === "completed" ? occurrence.end : occurrence.start}.` : "";
    throw invalidRequest(`status: this window is ${present?.replace("_", " ") ?? "long over"}.${when}`);
  }
  const updates = [{ occurrence: occurrence.id, status, body, at: iso(now) }, ...(window.updates ?? [])];
  // A repeating window lives for ever, so its oldest updates must go. Each finished occurrence keeps its own text.
  return { ...window, version: window.version + 1, updates: updates.slice(0, MOST_UPDATES) };
}

/** A skip is kept as a date, so that it still holds after the window's time of day is edited. */
export function skipDate(window: StoredWindow, date: string, now: number, retention: number): StoredWindow {
  if (!window.repeat) throw invalidRequest("This window does not repeat. Move it or cancel it instead.");
  const time = timeOn(date, window);
  if (!time) throw invalidRequest(`date: no occurrence starts on ${date} in ${window.timeZone}.`);
  if (time.start <= now) throw invalidRequest("date: that occurrence has already started, so it cannot be skipped.");
  if (time.start > now + FURTHEST_SKIP) throw invalidRequest("date: it is more than a year away.");
  if (window.skipped?.includes(date)) return window;

  // A past skip is kept as long as history is, or a later step would store that occurrence as having taken place.
  const kept = (window.skipped ?? []).filter(
    (each) => Date.parse(each) > now - retention - scheduleOf(window).duration,
  );
  return { ...window, version: window.version + 1, skipped: unique([...kept, date]).sort() };
}

export function restoreDate(window: StoredWindow, date: string, now: number): StoredWindow {
  if (!comingSkips(window, now).includes(date)) throw notFound(`No coming occurrence is skipped on ${date}.`);
  return { ...window, version: window.version + 1, skipped: window.skipped?.filter((each) => each !== date) };
}
