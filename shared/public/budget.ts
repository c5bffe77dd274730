import { incidentKey, isOpen } from "../incidents/incidents.ts";
import type { Incident } from "../incidents/model.ts";
import type { Occurrence } from "../incidents/occurrences.ts";
import { groupBy, sortBy, sumBy } from "../lib/collections.ts";
import type { StatusSpan } from "../status/uptime.ts";

// One KV value of at most 25 MiB holds the public model. Beyond these limits, the least useful items are left out.
const MOST_INCIDENT_TEXT = 4_000_000;
const MOST_MAINTENANCE_TEXT = 2_000_000;
const MOST_SPANS = 80_000;

const idsLength = (ids: readonly string[]) => sumBy(ids, ({ length }) => length + 3);

/** The items, in their own order, that fit when they are taken in the order of `ranked`. */
function fitting<T>(items: readonly T[], ranked: readonly T[], sizeOf: (item: T) => number, budget: number): T[] {
  const kept = new Set<T>();
  let size = 0;
  for (const item of ranked) {
    size += sizeOf(item);
    if (size > budget) break;
    kept.add(item);
  }
  return items.filter((item) => kept.has(item));
}

/** Newest first. The oldest resolved ones are the first to go. */
export function incidentsThatFit(incidents: readonly Incident[]): Incident[] {
  const keyed = incidents.map((incident) => ({ incident, key: incidentKey(incident) }));
  const newest = sortBy(keyed, ({ key }) => key)
    .map(({ incident }) => incident)
    .reverse();
  const ranked = sortBy(newest, (incident) => (isOpen(incident) ? 0 : 1));
  const sizeOf = ({ updates, components }: Incident) =>
    500 + idsLength(components) + sumBy(updates, ({ body }) => body.length + 100);
  return fitting(newest, ranked, sizeOf, MOST_INCIDENT_TEXT);
}

/** Expects occurrences sorted by start. Those furthest from now are dropped first, and each window's next one last. */
export function maintenanceThatFits(occurrences: readonly Occurrence[], now: number): Occurrence[] {
  const sizeOf = ({ body = "", components }: Occurrence) => 500 + idsLength(components) + body.length;
  if (sumBy(occurrences, sizeOf) <= MOST_MAINTENANCE_TEXT) return [...occurrences];
  const coming = occurrences.filter(({ end }) => Date.parse(end) > now);
  const next = new Set([...groupBy(coming, ({ window }) => window).values()].map(([first]) => first));
  const ranked = sortBy(
    occurrences,
    (occurrence) => (next.has(occurrence) ? 0 : 1),
    ({ start, end }) => Math.max(0, Date.parse(start) - now, now - Date.parse(end)),
  );
  return fitting(occurrences, ranked, sizeOf, MOST_MAINTENANCE_TEXT);
}

/** The longest histories lose their oldest spans, so that one flapping component does not shorten the others' histories. */
export function historiesThatFit(histories: readonly StatusSpan[][]): StatusSpan[][] {
  let most = MOST_SPANS;
  while (sumBy(histories, ({ length }) => Math.min(length, most)) > MOST_SPANS) most = Math.floor(most * 0.9);
  return histories.map((spans) => spans.slice(Math.max(0, spans.length - most)));
}
