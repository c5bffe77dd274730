import { groupBy, sortBy } from "../../../shared/lib/collections.ts";
import { humanize, plural } from "../../../shared/lib/text.ts";
import type { ClusterFit, Fit, GroupGrowth, Growth } from "../../../shared/planning/model.ts";
import { withBoundSign } from "../parts/amounts.ts";
import { limitInWords, listed } from "../parts/words.ts";

export type Answered = Exclude<ClusterFit, { error: string }>;

export const isAnswered = (fit: ClusterFit): fit is Answered => !("error" in fit);

/** At most none is none. */
export const replicasInWords = ({ replicas, certainty }: Fit): string =>
  withBoundSign(replicas === 0 ? "exact" : certainty, plural(replicas, "replica"));

export function fitsInWords(fits: ClusterFit[]): string {
  const current = fits.filter(isAnswered).filter(({ stale }) => !stale);
  const [roomiest] = sortBy(current, ({ replicas }) => -replicas);
  if (!roomiest) return "No cluster has a current answer.";
  const others =
    current.length < fits.length
      ? ` ${plural(fits.length - current.length, "cluster has", "clusters have")} no current answer.`
      : "";
  const { replicas, wanted, refusals, workload } = roomiest;
  if (refusals.length > 0) return "Kubernetes would refuse this manifest.";
  if (replicas === 0) return `No replica fits on today's nodes in ${plural(current.length, "cluster")}.${others}`;

  const enough = current.filter(({ fits }) => fits);
  const isSure = enough.every(({ certainty }) => certainty === "exact");
  const share = `${enough.length} of ${plural(current.length, "cluster")}`;
  if (workload.kind === "DaemonSet") {
    return `It ${isSure ? "has" : "may have"} room on every eligible node in ${share}.${others}`;
  }
  const best = `${roomiest.cluster} has the most room: ${replicasInWords(roomiest)}.`;
  if (wanted <= 1) return best + others;
  const where = enough.length === 0 ? "fit in no one cluster" : `${isSure ? "fit" : "may fit"} in ${share}`;
  return `${best} The ${wanted} asked for ${where}.${others}`;
}

/** "Limited by CPU on 6 nodes and a taint on 2", the commonest first. */
export function limitsInWords({ nodes, quota, quotaResource }: Fit): string {
  if (quota) return `Limited by ${quotaResource} in the quota ${quota}`;
  if (nodes.length === 0) return "It has no nodes";
  const limits = sortBy(
    groupBy(nodes, ({ limitedBy }) => limitedBy),
    ([, { length }]) => -length,
  );
  const parts = limits.map(
    ([limit, { length }], index) => `${limitInWords(limit)} on ${index === 0 ? plural(length, "node") : length}`,
  );
  return `Limited by ${listed(parts)}`;
}

export function growthInWords({ replicas, groups }: Growth): string {
  if (replicas === 0) return "Autoscaling adds no room";
  if (replicas !== undefined) return `Autoscaling adds at most ${replicas.toLocaleString("en")}`;
  return groups.some(({ state }) => state === "unlimited")
    ? "Autoscaling has no set limit"
    : "What autoscaling adds is not known";
}

export function groupInWords({ state, replicas = 0, limitedBy }: GroupGrowth): string {
  const cause = limitedBy ? limitInWords(limitedBy) : "its settings";
  if (state === "excluded") return `Ruled out by ${cause}`;
  if (state === "limited")
    return `${humanize(replicas === 0 ? "no" : `at most ${replicas}`)} more, limited by ${cause}`;
  return state === "unlimited" ? "No set limit" : "Its limit, or its kind of node, was not seen";
}
