import type { Maintenance } from "../../incidents/maintenance-model.ts";
import type { Incident } from "../../incidents/model.ts";
import { groupBy } from "../../lib/collections.ts";
import { digest } from "../../lib/hash.ts";
import { markdownToText } from "../../lib/markdown.ts";
import { worst } from "../../lib/status.ts";
import type { PublicComponent } from "../../status/model.ts";
import { incidentUrl, type StatusReport } from "../report.ts";
import type * as Statuspage from "./statuspage-model.ts";

/** What incidents and maintenance refer to. */
type Context = Pick<Statuspage.Summary, "page" | "components">;

const UNKNOWN = "Status unknown: there is no recent observation.";
const groupId = (name: string) => digest(["group", name], 12);

/** A flat list in the page's order, with each group just before its members. */
export function toComponents({ components }: StatusReport, page: Context["page"]): Statuspage.StatuspageComponent[] {
  const row = (
    { id, name, status, description, group }: PublicComponent,
    index: number,
  ): Statuspage.StatuspageComponent => ({
    id,
    name,
    status: status === "unknown" ? "degraded_performance" : status,
    description: status === "unknown" ? UNKNOWN : (description ?? null),
    position: index + 1,
    page_id: page.id,
    group: false,
    group_id: group === undefined ? null : groupId(group),
    showcase: true,
    only_show_if_degraded: false,
    start_date: null,
    created_at: page.updated_at,
    updated_at: page.updated_at,
  });
  const sections = groupBy(components, (component) => component.group ?? component);
  return [...sections].flatMap(([name, members], index) => {
    if (typeof name !== "string") return row(name, index);
    const group = row({ id: groupId(name), name, status: worst(members.map(({ status }) => status)) }, index);
    return [{ ...group, group: true, showcase: false, components: members.map(({ id }) => id) }, ...members.map(row)];
  });
}

export const toIncident = (incident: Incident, { page, components }: Context): Statuspage.StatuspageIncident => ({
  id: incident.id,
  name: incident.title,
  status: incident.status,
  impact: incident.impact,
  page_id: page.id,
  shortlink: incidentUrl(page.url, incident.id),
  created_at: incident.startedAt,
  updated_at: incident.updatedAt,
  started_at: incident.startedAt,
  monitoring_at: incident.updates.findLast(({ status }) => status === "monitoring")?.at ?? null,
  resolved_at: incident.resolvedAt ?? null,
  incident_updates: incident.updates.map((update) => toUpdate(incident.id, update)),
  components: components.filter(({ id }) => incident.components.includes(id)),
});

export function toMaintenance(window: Maintenance, { page, components }: Context): Statuspage.ScheduledMaintenance {
  const { id, title, status, start, end, updatedAt } = window;
  const at = { scheduled: updatedAt, in_progress: start, completed: end }[status];
  return {
    id,
    name: title,
    status,
    impact: "maintenance",
    page_id: page.id,
    shortlink: page.url,
    created_at: updatedAt,
    updated_at: Date.parse(at) > Date.parse(updatedAt) ? at : updatedAt,
    started_at: start,
    monitoring_at: null,
    resolved_at: status === "completed" ? end : null,
    scheduled_for: start,
    scheduled_until: end,
    // Statuspage clients show the newest update, so every window needs at least one.
    incident_updates: [toUpdate(id, { id: digest([id, status], 12), status, body: window.body ?? "", at })],
    components: components.filter((component) => window.components.includes(component.id)),
  };
}

const toUpdate = (
  incidentId: string,
  { id, status, body, at }: Pick<Statuspage.Update, "id" | "status" | "body"> & { at: string },
): Statuspage.Update => ({
  id,
  incident_id: incidentId,
  status,
  body: markdownToText(body),
  created_at: at,
  updated_at: at,
  display_at: at,
  deliver_notifications: false,
  affected_components: null,
  custom_tweet: null,
  tweet_id: null,
});
