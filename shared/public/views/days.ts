import type { Incident } from "../../incidents/model.ts";
import type { Status } from "../../lib/status.ts";
import type { UptimeDay } from "../../status/model.ts";
import { dateFormat, formatUptime, humanize } from "./parts/format.ts";

/** Consecutive days with the same status and text. Drawing one shape for all of them keeps the page small. */
export interface Run {
  first: number;
  length: number;
  status: Status;
  detail: string;
  incidentId?: string;
}

/** An incident, with the dates in the page's zone on which it began and ended. */
export interface DatedIncident {
  incident: Incident;
  from: string;
  to?: string;
}

export function dateIncidents(incidents: Incident[], timeZone: string): DatedIncident[] {
  const dateOf = (time: string) =>
    dateFormat("numeric", timeZone).format(Date.parse(time)).split("/").reverse().join("-");
  return incidents.map((incident) => ({
    incident,
    from: dateOf(incident.startedAt),
    to: incident.resolvedAt && dateOf(incident.resolvedAt),
  }));
}

const TITLES_A_DAY = 3;

function describe({ status, uptime, coverage }: UptimeDay, incidents: Incident[]): string {
  const lines = [
    uptime === undefined
      ? humanize(status === "unknown" ? "no data" : status)
      : `${humanize(status)} · ${formatUptime(uptime)} uptime`,
  ];
  if (uptime !== undefined && coverage < 0.99) lines.push(`Observed for ${Math.floor(coverage * 100)}% of the day`);
  lines.push(...incidents.slice(0, TITLES_A_DAY).map(({ title }) => title));
  if (incidents.length > TITLES_A_DAY) lines.push(`and ${incidents.length - TITLES_A_DAY} more`);
  return lines.join("\n");
}

export function toRuns(days: UptimeDay[], dated: DatedIncident[]): Run[] {
  const runs: Run[] = [];
  for (const [index, day] of days.entries()) {
    const incidents = dated
      .filter(({ from, to = day.date }) => from <= day.date && day.date <= to)
      .map(({ incident }) => incident);
    const detail = describe(day, incidents);
    const incidentId = incidents[0]?.id;
    const last = runs.at(-1);
    if (last?.detail === detail && last.incidentId === incidentId) last.length += 1;
    else runs.push({ first: index, length: 1, status: day.status, detail, incidentId });
  }
  return runs;
}
