import { sortBy, sumBy } from "../lib/collections.ts";
import { invalidRequest } from "../lib/errors.ts";
import { duration, type Interval, iso, parseTime } from "../lib/time.ts";
import type { StoredIncident, StoredUpdate } from "./incidents.ts";
import type { Incident, IncidentStatus, Period } from "./model.ts";

// Stored times all come from `iso`, so comparing them as text compares them as times.

export const endsIncident = (status: IncidentStatus): boolean => status === "resolved" || status === "postmortem";

const earliest = (a: string, b: string): string => (a < b ? a : b);
export const latest = (a: string, b: string): string => (a > b ? a : b);

export const toInterval = ({ start, end }: Period, now: number): Interval => ({
  start: Date.parse(start),
  end: parseTime(end) ?? now,
});

type Timed = Pick<Incident, "startedAt" | "resolvedAt" | "intervals">;

/** Each stretch of time for which an incident was open. There are several if it was reopened. */
export const openIntervals = ({ startedAt, resolvedAt, intervals }: Timed, now: number): Interval[] =>
  (intervals ?? [{ start: startedAt, end: resolvedAt }]).map((period) => toInterval(period, now));

/** How long an incident has been open, without the time between a resolve and a reopening. */
export const timeOpen = (incident: Timed, now: number): number => sumBy(openIntervals(incident, now), duration);

const newestFirst = (updates: readonly StoredUpdate[]) => sortBy(updates, ({ at }) => -Date.parse(at));

/** The updates that resolved or reopened the incident, oldest first. They alternate, and the first is a resolve. */
export function turningPoints<T extends Pick<StoredUpdate, "status">>(updates: readonly T[]): T[] {
  const points: T[] = [];
  for (const update of updates.toReversed()) {
    const isResolved = points.length % 2 === 1;
    if (endsIncident(update.status) !== isResolved) points.push(update);
  }
  return points;
}

/** Works out an incident's status, intervals and end from its start and its updates, so that they always agree. */
export function withTimeline(incident: Omit<StoredIncident, "status" | "intervals">): StoredIncident {
  const updates = newestFirst(incident.updates);
  const times = [incident.startedAt, ...turningPoints(updates).map(({ at, endedAt }) => endedAt ?? at)];
  const resolvedAt = times.length % 2 === 0 ? times.at(-1) : undefined;
  // Only an incident from format 1 can have an update outside its own start and end.
  const inside = times.map((time) => latest(incident.startedAt, earliest(time, resolvedAt ?? time)));
  const intervals = inside.flatMap((start, index) => (index % 2 === 0 ? { start, end: inside[index + 1] } : []));
  return { ...incident, updates, status: updates[0]?.status ?? "investigating", intervals, resolvedAt };
}

export type NewUpdate = Omit<StoredUpdate, "id" | "at" | "postedAt"> & { at?: string };

/** The newest update decides the status, so a backdated one cannot undo a later one. */
export function addUpdate(incident: StoredIncident, update: NewUpdate, now: number): StoredIncident {
  // If the clock was set back, an update posted now must still be the newest.
  const at = update.at ?? latest(iso(now), incident.updates[0]?.at ?? incident.startedAt);
  const added = { ...update, id: `${incident.id}-${incident.updates.length + 1}`, at, postedAt: iso(now) };
  const startedAt = endsIncident(update.status) ? incident.startedAt : earliest(incident.startedAt, at);
  if (at < startedAt) throw invalidRequest(`at: it would end at ${at}, before its start at ${startedAt}.`);
  return withTimeline({ ...incident, startedAt, updates: [added, ...incident.updates] });
}

export function addNote(incident: StoredIncident, note: Omit<NewUpdate, "status">, now: number): StoredIncident {
  const version = incident.version + 1;
  const { id, status } = incident;
  const added = { ...note, id: `${id}-note-${version}`, status, at: note.at ?? iso(now), postedAt: iso(now) };
  return { ...incident, version, notes: [added, ...incident.notes] };
}

export interface TimeCorrections {
  startedAt?: string;
  resolvedAt?: string;
  /** By update id. */
  updates: ReadonlyMap<string, string>;
}

/**
 * Corrects times, and keeps them consistent. The start and the first update move together, and so do the end and the
 * update that resolved the incident. Other updates that would be left outside the incident move to its nearest edge.
 */
export function correctTimes(incident: StoredIncident, corrections: TimeCorrections): StoredIncident {
  const points = turningPoints(incident.updates);
  const resolving = incident.resolvedAt ? points.at(-1) : undefined;
  const opening = incident.updates.slice(-1).find(({ status }) => !endsIncident(status));
  if (corrections.resolvedAt && !resolving)
    throw invalidRequest('resolvedAt: post an update with the status "resolved" first.');

  const times = new Map(corrections.updates);
  if (resolving && corrections.resolvedAt) times.set(resolving.id, corrections.resolvedAt);
  const openingTime = opening && times.get(opening.id);
  const movesStart = openingTime && (opening.at === incident.startedAt || openingTime < incident.startedAt);
  const start = corrections.startedAt ?? (movesStart ? openingTime : incident.startedAt);
  if (opening && !openingTime && corrections.startedAt) times.set(opening.id, start);
  const newEnd = resolving && times.get(resolving.id);
  const end = newEnd ?? incident.resolvedAt;
  if (end && end < start) throw invalidRequest(`It would end at ${end}, before its start at ${start}.`);
  if ([...times.values()].some((time) => time < start))
    throw invalidRequest(`updates: an update cannot be earlier than the incident's start at ${start}.`);

  const resolvingIndex = resolving ? incident.updates.indexOf(resolving) : -1;
  const updates = incident.updates.map((update, index) => {
    const corrected = times.get(update.id);
    if (corrected) return { ...update, at: corrected, endedAt: undefined };
    const at = latest(update.at, start);
    const isAfterEnd = index < resolvingIndex;
    return { ...update, at: newEnd ? (isAfterEnd ? latest : earliest)(at, newEnd) : at };
  });

  const corrected = withTimeline({ ...incident, startedAt: start, updates });
  const outline = (list: readonly StoredUpdate[]) => list.map(({ id, status }) => endsIncident(status) && id).join();
  if (outline(turningPoints(corrected.updates)) !== outline(points))
    throw invalidRequest(
      "updates: that time would move an update past the one that resolved or reopened the incident.",
    );
  return corrected;
}
