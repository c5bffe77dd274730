import { isFailing, type Status } from "../lib/status.ts";
import { clip, DAY, duration, type Interval } from "../lib/time.ts";
import { flatten, type StatusSpan } from "../status/uptime.ts";
import { type ComponentPeriod, monitoredComponents, STATUS_BY_IMPACT, type StoredIncident } from "./incidents.ts";
import { openIntervals, toInterval } from "./timeline.ts";

/** The status that an open incident holds one of its components at. A monitored one follows what is observed. */
export const imposedStatus = (incident: StoredIncident, component: string): Status | undefined =>
  incident.draft || monitoredComponents(incident).includes(component) ? undefined : STATUS_BY_IMPACT[incident.impact];

/**
 * A component's past as it is published: what was recorded, with what incidents say laid over it. The recorded spans
 * are never changed, so undoing an edit to an incident restores the figures.
 */
export function publishedHistory(
  component: { id: string; monitoredSince?: number; retention: number },
  recorded: readonly StatusSpan[],
  incidents: readonly StoredIncident[],
  now: number,
): StatusSpan[] {
  const { id, monitoredSince, retention } = component;
  const firstObserved = recorded.reduce(
    (first, { status, start }) => (status === "under_maintenance" ? first : Math.min(first, start)),
    now,
  );
  // Older outages have been pruned, so that time must not count as operational. A whole day keeps the span steady.
  const oldestKept = Math.ceil((now - retention) / DAY) * DAY;
  const countedFrom = Math.min(firstObserved, Math.max(monitoredSince ?? now, oldestKept));

  const history = flatten([
    { status: "operational", start: countedFrom, end: firstObserved },
    ...asOperational(
      recorded,
      incidents.flatMap((incident) => correctedAway(incident, id, now)),
    ),
    ...incidents.flatMap((incident) => imposedSpans(incident, id, now)),
  ]);
  return history.flatMap((span) => {
    if (span.start >= countedFrom || span.status === "under_maintenance") return span;
    const before: StatusSpan = { ...span, end: Math.min(span.end, countedFrom), beforeMonitoring: true };
    return span.end > countedFrom ? [before, { ...span, start: countedFrom }] : before;
  });
}

const intervalsFor = (periods: readonly ComponentPeriod[], id: string, now: number) =>
  periods.filter(({ component }) => component === id).map((period) => toInterval(period, now));

/** The time that monitoring counted as part of an incident, and that a person's correction has since left out of it. */
function correctedAway(incident: StoredIncident, id: string, now: number): Interval[] {
  const monitored = intervalsFor(incident.monitored, id, now);
  return monitored.length > 0 ? without(monitored, openIntervals(incident, now)) : [];
}

/** The time in which an incident was open and named the component, at the impact that it had then. */
function imposedSpans(incident: StoredIncident, id: string, now: number): StatusSpan[] {
  const { draft, earlier, monitored, overridden } = incident;
  const names = ({ components }: Pick<StoredIncident, "components">) => components.includes(id);
  if (draft || !(names(incident) || earlier.some(names))) return [];

  const changes = earlier.map(({ until }) => Date.parse(until));
  const spans = [...earlier, incident].flatMap((scope, index) => {
    const status = names(scope) && STATUS_BY_IMPACT[scope.impact];
    const applies = { start: changes[index - 1] ?? 0, end: changes[index] ?? now };
    return status ? openIntervals(incident, now).map((interval) => clip({ ...interval, status }, applies)) : [];
  });
  return without(spans, intervalsFor([...monitored, ...overridden], id, now));
}

/** Turns the failures that lie in these intervals into operational time. */
function asOperational(spans: readonly StatusSpan[], intervals: readonly Interval[]): readonly StatusSpan[] {
  if (intervals.length === 0) return spans;
  return spans.flatMap((span) =>
    isFailing(span.status) ? [{ ...span, status: "operational" as const }, ...without([span], intervals)] : span,
  );
}

/** What is left of the spans once the holes are cut out of them. */
function without<T extends Interval>(spans: readonly T[], holes: readonly Interval[]): T[] {
  const hasLength = (span: Interval) => duration(span) > 0;
  const cut = (span: T, hole: Interval) => [
    { ...span, end: Math.min(span.end, hole.start) },
    { ...span, start: Math.max(span.start, hole.end) },
  ];
  return holes
    .filter(hasLength)
    .reduce((rest, hole) => rest.flatMap((span) => cut(span, hole)).filter(hasLength), spans.filter(hasLength));
}
