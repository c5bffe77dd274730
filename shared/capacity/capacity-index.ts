import { sortBy, unique } from "../lib/collections.ts";
import { type Inventory, inNamespace } from "../resources/inventory.ts";
import { nodePool } from "../resources/karpenter/kinds.ts";
import { type NodeLoad, nodeLoadsOf, sumByNode } from "../resources/node-loads.ts";
import { type NodeSample, nodeMetrics } from "../resources/node-metrics.ts";
import { isObserved, observed } from "../resources/observed.ts";
import { countPending, type PendingPods } from "../resources/pending.ts";
import { isDaemon, type Pod, pod } from "../resources/pod.ts";
import { type Demand, demandOf } from "./demand/grouping.ts";
import { type ClusterSnapshot, envelopeOf } from "./envelope.ts";
import { type Membership, membershipOf } from "./karpenter/membership.ts";
import type { CapacityEnvelope, Unserved } from "./model/envelope.ts";
import { type Workload, workloadGrouper } from "./workloads.ts";

/** A cluster snapshot with the indexes that all capacity answers share. What was not observed is undefined. */
export interface CapacityIndex extends ClusterSnapshot {
  envelope: Unserved<CapacityEnvelope>;
  membership: Membership;
  samples: ReadonlyMap<string, NodeSample>;
  /** The namespaces that the pods are narrowed to. */
  namespaces?: readonly string[];
  /** By the name of their node. */
  loads?: ReadonlyMap<string, NodeLoad>;
  demand?: readonly Demand[];
  pending?: PendingPods;
  /** The DaemonSet pods that have no node yet. They are not demand, because more nodes do not help them. */
  waitingDaemons?: readonly Pod[];
  byWorkload(pods: readonly Pod[]): Workload[];
}

/** `namespaces` narrows the pods, and never the nodes. */
export function indexCapacity(snapshot: ClusterSnapshot, namespaces?: readonly string[]): CapacityIndex {
  const { inventory } = snapshot;
  const envelope = envelopeOf(snapshot);
  const samples = new Map(observed(inventory, nodeMetrics)?.map((sample) => [sample.name, sample]));
  const index = {
    ...snapshot,
    envelope,
    samples,
    namespaces,
    membership: membershipOf(inventory),
    byWorkload: workloadGrouper(inventory),
  };

  if (!isObserved(inventory, pod)) return index;
  if (namespaces) {
    let itemCount = 0;
    for (const _ of podsIn(inventory, namespaces)) itemCount++;
    const narrowed = { scope: "explicit_namespaces", namespaces: [...namespaces], itemCount } as const;
    Object.assign(envelope.coverage.pods, narrowed);
    Object.assign(envelope.coverage.workloads, narrowed);
  }

  const loads = namespaces ? sumByNode(podsIn(inventory, namespaces)) : nodeLoadsOf(inventory);
  const pending = [...inventory.marked(pod, "pending")].filter(
    ({ namespace = "" }) => namespaces?.includes(namespace) ?? true,
  );
  const waiting = pending.filter(({ nodeName, deletedAt }) => nodeName === undefined && deletedAt === undefined);
  const pools = observed(inventory, nodePool) && index.membership;
  return {
    ...index,
    loads: new Map(loads.map((load) => [load.node, load])),
    pending: countPending(pending),
    waitingDaemons: waiting.filter(isDaemon),
    demand: demandOf(index.byWorkload(waiting.filter((member) => !isDaemon(member))), inventory, pools),
  };
}

/** One pass over the pods of these namespaces, or of all. */
export function* podsIn(inventory: Inventory, namespaces: readonly string[] | undefined): Generator<Pod> {
  if (!namespaces) return yield* inventory.scan(pod);
  for (const namespace of sortBy(unique(namespaces).filter(Boolean), (name) => `${name}/`))
    yield* inNamespace(pod, namespace, inventory);
}

export const loadsOn = ({ loads }: CapacityIndex, nodeNames: Iterable<string>): NodeLoad[] | undefined =>
  loads && [...nodeNames].flatMap((name) => loads.get(name) ?? []);
