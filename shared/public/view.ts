import type { Config } from "../config/config.ts";
import { isOpen, STATUS_BY_IMPACT } from "../incidents/incidents.ts";
import type { Incident } from "../incidents/model.ts";
import { maintenanceAt } from "../incidents/occurrences.ts";
import { translatorFor } from "../languages/translator.ts";
import { groupBy } from "../lib/collections.ts";
import { lastDays, monthsBetween } from "../lib/days.ts";
import { isFailing, worse, worst } from "../lib/status.ts";
import { iso } from "../lib/time.ts";
import type { PublicComponent } from "../status/model.ts";
import { type StatusSpan, uptime, uptimeByDay } from "../status/uptime.ts";
import { brandingOf, type PublicModel } from "./model.ts";
import type { PublicView } from "./report.ts";

type Entry = PublicModel["components"][number];

/** Staleness is decided here, when a response is made, so that a dead collector turns the page grey. */
export function viewAt(model: PublicModel, config: Config, now: number): PublicView {
  const components = model.components.map((entry) => withSince(componentAt(entry, now), entry.history));
  const open = model.incidents.filter(isOpen);
  const coming = model.maintenance.filter(({ end }) => Date.parse(end) > now);
  const next = [...groupBy(coming, ({ window }) => window).values()].flatMap((occurrences) => occurrences.slice(0, 1));
  return {
    now,
    page: brandingOf(config),
    t: translatorFor("en"),
    refresh: config.refresh,
    staleAfter: config.staleAfter,
    report: {
      status: open.flatMap(pageWideStatus).reduce(worse, worst(components.map(({ status }) => status))),
      updatedAt: iso(model.observedAt),
      components,
      incidents: open,
      maintenance: next.map((occurrence) => maintenanceAt(occurrence, now)),
    },
    months() {
      const first = Math.min(now, ...model.components.map(({ history }) => history[0]?.start ?? now));
      return monthsBetween(Math.max(first, now - config.retention), now, config.timeZone);
    },
    uptimeByMonth: (months) =>
      new Map(
        model.components.map((entry) => {
          const history = historyAt(entry, model.publishedAt, now);
          return [entry.component.id, months.map((month) => uptime(history, month).uptime)];
        }),
      ),
    incidents: model.incidents,
    maintenance: model.maintenance.map((occurrence) => maintenanceAt(occurrence, now)),
    uptime(count, id) {
      const days = lastDays(now, count, config.timeZone);
      const of = (entry: Entry) => uptimeByDay(historyAt(entry, model.publishedAt, now), days, now);
      const entries = model.components.filter(({ component }) => id === undefined || component.id === id);
      return { components: entries.map((entry) => ({ id: entry.component.id, ...of(entry) })) };
    },
  };
}

function componentAt({ component, latency, freshUntil, whenStale }: Entry, now: number): PublicComponent {
  if (now <= freshUntil) return { ...component, latency };
  const regions = component.regions?.map(({ name }) => ({ name, status: whenStale }));
  return { ...component, status: whenStale, regions, capacity: undefined, asReported: undefined };
}

/** A failing component says when it took its present status. */
function withSince(component: PublicComponent, history: readonly StatusSpan[]): PublicComponent {
  if (!isFailing(component.status)) return component;
  const first = history.findLast((span, index) => {
    const before = history[index - 1];
    return before?.status !== span.status || before.end < span.start;
  });
  return first?.status === component.status ? { ...component, since: iso(first.start) } : component;
}

/** An incident that names no component still affects the status of the whole page. */
const pageWideStatus = ({ components, impact }: Incident) =>
  components.length === 0 ? (STATUS_BY_IMPACT[impact] ?? []) : [];

/** Extends the latest span from the time of publishing to now, or to when its data went stale. */
function historyAt({ history, freshUntil }: Entry, publishedAt: number, now: number): StatusSpan[] {
  const last = history.at(-1);
  if (!last || last.end < publishedAt) return history;
  return [...history.slice(0, -1), { ...last, end: Math.max(last.end, Math.min(now, freshUntil)) }];
}
