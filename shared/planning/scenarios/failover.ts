import { refKey } from "../../kubernetes/object.ts";
import { groupBy, sortBy, sumBy } from "../../lib/collections.ts";
import { cached } from "../../lib/memoize.ts";
import { plural } from "../../lib/text.ts";
import { type LostCluster, MAX_LISTED_WORKLOADS } from "./model.ts";
import type { WorkloadSize } from "./workloads.ts";

/** For each of a lost cluster's workloads, the one in this cluster that runs the same application, if there is one. */
export function counterpartsOf(lost: WorkloadSize[], own: WorkloadSize[]): (Counterpart | undefined)[] {
  const byRef = new Map(own.map((workload) => [refKey(workload.ref), workload]));
  const byApplication = groupBy(own, ({ application }) => application);
  return lost.map(({ ref, application }) => {
    const labelled = application === undefined ? undefined : byApplication.get(application);
    const found = byRef.get(refKey(ref)) ?? (labelled?.length === 1 ? labelled[0] : undefined);
    return found && { key: refKey(found.ref), replicas: found.replicas };
  });
}

export interface Counterpart {
  key: string;
  replicas: number;
}

/** The replicas that each remaining cluster takes over, by cluster and then by `refKey`. */
export type TakenOver = Map<string, Map<string, number>>;

/**
 * Shares a lost cluster's replicas among their counterparts, in proportion to their sizes, and adds them to `takenOver`.
 * `counterparts` has each remaining cluster's answer to `counterpartsOf`, or nothing if it could not be asked.
 */
export function failOver(
  workloads: WorkloadSize[],
  counterparts: Map<string, (Counterpart | undefined)[] | undefined>,
  takenOver: TakenOver,
): Omit<LostCluster, "cluster"> {
  const stranded: LostCluster["stranded"] = [];
  let moved = 0;
  for (const [index, { ref, replicas }] of workloads.entries()) {
    const takers = [...counterparts].flatMap(([cluster, found]) =>
      found?.[index] ? [{ cluster, ...found[index] }] : [],
    );
    if (takers.length === 0) stranded.push({ ref, replicas });
    else moved += replicas;
    let left = replicas;
    let weight = sumBy(takers, (taker) => taker.replicas);
    for (const { cluster, key, replicas: size } of takers) {
      const share = Math.round((left * size) / weight);
      const shares = cached(takenOver, cluster, () => new Map<string, number>());
      shares.set(key, (shares.get(key) ?? 0) + share);
      left -= share;
      weight -= size;
    }
  }
  const allAnswered = [...counterparts.values()].every(Boolean);
  const moving = `Other clusters take over ${plural(moved, "replica")}.`;
  const nowhere = `${plural(stranded.length, "workload runs", "workloads run")} in no other cluster`;
  return {
    verdict: stranded.length === 0 ? "fits" : !allAnswered ? "unknown" : moved === 0 ? "fails" : "at_risk",
    summary: stranded.length === 0 ? moving : `${moving} ${nowhere}${allAnswered ? "" : " that could be read"}.`,
    moved,
    stranded: sortBy(stranded, ({ replicas }) => -replicas).slice(0, MAX_LISTED_WORKLOADS),
    strandedWorkloads: stranded.length,
  };
}
