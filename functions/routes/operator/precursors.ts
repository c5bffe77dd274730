import type { Incident, Precursor } from "../../../shared/incidents/model.ts";
import { sortBy, unique } from "../../../shared/lib/collections.ts";
import { HOUR, MINUTE } from "../../../shared/lib/time.ts";
import type { Env } from "../../env.ts";
import { collectorOf, journalOf } from "../../objects.ts";
import { hasCollector } from "../collectors.ts";

/** What happened to an incident's targets in the hour before it began, newest first. */
export async function precursorsOf(env: Env, incident: Incident): Promise<Precursor[]> {
  const startedAt = Date.parse(incident.startedAt);
  // A cause may be noticed in the same refresh as the incident, and so be dated just after the incident's start.
  const period = { start: startedAt - HOUR, end: startedAt + MINUTE };
  const components = await journalOf(env).status.components();
  const targets = components
    .filter(({ id }) => incident.components.includes(id))
    .flatMap((component) => component.targets);
  const clusters = unique(targets.flatMap(({ cluster }) => (cluster && hasCollector(env, cluster) ? [cluster] : [])));

  const found = await Promise.all([
    journalOf(env).deployments.precursors(targets, period),
    // An incident's page must load even when its clusters' Collectors do not answer.
    ...clusters.map((name) =>
      collectorOf(env, name)
        .capacity.precursors(period)
        .catch(() => []),
    ),
  ]);
  return sortBy(found.flat(), ({ at }) => -Date.parse(at));
}
