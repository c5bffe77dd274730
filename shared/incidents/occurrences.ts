import * as z from "zod";
import { groupBy, isDefined, sortBy } from "../lib/collections.ts";
import { type Interval, iso } from "../lib/time.ts";
import { comingTimes, plannedTimes, type StoredWindow } from "./maintenance.ts";
import { Maintenance } from "./maintenance-model.ts";

export const Occurrence = Maintenance.omit({ status: true }).extend({ window: z.string() });
export type Occurrence = z.infer<typeof Occurrence>;

/** An occurrence is stored when it starts, so that it stays on record whatever later happens to its window. */
export const StoredOccurrence = Occurrence.extend({
  /** As of the last step. A change of status is what gets announced. */
  status: z.enum(["in_progress", "completed"]),
  origin: z.enum(["config", "api"]),
  repeats: z.boolean(),
  announce: z.boolean(),
  endedEarly: z.boolean(),
});
export type StoredOccurrence = z.infer<typeof StoredOccurrence>;

export interface Occurrences {
  /** Past, running and coming, by start. */
  all: Occurrence[];
  /** Those to store, because they have started, ended or been edited. */
  changed: StoredOccurrence[];
}

export const isRunning = ({ start, end }: Occurrence, now: number): boolean =>
  Date.parse(start) <= now && now < Date.parse(end);

export function maintenanceAt(occurrence: Occurrence, now: number): Maintenance {
  const { id, title, body, components, start, end, updatedAt } = occurrence;
  const status = Date.parse(end) <= now ? "completed" : Date.parse(start) <= now ? "in_progress" : "scheduled";
  return { id, title, body, status, components, start, end, updatedAt };
}

export const byStart = <T extends Occurrence>(occurrences: Iterable<T>): T[] =>
  sortBy(
    occurrences,
    ({ start }) => start,
    ({ id }) => id,
  );

/** A repeating window cannot change its finished occurrences before the latest. Those are settled, and no step needs them. */
export function splitSettled(windows: readonly StoredWindow[], stored: Iterable<StoredOccurrence>) {
  const repeating = new Set(windows.flatMap(({ id, repeat }) => (repeat ? [id] : [])));
  const sorted = byStart(stored);
  const latest = new Map(sorted.map((occurrence) => [occurrence.window, occurrence]));
  const isSettled = (each: StoredOccurrence) =>
    each.status === "completed" && repeating.has(each.window) && latest.get(each.window) !== each;
  return {
    settled: sorted.filter(isSettled),
    current: new Map(sorted.flatMap((each) => (isSettled(each) ? [] : [[each.id, each] as const]))),
  };
}

/** Joins the stored occurrences with what the windows plan. `stored` must hold each window's latest and running ones. */
export function occurrencesOf(
  windows: readonly StoredWindow[],
  stored: ReadonlyMap<string, StoredOccurrence>,
  now: number,
  retention: number,
): Occurrences {
  const byWindow = groupBy(stored.values(), ({ window }) => window);
  const ids = new Set(windows.map(({ id }) => id));
  const orphans = [...stored.values()].filter(({ origin, window }) => origin === "config" && !ids.has(window));

  const begun = new Map<string, StoredOccurrence>();
  const coming: Occurrence[] = [];
  for (const window of windows) {
    const own = sortBy(byWindow.get(window.id) ?? [], ({ start }) => start);
    const candidates = window.origin === "config" ? orphans.filter(({ id }) => !begun.has(id)) : [];
    for (const occurrence of begunOf(window, own, candidates, now, retention)) begun.set(occurrence.id, occurrence);
    coming.push(...comingTimes(window, now).map((time) => occurrenceAt(window, time, newId(window, time, own))));
  }
  for (const occurrence of stored.values()) {
    if (occurrence.status === "in_progress" && !begun.has(occurrence.id))
      begun.set(occurrence.id, finished(occurrence, now));
  }

  const all = [...new Map([...stored, ...begun]).values(), ...coming];
  return {
    all: byStart(all),
    changed: [...begun.values()].filter((each) => JSON.stringify(each) !== JSON.stringify(stored.get(each.id))),
  };
}

/** If it had time left, its window has been moved or removed, and it ends now. */
const finished = (occurrence: StoredOccurrence, now: number): StoredOccurrence => ({
  ...occurrence,
  ...(Date.parse(occurrence.end) > now && { end: iso(now), updatedAt: iso(now) }),
  status: "completed",
});

/** The occurrences that have started and that the window still decides, as it would have them. */
function begunOf(
  window: StoredWindow,
  own: StoredOccurrence[],
  orphans: StoredOccurrence[],
  now: number,
  retention: number,
) {
  // A repeating window says nothing about the time before its last edit, or about the time that is already on record.
  const settled = [window.updatedAt, own.at(-1)?.end].filter(isDefined).map(Date.parse);
  const from = Math.max(now - retention, window.repeat ? Math.min(now, Math.max(...settled)) : 0);
  const times = plannedTimes(window, { start: from, end: now + 1 });
  const starts = new Set(times.map(({ start }) => iso(start)));

  return times.flatMap((time): StoredOccurrence[] => {
    const before =
      own.find(({ start }) => start === iso(time.start)) ??
      // Editing a config window's title or start gives it a new id, but the work under way is the same.
      orphans.find(
        ({ start, components }) => start === iso(time.start) && components.some((id) => window.components.includes(id)),
      ) ??
      own.findLast((each) => !starts.has(each.start) && isMovedTo(time, each, window));
    const isPartOfSeries = window.repeat !== undefined || before?.repeats === true;
    if (before && isPartOfSeries && (before.endedEarly || time.end <= now)) return [];

    const start = before && isPartOfSeries ? Date.parse(before.start) : time.start;
    const end = before?.endedEarly ? Math.max(start, Math.min(time.end, Date.parse(before.end))) : time.end;
    const occurrence = occurrenceAt(window, { start, end }, before?.id ?? newId(window, time, own));
    return [
      {
        ...occurrence,
        status: isRunning(occurrence, now) ? "in_progress" : "completed",
        origin: window.origin,
        repeats: isPartOfSeries,
        announce: window.announce !== false,
        endedEarly: Date.parse(occurrence.end) < time.end,
      },
    ];
  });
}

/**
 * Whether an edit has moved a stored occurrence to this time, as opposed to planning another one. Giving a single
 * window a time that is already over corrects its record.
 */
function isMovedTo(time: Interval, stored: StoredOccurrence, window: StoredWindow): boolean {
  const startsBeforeItsEnd = time.start < Date.parse(stored.end);
  if (window.repeat) return startsBeforeItsEnd && Date.parse(stored.start) < time.end;
  return startsBeforeItsEnd || (!stored.repeats && time.end <= Date.parse(window.updatedAt));
}

/** A single window's occurrence has the window's own id, unless the window has taken place before. */
const newId = (window: StoredWindow, { start }: Interval, own: readonly Occurrence[]) =>
  window.repeat || own.length > 0 ? `${window.id}-${iso(start).replace(/\D/g, "").slice(0, 12)}` : window.id;

function occurrenceAt(window: StoredWindow, time: Interval, id: string): Occurrence {
  const { title, components, updatedAt } = window;
  const start = iso(time.start);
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
    end: iso(Math.min(time.end, ...completions.map(({ at }) => Date.parse(at)))),
    updatedAt: updates[0] && updates[0].at > updatedAt ? updates[0].at : updatedAt,
  };
}
