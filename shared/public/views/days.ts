import type { Incident } from "../../incidents/model.ts";
import type { Translator } from "../../languages/translator.ts";
import { cached } from "../../lib/memoize.ts";
import type { Status } from "../../lib/status.ts";
import type { UptimeDay } from "../../status/model.ts";
import { dateFormat, formatUptime, percentInLocale } from "./parts/format.ts";

/** How many days a component's bar and its own page show. */
export const DAYS_SHOWN = 90;

/** Consecutive days of which there is the same to say. Drawing one shape for all of them keeps the page small. */
export interface Run {
  /** The index of its first day. */
  first: number;
  length: number;
  /** Its first and last dates. */
  from: string;
  to: string;
  status: Status;
  /** The status and the uptime in words, a line each. */
  summary: string[];
  incidents: Incident[];
}

/** An incident, with the dates in the page's zone between which it was open. A reopened one has several pairs. */
export interface DatedIncident {
  incident: Incident;
  periods: { from: string; to?: string }[];
}

export function dateIncidents(incidents: Incident[], timeZone: string): DatedIncident[] {
  const dateAt = (time: number) => dateFormat("numeric", timeZone).format(time).split("/").reverse().join("-");
  return incidents.map((incident) => ({
    incident,
    periods: (incident.intervals ?? [{ start: incident.startedAt, end: incident.resolvedAt }]).map(
      ({ start, end }) => ({
        from: dateAt(Date.parse(start)),
        // One that ends at midnight does not touch the day that begins then.
        to: end && dateAt(Math.max(Date.parse(start), Date.parse(end) - 1)),
      }),
    ),
  }));
}

function summarize({ status, uptime, coverage }: UptimeDay, t: Translator): string[] {
  if (uptime === undefined) return [t(status === "unknown" ? "uptime.noData" : `status.${status}`)];
  const line = `${t(`status.${status}`)} · ${t("uptime.share", { percent: formatUptime(uptime, t.locale) })}`;
  if (coverage >= 0.99) return [line];
  return [line, t("uptime.dayObserved", { percent: percentInLocale(Math.floor(coverage * 100), t.locale) })];
}

export function toRuns(days: UptimeDay[], dated: DatedIncident[], t: Translator): Run[] {
  const runs: Run[] = [];
  const contentOf = ({ summary, incidents }: Run) => [...summary, ...incidents.map(({ id }) => id)].join("\n");
  for (const [first, day] of days.entries()) {
    const { date, status } = day;
    const incidents = dated
      .filter(({ periods }) => periods.some(({ from, to = date }) => from <= date && date <= to))
      .map(({ incident }) => incident);
    const run = { first, length: 1, from: date, to: date, status, summary: summarize(day, t), incidents };
    const last = runs.at(-1);
    if (last && contentOf(last) === contentOf(run)) Object.assign(last, { length: last.length + 1, to: date });
    else runs.push(run);
  }
  return runs;
}

/** The id of a run's entry on its component's page. */
export const anchorOf = ({ from }: Run): string => `day-${from}`;

const formattedDates = new Map<string, string>();

/** Its date or dates, with the year unless that is `thisYear`. Cached, because every component shows the same dates. */
export function formatDates({ from, to }: Run, thisYear: string, locale: string): string {
  const format = (date: string) => {
    const style = date.startsWith(thisYear) ? "date" : "dateWithYear";
    return cached(formattedDates, locale + style + date, () =>
      dateFormat(style, "UTC", locale).format(Date.parse(date)),
    );
  };
  return from === to ? format(from) : `${format(from)} – ${format(to)}`;
}
