import { html, raw } from "hono/html";
import type { Maintenance } from "../../incidents/maintenance-model.ts";
import type { Incident } from "../../incidents/model.ts";
import { sortBy } from "../../lib/collections.ts";
import { renderMarkdown } from "../../lib/markdown.ts";
import { formatWallClock } from "../../lib/wall-clock.ts";
import { componentNames, feedLinkFrom, incidentUrl, type PublicView } from "../report.ts";

export interface FeedEntry {
  id: string;
  link: string;
  title: string;
  status: string;
  published: string;
  updated: string;
  /** HTML. */
  content: string;
}

const LATEST = 50;

/** Newest first. An entry is a whole incident, so an update changes it in place. */
export function feedEntries(view: PublicView, url: string): FeedEntry[] {
  return sortBy(
    [
      ...view.incidents.slice(0, LATEST).map((incident) => incidentEntry(incident, view, url)),
      ...view.report.maintenance.map((window) => maintenanceEntry(window, view, url)),
    ],
    ({ updated }) => -Date.parse(updated),
  );
}

function incidentEntry(incident: Incident, view: PublicView, url: string): FeedEntry {
  const updates = incident.updates.map(({ status, at, body }) => {
    const time = formatWallClock(at, view.page.timeZone);
    return html`<p><strong>${view.t(`incident.${status}`)}</strong>, ${time}</p>${raw(renderMarkdown(body))}`;
  });
  return {
    id: incidentUrl(url, incident.id),
    link: feedLinkFrom(view, incidentUrl(url, incident.id)),
    title: incident.title,
    status: incident.status,
    published: incident.startedAt,
    updated: incident.updatedAt,
    content: String(html`${updates}${affected(view, incident.components)}`),
  };
}

function maintenanceEntry(window: Maintenance, view: PublicView, url: string): FeedEntry {
  const start = formatWallClock(window.start, view.page.timeZone);
  const end = formatWallClock(window.end, view.page.timeZone);
  const body = raw(renderMarkdown(window.body ?? ""));
  return {
    id: `${url}/#maintenance-${encodeURIComponent(window.id)}`,
    link: feedLinkFrom(view, `${url}/`),
    title: view.t("feed.maintenance", { title: window.title }),
    status: window.status,
    published: window.updatedAt,
    updated: window.updatedAt,
    content: String(html`<p>${view.t("feed.period", { start, end })}</p>${body}${affected(view, window.components)}`),
  };
}

function affected(view: PublicView, ids: readonly string[]) {
  const names = componentNames(view, ids);
  return names.length > 0 ? html`<p>${view.t("feed.affects", { names: names.join(", ") })}</p>` : "";
}
