import type { AttentionCode } from "../config/sections/attention.ts";
import { groupBy, sumBy } from "../lib/collections.ts";
import { plural } from "../lib/text.ts";
import type { ClusterSummary } from "../status/model.ts";
import type { AttentionItem } from "./model.ts";

export const ATTENTION_TITLES: Record<AttentionCode, string> = {
  cluster_unreachable: "Cluster unreachable",
  node_not_ready: "Node not ready",
  workload_unavailable: "Workload unavailable",
  pods_pending: "Pods pending",
  deployment_failed: "Deployment failed",
  autoscaler_at_max: "Autoscaler at its maximum",
  quota_exhausted: "Quota exhausted",
  pool_near_limit: "Pool near its limit",
  zone_loss_fails: "No room to lose a zone",
  full_soon: "Full soon",
};

const LINES: Record<AttentionCode, (count: number, worst: AttentionItem, cluster: ClusterSummary) => string> = {
  cluster_unreachable: (_, { severity }) => (severity === "critical" ? "Unreachable" : "Its probe fails"),
  node_not_ready: (count, _, { nodes }) => `${count} of ${nodes?.total ?? "its"} nodes not ready`,
  workload_unavailable: (count) => `${plural(count, "workload")} unavailable`,
  pods_pending: (count) => `${plural(count, "pending pod")} cannot be scheduled`,
  deployment_failed: (count) => `${plural(count, "deployment")} failed`,
  autoscaler_at_max: (count) => `${plural(count, "autoscaler")} at the maximum`,
  quota_exhausted: (count) => `${plural(count, "quota")} exhausted`,
  pool_near_limit: (count) => `${plural(count, "pool")} near the limit`,
  zone_loss_fails: () => "No room to lose a zone",
  full_soon: (_, { message }) => message,
};

/** Puts one line for each code before the notes on what could not be read. `items` are the cluster's, worst first. */
export function withAttention(cluster: ClusterSummary, items: readonly AttentionItem[] = []): ClusterSummary {
  const lines = [...groupBy(items, ({ code }) => code)].flatMap(([code, all]) => {
    const count = sumBy(all, (item) => item.count);
    return all[0] ? LINES[code](count, all[0], cluster) : [];
  });
  return { ...cluster, attention: [...lines, ...cluster.attention], severity: items[0]?.severity };
}
