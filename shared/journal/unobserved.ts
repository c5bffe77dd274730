import { isStale } from "../lib/time.ts";
import type { Announcement } from "../notifications/notice.ts";
import type { FleetSnapshot } from "../status/targets.ts";
import { clustersInMaintenance, componentsIn } from "./clusters.ts";
import type { Evaluation } from "./state.ts";

/** An unknown status opens no incident, so operators are told when a cluster cannot be read, and when it can again. */
export function announceUnobserved(told: string[] | undefined, fleet: FleetSnapshot, evaluation: Evaluation) {
  const inMaintenance = clustersInMaintenance(evaluation);
  const known = new Set(told);
  const messages: Announcement[] = [];
  for (const [cluster, { asOf, error }] of fleet.reports) {
    const unobserved = error !== undefined && isStale(asOf, fleet);
    if (unobserved === known.has(cluster) || inMaintenance.has(cluster)) continue;
    if (unobserved) known.add(cluster);
    else known.delete(cluster);
    const type = unobserved ? "cluster.unobserved" : "cluster.observed";
    messages.push({ operators: { type, cluster, error, components: componentsIn(cluster, fleet.config, evaluation) } });
  }
  return { messages, memory: [...known].filter((cluster) => fleet.reports.has(cluster)) };
}
