import { type ResourceRef, refKey } from "../../kubernetes/object.ts";
import { sortBy } from "../../lib/collections.ts";
import { digest } from "../../lib/hash.ts";
import { cached } from "../../lib/memoize.ts";
import { type Load, LoadSum, requestsParser } from "../../resources/node-loads.ts";
import { replicaSet, workloadOf } from "../../resources/ownership.ts";
import { isScheduled, type Pod, pod } from "../../resources/pod.ts";
import { job } from "../../resources/workloads/job.ts";
import { type CapacityIndex, podsIn } from "../capacity-index.ts";

const MOST_WORKLOADS = 10;

/** One workload's pods on one pool. */
export interface WorkloadLoad extends Load {
  owner: ResourceRef;
  nodeNames: string[];
}

export interface LargestWorkloads {
  pool: string;
  total: number;
  largest: WorkloadLoad[];
}

/** For each pool that has pods, the workloads with the most. */
export function largestWorkloadsOf(index: CapacityIndex): readonly LargestWorkloads[] {
  const { inventory, membership, namespaces, loads } = index;
  const pools = [...membership.pools].map(([name, { nodeNames }]) => [name, nodeNames] as const);
  if (!loads || pools.length === 0) return [];

  function compute(): LargestWorkloads[] {
    const found = new Map<string, LargestWorkloads>();
    for (const { pool, workloads } of workloadsOn(index, pools)) {
      const kept = cached(found, pool, () => ({ pool, total: 0, largest: [] }));
      const ranked = sortBy(
        [...kept.largest, ...workloads],
        ({ pods }) => -pods,
        ({ owner }) => refKey(owner),
      );
      kept.total += workloads.length;
      kept.largest = ranked.slice(0, MOST_WORKLOADS).map((workload) => ({ ...workload, nodeNames: [] }));
    }
    return [...found.values()];
  }
  if (namespaces) return compute();
  return inventory.summary({ name: "poolWorkloads", kinds: [pod, replicaSet, job], key: digest(pools) }, compute);
}

/** The workloads on each of these pools. They come a namespace at a time, so that a caller need not keep them all. */
export function* workloadsOn(
  { inventory, namespaces }: CapacityIndex,
  pools: readonly (readonly [name: string, nodeNames: readonly string[]])[],
): Generator<{ pool: string; workloads: WorkloadLoad[] }> {
  const nodes = new Map(pools.flatMap(([pool, names]) => names.map((name) => [name, { pool, name }])));
  const byPool = new Map<string, Map<string, { owner: ResourceRef; sum: LoadSum; nodeNames: string[] }>>();
  function* finishNamespace() {
    for (const [pool, sums] of byPool)
      yield {
        pool,
        workloads: Array.from(sums.values(), ({ sum, ...rest }) => {
          const { pods, requests } = sum.total();
          return { ...rest, pods, requests };
        }),
      };
    byPool.clear();
  }

  const requestsOf = requestsParser();
  let previous: { member: Pod; owner: ResourceRef; key: string } | undefined;
  for (const member of podsIn(inventory, namespaces)) {
    const node = isScheduled(member) ? nodes.get(member.nodeName ?? "") : undefined;
    if (!node) continue;
    const isNewNamespace = member.namespace !== previous?.member.namespace;
    if (isNewNamespace) yield* finishNamespace();
    // Replicas are neighbours, and share one owner object.
    if (!previous || isNewNamespace || !member.owner?.controller || member.owner !== previous.member.owner) {
      const owner = workloadOf(member, inventory);
      previous = { member, owner, key: refKey(owner) };
    }
    const { owner, key } = previous;
    const sums = cached(byPool, node.pool, () => new Map());
    const workload = cached(sums, key, () => ({ owner, sum: new LoadSum(), nodeNames: [] }));
    workload.sum.add(requestsOf(member));
    workload.nodeNames.push(node.name);
  }
  yield* finishNamespace();
}
