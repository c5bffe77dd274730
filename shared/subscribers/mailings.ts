import type { Maintenance } from "../incidents/maintenance-model.ts";
import type { Incident, IncidentStatus } from "../incidents/model.ts";
import { unique } from "../lib/collections.ts";
import { MINUTE } from "../lib/time.ts";
import type { Notice } from "../notifications/notice.ts";

/** A message that has waited this long gives way to a newer one about the same incident or maintenance. */
export const STALE_AFTER = 10 * MINUTE;

/** What the Journal hands over. An incident's text is not in it, but is read from the public page when it is sent. */
export type MailEvent = { type: Notice["type"]; title: string; components: string[] } & (
  | { incident: string; status: IncidentStatus; update?: string }
  | { maintenance: Maintenance; news?: string }
);

/** The event for a public notice, unless it is too slight to mail, as a corrected title is. */
export function mailEventOf(notice: Notice): MailEvent | undefined {
  const { type } = notice;
  if ("maintenance" in notice) {
    const { maintenance, news } = notice;
    return { type, title: maintenance.title, components: maintenance.components, maintenance, news };
  }
  if (!("incident" in notice) || (type === "incident.updated" && notice.news === undefined)) return undefined;
  const { id, title, components, status, updates } = notice.incident;
  return {
    type,
    title,
    components,
    incident: id,
    status,
    update: updates.find(({ body }) => body === notice.news)?.id,
  };
}

export const incidentThread = (id: string): string => `incident/${id}`;

export const threadOf = (event: MailEvent): string =>
  "incident" in event ? incidentThread(event.incident) : `maintenance/${event.maintenance.id}`;

/**
 * The components whose subscribers get a thread's next message. None means everyone. Whoever got an earlier message
 * gets this one too, so that they hear the end even if their component has left the incident.
 */
export function audienceOf(components: readonly string[], earlier: readonly string[] | undefined): string[] {
  if (components.length === 0 || earlier?.length === 0) return [];
  return unique([...(earlier ?? []), ...components]);
}

/** Subscribers by their row number: those after the first number, up to and including the second. */
export type RowRange = [after: number, upTo: number];

/**
 * A message that replaces an unfinished one starts where that one stopped, and wraps around. If it started at the
 * top, frequent updates would never reach the end of a long list.
 */
export const startingAfter = (position: number, ranges: readonly RowRange[]): RowRange[] =>
  [
    ...ranges.map(([after, upTo]): RowRange => [Math.max(after, position), upTo]),
    ...ranges.map(([after, upTo]): RowRange => [after, Math.min(upTo, position)]),
  ].filter(([after, upTo]) => after < upTo);

/** All that a message says. */
export type MailContent = { componentNames: string[]; body?: string } & (
  | { incident: Incident; status: IncidentStatus }
  | { maintenance: Maintenance; type: Notice["type"] }
);

interface Published {
  incident(id: string): Incident | undefined;
  components: readonly { id: string; name: string }[];
}

/** What to send now, going by the public page. Nothing, if the subject has left the page or the message would mislead. */
export function contentOf(event: MailEvent, at: number, page: Published, now: number): MailContent | undefined {
  const isStale = now - at >= STALE_AFTER;
  const namesOf = (ids: string[]) => page.components.filter(({ id }) => ids.includes(id)).map(({ name }) => name);

  if ("maintenance" in event) {
    const { type, maintenance, news } = event;
    const componentNames = namesOf(maintenance.components);
    const isOver = type === "maintenance.completed" || type === "maintenance.cancelled";
    if (componentNames.length === 0 || (isStale && !isOver && Date.parse(maintenance.end) <= now)) return undefined;
    // What was said of the work beforehand would mislead once it is over.
    return { type, maintenance, componentNames, body: news ?? (isOver ? undefined : maintenance.body) };
  }

  const incident = page.incident(event.incident);
  if (!incident) return undefined;
  const own = isStale ? undefined : incident.updates.find(({ id }) => id === event.update);
  return {
    incident,
    status: own ? event.status : incident.status,
    body: (own ?? incident.updates[0])?.body,
    componentNames: namesOf(incident.components),
  };
}
