import * as z from "zod";
import { invalidRequest, notFound } from "../lib/errors.ts";
import type { Status } from "../lib/status.ts";
import { iso, MINUTE, RETENTION } from "../lib/time.ts";
import type { StatusSpan } from "../status/uptime.ts";
import type { Impact, Incident, IncidentStatus } from "./model.ts";
import { type IncidentInput, type IncidentPatch, OperatorIncident, type UpdateInput } from "./model.ts";

export const StoredIncident = z.object({
  ...OperatorIncident.shape,
  /** What a person has set, and automation must leave alone. */
  pinned: z.array(z.string()),
});
export type StoredIncident = z.infer<typeof StoredIncident>;

/** As on Statuspage. */
export const STATUS_BY_IMPACT: Record<Impact, Status | undefined> = {
  none: undefined,
  minor: "degraded_performance",
  major: "partial_outage",
  critical: "major_outage",
};

/** A caller's clock may run a little ahead of ours. */
const CLOCK_SKEW = MINUTE;

const isOver = (status: IncidentStatus) => status === "resolved" || status === "postmortem";

export const isOpen = ({ resolvedAt }: Incident): boolean => resolvedAt === undefined;

/** Automatic incidents follow their components. Published manual ones lead them. */
export const imposedStatus = ({ origin, draft, impact }: StoredIncident): Status | undefined =>
  origin === "manual" && !draft ? STATUS_BY_IMPACT[impact] : undefined;

export function imposedSpans(incidents: readonly StoredIncident[], component: string, now: number): StatusSpan[] {
  return incidents.flatMap((incident) => {
    const status = incident.components.includes(component) && imposedStatus(incident);
    const { startedAt, resolvedAt } = incident;
    return status ? [{ status, start: Date.parse(startedAt), end: resolvedAt ? Date.parse(resolvedAt) : now }] : [];
  });
}

export function createIncident(input: IncidentInput, id: string, now: number): StoredIncident {
  const { title, body, impact, components, draft } = input;
  const status = input.status ?? (input.resolvedAt ? "resolved" : "investigating");
  if (input.resolvedAt && !isOver(status))
    throw invalidRequest(`resolvedAt: an incident that is ${status} is not over.`);
  const resolvedAt = isOver(status) ? pastTime("resolvedAt", input.resolvedAt, now) : undefined;
  const startedAt = pastTime("startedAt", input.startedAt ?? resolvedAt, now);
  const updates = [{ id: `${id}-1`, status, body, at: resolvedAt ?? startedAt }];
  return inOrder({
    id,
    title,
    status,
    impact,
    components,
    startedAt,
    resolvedAt,
    updatedAt: iso(now),
    updates,
    draft,
    origin: "manual",
    pinned: [],
  });
}

/** The newest update decides the status, so one that is backdated changes the story and not its end. */
export function withUpdate(incident: StoredIncident, input: Omit<UpdateInput, "notify">, now: number): StoredIncident {
  const update = {
    id: `${incident.id}-${incident.updates.length + 1}`,
    status: input.status,
    body: input.body,
    at: pastTime("at", input.at, now),
  };
  const updates = [update, ...incident.updates].sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
  const { status, at } = updates[0] ?? update;
  const resolvedAt = isOver(status) ? (incident.resolvedAt ?? at) : undefined;
  // Whoever reopens an incident knows something that the collectors do not.
  const origin = incident.resolvedAt && !resolvedAt ? "manual" : incident.origin;
  return inOrder({ ...incident, updates, status, resolvedAt, origin, updatedAt: iso(now) });
}

export function withPatch(incident: StoredIncident, patch: IncidentPatch, now: number): StoredIncident {
  const { updates: corrections = [], notify, startedAt, resolvedAt, ...fields } = patch;
  const stray = corrections.find(({ id }) => !incident.updates.some((update) => update.id === id));
  if (stray) throw notFound(`This incident has no update "${stray.id}".`);
  if (resolvedAt && isOpen(incident))
    throw invalidRequest('resolvedAt: post an update with the status "resolved" first.');

  return inOrder({
    ...incident,
    ...fields,
    startedAt: startedAt ? pastTime("startedAt", startedAt, now) : incident.startedAt,
    resolvedAt: resolvedAt ? pastTime("resolvedAt", resolvedAt, now) : incident.resolvedAt,
    updatedAt: iso(now),
    updates: incident.updates.map((update) => ({ ...update, ...corrections.find(({ id }) => id === update.id) })),
    pinned: [...new Set([...incident.pinned, ...Object.keys(fields)])],
  });
}

/** Built field by field, so that nothing added to the stored form can reach the public by accident. */
export function publicIncident(incident: Incident, isPublic: (component: string) => boolean): Incident {
  const { id, title, status, impact, components, startedAt, resolvedAt, updatedAt, updates } = incident;
  return {
    id,
    title,
    status,
    impact,
    components: components.filter(isPublic),
    startedAt,
    resolvedAt,
    updatedAt,
    updates,
  };
}

export const operatorIncident = ({ pinned, ...incident }: StoredIncident): OperatorIncident => incident;

/** Sorts by start, and is unique. */
export const incidentKey = ({ startedAt, id }: Incident): string => `${startedAt}/${id}`;

function pastTime(field: string, text: string | undefined, now: number): string {
  const time = text === undefined ? now : Date.parse(text);
  if (time > now + CLOCK_SKEW)
    throw invalidRequest(`${field}: ${text} is in the future. Announce planned work as maintenance.`);
  if (time < now - RETENTION)
    throw invalidRequest(`${field}: ${text} is more than 400 days ago, which is all that is kept.`);
  return iso(Math.min(time, now));
}

function inOrder(incident: StoredIncident): StoredIncident {
  const { startedAt, resolvedAt } = incident;
  if (resolvedAt && resolvedAt < startedAt)
    throw invalidRequest(`It would end at ${resolvedAt}, before its start at ${startedAt}.`);
  return incident;
}
