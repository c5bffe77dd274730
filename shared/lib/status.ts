import * as z from "zod";
/** From best to worst, as the page ranks them. */
export const Status = z
  .enum(["operational", "under_maintenance", "unknown", "degraded_performance", "partial_outage", "major_outage"])
  .meta({ id: "Status" });
export type Status = z.infer<typeof Status>;
export const STATUS_WORDS: Record<Status, string> = {
  operational: "Operational",
  under_maintenance: "Under maintenance",
  unknown: "Unknown",
  degraded_performance: "Degraded performance",
  partial_outage: "Partial outage",
  major_outage: "Major outage",
};
const rank = (status: Status) => Status.options.indexOf(status);
export const worse = (a: Status, b: Status): Status => (rank(b) > rank(a) ? b : a);
/** The worst of no statuses is unknown, not operational. */
export const worst = (statuses: readonly Status[]): Status =>
  statuses.length > 0 ? statuses.reduce(worse) : "unknown";
export const isFailing = (status: Status): boolean => rank(status) > rank("unknown");
export const Connection = z.enum(["connected", "syncing", "unreachable", "pending", "removing", "unknown"]);
export type Connection = z.infer<typeof Connection>;
