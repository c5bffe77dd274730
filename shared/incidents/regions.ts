import { unique } from "../lib/collections.ts";
import { failingRegions } from "../status/regions.ts";
import type { Subject } from "./automatic-text.ts";
import type { EvaluatedComponent } from "./evaluate.ts";
import type { StoredIncident } from "./incidents.ts";

// Which regions an automatic incident names, for components that have `byRegion`.

const clustersIn = (regions: readonly { clusters: string[] }[]) => regions.flatMap(({ clusters }) => clusters);

/** A component as it is failing now. Regions are named only when some of them work. */
export function failingSubject({ id, state: { regions = [] } }: EvaluatedComponent): Subject {
  const failing = failingRegions(regions);
  return { id, clusters: failing.length > 0 && failing.length < regions.length ? clustersIn(failing) : undefined };
}

/** A component with every region that has failed during this incident. */
export const subjectIn = ({ monitored }: StoredIncident, id: string): Subject => ({
  id,
  clusters: monitored.findLast(({ component }) => component === id)?.clusters,
});

/** The regions that have begun to fail since the incident last named any, and the incident with them added. */
export function spreadOf(incident: StoredIncident, failing: readonly EvaluatedComponent[]) {
  const reached: Subject[] = [];
  const monitored = incident.monitored.map((period) => {
    const { component: id, clusters: known, end } = period;
    const regions = failing.find((component) => component.id === id)?.state.regions ?? [];
    const added = clustersIn(failingRegions(regions)).filter((cluster) => !known?.includes(cluster));
    if (!known || end || added.length === 0) return period;
    reached.push({ id, clusters: added });
    const clusters = unique([...known, ...added]);
    return { ...period, clusters: clustersIn(regions).every((each) => clusters.includes(each)) ? undefined : clusters };
  });
  const spread = { ...incident, monitored };
  if (typeof spread.title !== "string")
    spread.title = { ...spread.title, subjects: spread.title.subjects.map(({ id }) => subjectIn(spread, id)) };
  return { spread, reached };
}
