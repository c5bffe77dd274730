import { isStale } from "../lib/time.ts";
import type { Announcement } from "../notifications/notice.ts";
import type { FleetSnapshot } from "../status/targets.ts";
import type { Evaluation } from "./state.ts";

/** An unknown status opens no incident, so operators are told when a cluster cannot be read, and when it can again. */
export function announceUnobserved(told: string[] | undefined, fleet: FleetSnapshot, { components }: Evaluation) {
  const inMaintenance = components
    .filter(({ origin, state }) => origin === "cluster" && state.mask?.by === "maintenance")
    .map(({ findings }) => findings[0]?.cluster);
  const known = new Set(told);
  const messages: Announcement[] = [];
  for (const [cluster, { asOf, error }] of fleet.reports) {
    const unobserved = error !== undefined && isStale(asOf, fleet);
    if (unobserved === known.has(cluster) || inMaintenance.includes(cluster)) continue;
    if (unobserved) known.add(cluster);
    else known.delete(cluster);
    messages.push({ operators: { type: unobserved ? "cluster.unobserved" : "cluster.observed", cluster, error } });
  }
  return { messages, memory: [...known].filter((cluster) => fleet.reports.has(cluster)) };
}
