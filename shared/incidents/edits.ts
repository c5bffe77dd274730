import { unique } from "../lib/collections.ts";
import { DomainError, invalidRequest, notFound } from "../lib/errors.ts";
import { DAY, iso, MINUTE } from "../lib/time.ts";
import { type AutomaticText, automaticText, type Subject } from "./automatic-text.ts";
import { endPeriods, isOpen, revised, type StoredIncident, type StoredUpdate, withScope } from "./incidents.ts";
import type { IncidentInput, IncidentPatch, UpdateInput } from "./model.ts";
import { addNote, addUpdate, correctTimes, endsIncident, withTimeline } from "./timeline.ts";

// What people do to an incident. What monitoring does is in automatic.ts.

type Authored<Input> = Omit<Input, "notify"> & { author?: string };

/** A caller's clock may run a little ahead of ours. */
const CLOCK_SKEW = MINUTE;

export function createIncident(input: Authored<IncidentInput>, id: string, now: number): StoredIncident {
  const { title, body, impact, components, draft, author } = input;
  const status = input.status ?? (input.resolvedAt ? "resolved" : "investigating");
  if (input.resolvedAt && !endsIncident(status))
    throw invalidRequest(`resolvedAt: an incident that is ${status} is not over.`);
  const resolvedAt = endsIncident(status) ? (pastTime("resolvedAt", input.resolvedAt, now) ?? iso(now)) : undefined;
  const startedAt = pastTime("startedAt", input.startedAt, now) ?? resolvedAt ?? iso(now);
  if (resolvedAt && resolvedAt < startedAt)
    throw invalidRequest(`It would end at ${resolvedAt}, before its start at ${startedAt}.`);

  const at = resolvedAt ?? startedAt;
  return withTimeline({
    id,
    version: 1,
    origin: "manual",
    draft,
    title,
    impact,
    components,
    earlier: [],
    startedAt,
    updatedAt: iso(now),
    updates: [{ id: `${id}-1`, status, text: body, at, origin: "manual", author, postedAt: iso(now) }],
    notes: [],
    monitored: [],
    overridden: [],
    cause: [],
    pinned: [],
  });
}

export function withUpdate(incident: StoredIncident, input: Authored<UpdateInput>, now: number): StoredIncident {
  checkVersion(incident, input.version);
  const { status, body, author } = input;
  const post = { text: body, at: pastTime("at", input.at, now), origin: "manual", author } as const;
  if (input.internal) return addNote(incident, post, now);
  if (!status) throw invalidRequest("status: an update needs one, unless it is internal.");

  const updated = revised(addUpdate(incident, { ...post, status }, now), now);
  if (!isOpen(updated)) return withPeriodsEnded(updated, now);
  // With no version, the sender may not have known that monitoring had just resolved it. So the components go on
  // following what is observed, and a healthy service is not shown as down.
  const resolve = incident.updates.find((update) => endsIncident(update.status));
  if (isOpen(incident) || input.version !== undefined || resolve?.origin !== "automatic") return updated;
  const start = updated.intervals.at(-1)?.start ?? iso(now);
  const resumed = updated.components.map((component) => ({ component, start }));
  return { ...updated, monitored: [...updated.monitored, ...resumed] };
}

/** A field that is sent with the value it already has counts as not sent. Returns `incident` itself if nothing changes. */
export function withPatch(incident: StoredIncident, patch: IncidentPatch, now: number): StoredIncident {
  checkVersion(incident, patch.version);
  const corrected = withCorrections(withNewScope(incident, patch, now), patch, now);
  const { title = corrected.title, draft = incident.draft } = patch;
  const patched: StoredIncident = {
    ...corrected,
    title,
    draft,
    pinned: draft === incident.draft ? corrected.pinned : unique([...corrected.pinned, "draft"]),
  };
  if (JSON.stringify(patched) === JSON.stringify(incident)) return incident;
  const isPublic = JSON.stringify({ ...patched, notes: incident.notes }) !== JSON.stringify(incident);
  return isPublic ? revised(patched, now) : { ...patched, version: incident.version + 1 };
}

/** Takes back what monitoring said of one component. If that was the only one, the incident ends as a false alarm. */
export function withdrawComponent(incident: StoredIncident, id: string, author: string, now: number): StoredIncident {
  const post = { text: automaticText("withdrawn", "none", [{ id }]), origin: "manual", author } as const;
  const others = incident.components.filter((component) => component !== id);
  if (others.length > 0) {
    const narrowed = {
      ...withNewScope(incident, { components: others, retroactive: true }, now),
      pinned: incident.pinned,
    };
    return revised(addUpdate(narrowed, { ...post, status: incident.status }, now), now);
  }
  const harmless: StoredIncident = {
    ...withNewScope(incident, { impact: "none", retroactive: true }, now),
    title: typeof incident.title === "string" ? incident.title : automaticText("withdrawn_title", "none", [{ id }]),
  };
  const status = isOpen(incident) ? "resolved" : incident.status;
  return withPeriodsEnded(revised(addUpdate(harmless, { ...post, status }, now), now), now);
}

/** Whether monitoring reported this component's failure, which began at `since`, in this incident. */
export const reportsFailure = ({ monitored, updates }: StoredIncident, id: string, since: number): boolean =>
  monitored.some(({ component, end }) => component === id && (!end || Date.parse(end) > since)) &&
  !updates.some(({ text }) => typeof text === "object" && text.code === "withdrawn" && text.subjects[0]?.id === id);

const withPeriodsEnded = (incident: StoredIncident, now: number): StoredIncident => ({
  ...incident,
  monitored: endPeriods(incident.monitored, iso(now)),
  overridden: endPeriods(incident.overridden, iso(now)),
});

function checkVersion({ version, status }: StoredIncident, seen: number | undefined): void {
  if (seen === undefined || seen === version) return;
  const message = `This incident has changed since you read it, and is now ${status}. Nothing was saved.`;
  throw new DomainError("edited_meanwhile", `${message} Read it again, and send version ${version}.`);
}

/**
 * While an incident is open and public, a new impact or list of components is news, and applies from now on.
 * Otherwise it is a correction, and applies from the start.
 */
function withNewScope(incident: StoredIncident, patch: IncidentPatch, now: number): StoredIncident {
  const { impact = incident.impact, components: wanted = incident.components } = patch;
  const added = wanted.filter((id) => !incident.components.includes(id));
  const removed = incident.components.filter((id) => !wanted.includes(id));
  const changed = { impact: impact !== incident.impact, components: added.length + removed.length > 0 };
  if (!changed.impact && !changed.components && !patch.retroactive) return incident;

  const components = changed.components ? wanted : incident.components;
  const pinned = unique([...incident.pinned, ...(["impact", "components"] as const).filter((field) => changed[field])]);
  const title =
    typeof incident.title === "string" || !(changed.impact || changed.components)
      ? incident.title
      : automaticText(incident.title.code, impact, subjectsAmong(incident.title, components, added));
  if (isOpen(incident) && !incident.draft && !patch.retroactive) {
    const monitored = endPeriods(incident.monitored, iso(now), (id) => removed.includes(id));
    return { ...withScope(incident, { impact, components }, now), title, pinned, monitored };
  }

  // `retroactive` also backdates a change that was made earlier, so it applies each field that is sent.
  const sets = (field: keyof typeof changed) => changed[field] || (patch.retroactive && patch[field] !== undefined);
  const isKept = (id: string) =>
    patch.retroactive && sets("components") ? wanted.includes(id) : !removed.includes(id);
  const earlier = incident.earlier.map((scope) => ({
    ...scope,
    impact: sets("impact") ? impact : scope.impact,
    components: unique([...scope.components.filter(isKept), ...added]),
  }));
  const monitored = incident.monitored.filter(({ component }) => isKept(component));
  return { ...incident, impact, components, title, pinned, earlier, monitored };
}

/** What an automatic title names after a person has changed the components. */
function subjectsAmong({ subjects }: AutomaticText, components: string[], added: string[]): Subject[] {
  const named = [...subjects.filter(({ id }) => components.includes(id)), ...added.map((id) => ({ id }))];
  return named.length > 0 ? named : components.map((id) => ({ id }));
}

function withCorrections(incident: StoredIncident, patch: IncidentPatch, now: number): StoredIncident {
  const newTime = (field: string, text: string | undefined, old: string | undefined) =>
    text && iso(Date.parse(text)) !== old ? pastTime(field, text, now) : undefined;
  const corrections = new Map(
    patch.updates?.map(({ id, body, at }) => {
      const update = [...incident.updates, ...incident.notes].find((each) => each.id === id);
      if (!update) throw notFound(`This incident has no update "${id}".`);
      return [id, { body, at: newTime("at", at, update.at) }];
    }),
  );
  const reword = (update: StoredUpdate) => ({ ...update, text: corrections.get(update.id)?.body ?? update.text });
  const reworded = {
    ...incident,
    updates: incident.updates.map(reword),
    notes: incident.notes.map((note) => ({ ...reword(note), at: corrections.get(note.id)?.at ?? note.at })),
  };

  const startedAt = newTime("startedAt", patch.startedAt, incident.startedAt);
  const resolvedAt = newTime("resolvedAt", patch.resolvedAt, incident.resolvedAt);
  const updates = new Map<string, string>();
  for (const { id } of incident.updates) {
    const at = corrections.get(id)?.at;
    if (at) updates.set(id, at);
  }
  return startedAt || resolvedAt || updates.size > 0
    ? correctTimes(reworded, { startedAt, resolvedAt, updates })
    : reworded;
}

/** Refuses an edit that sets a time from before what is kept. A time that the incident already had may stay. */
export function checkRetention(
  edited: StoredIncident,
  before: StoredIncident | undefined,
  now: number,
  retention: number,
): void {
  const timesOf = ({ startedAt, updates, notes }: StoredIncident) => [
    startedAt,
    ...[...updates, ...notes].map(({ at }) => at),
  ];
  const known = new Set(before && timesOf(before));
  const tooOld = timesOf(edited).find((time) => !known.has(time) && Date.parse(time) < now - retention);
  if (!tooOld) return;
  const days = Math.floor(retention / DAY);
  throw invalidRequest(
    `${tooOld} is more than ${days} days ago, which is all that is kept. Raise retention to keep more.`,
  );
}

function pastTime(field: string, text: string | undefined, now: number): string | undefined {
  if (text === undefined) return undefined;
  const time = Date.parse(text);
  if (time > now + CLOCK_SKEW)
    throw invalidRequest(`${field}: ${text} is in the future. Announce planned work as maintenance.`);
  return iso(Math.min(time, now));
}
