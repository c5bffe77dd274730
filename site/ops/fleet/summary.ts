import { sortBy } from "../../../shared/lib/collections.ts";
import type { Connection } from "../../../shared/lib/status.ts";
import { plural } from "../../../shared/lib/text.ts";
import type { ClusterSummary } from "../../../shared/status/model.ts";

const WORST_FIRST: Connection[] = ["unreachable", "unknown"];

export const needsAttention = ({ connection, attention }: ClusterSummary): boolean =>
  attention.length > 0 || WORST_FIRST.includes(connection);

export const nodesDown = ({ nodes }: Pick<ClusterSummary, "nodes">): number =>
  nodes ? nodes.total - nodes.ready - nodes.inTransition - (nodes.stopped ?? 0) : 0;

export const worstFirst = (clusters: ClusterSummary[]): ClusterSummary[] =>
  sortBy(
    clusters,
    ({ connection }) => (WORST_FIRST.includes(connection) ? WORST_FIRST.indexOf(connection) : WORST_FIRST.length),
    ({ severity }) => Number(severity !== "critical"),
    (cluster) => -nodesDown(cluster),
    ({ attention }) => -attention.length,
    ({ connection }) => Number(connection !== "connected"),
    ({ name }) => name,
  );

export function fleetInWords(clusters: ClusterSummary[]): string {
  if (clusters.length === 0) return "No clusters are connected yet.";
  const [worst, ...others] = worstFirst(clusters).filter(needsAttention);
  if (!worst) {
    const read = clusters.filter(({ source, connection }) => source === "direct" && connection === "connected").length;
    if (read === clusters.length) return `Nothing needs attention in ${plural(read, "cluster")}.`;
    if (read === 0) return "No cluster has been read directly, so none was checked.";
    return `Nothing needs attention in the ${read} of ${clusters.length} clusters that could be checked.`;
  }
  if (others.length === 0) return `${worst.name} needs attention.`;
  return `${others.length + 1} of ${clusters.length} clusters need attention, ${worst.name} most of all.`;
}
