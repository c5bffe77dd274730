import type { Deployment } from "../../../shared/deployments/model.ts";
import type { OperatorIncident } from "../../../shared/incidents/model.ts";
import { groupBy, sortBy } from "../../../shared/lib/collections.ts";

export type TimelineEntry = { id: string; at: number } & (
  | { deployment: Deployment; children: Deployment[] }
  | { incident: OperatorIncident }
);

/** Newest first. A Rollout goes under the sync that started it, or stands alone if that sync is not listed. */
export function timelineEntries(deployments: Deployment[], incidents: OperatorIncident[]): TimelineEntry[] {
  const ids = new Set(deployments.map(({ id }) => id));
  const byParent = groupBy(deployments, ({ parentId }) => (parentId && ids.has(parentId) ? parentId : undefined));
  const dated = ({ id, startedAt }: Deployment | OperatorIncident) => ({ id, at: Date.parse(startedAt) });
  const entries = [
    ...(byParent.get(undefined) ?? []).map((deployment) => ({
      ...dated(deployment),
      deployment,
      children: byParent.get(deployment.id) ?? [],
    })),
    ...incidents.map((incident) => ({ ...dated(incident), incident })),
  ];
  return sortBy(entries, ({ at }) => -at);
}

/** Those that were still open at `start`, or began after it. */
export const incidentsSince = (incidents: OperatorIncident[], start: number): OperatorIncident[] =>
  incidents.filter(({ resolvedAt }) => !resolvedAt || Date.parse(resolvedAt) >= start);
