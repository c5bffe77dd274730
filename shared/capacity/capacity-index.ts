import { nodePool } from "../resources/karpenter/kinds.ts";
import { type NodeSample, nodeMetrics } from "../resources/node-metrics.ts";
import { countPending, type PendingPods } from "../resources/pending.ts";
import { isDaemon, isFinished, type Pod, pod } from "../resources/pod.ts";
import { type Demand, demandOf } from "./demand/grouping.ts";
import { type ClusterSnapshot, envelopeOf } from "./envelope.ts";
import { type Membership, membershipOf } from "./karpenter/membership.ts";
import type { CapacityEnvelope, Unserved } from "./model/envelope.ts";
import { observed } from "./observed.ts";
import { type Workload, workloadGrouper } from "./workloads.ts";

/** A cluster snapshot with the indexes that all capacity answers share. What was not observed is undefined. */
export interface CapacityIndex extends ClusterSnapshot {
  envelope: Unserved<CapacityEnvelope>;
  membership: Membership;
  samples: ReadonlyMap<string, NodeSample>;
  /** The scheduled, unfinished pods, by the name of their node. */
  podsByNode?: ReadonlyMap<string, readonly Pod[]>;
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
    membership: membershipOf(inventory),
    byWorkload: workloadGrouper(inventory),
  };

  const all = observed(inventory, pod);
  if (!all) return index;
  const wanted = new Set(namespaces);
  const pods = namespaces ? all.filter(({ namespace = "" }) => wanted.has(namespace)) : all;
  if (namespaces) {
    const narrowed = { scope: "explicit_namespaces", namespaces: [...namespaces], itemCount: pods.length } as const;
    Object.assign(envelope.coverage.pods, narrowed);
    Object.assign(envelope.coverage.workloads, narrowed);
  }

  const { podsByNode, unbound, waitingDaemons } = sortPods(pods);
  const pools = observed(inventory, nodePool) && index.membership;
  return {
    ...index,
    podsByNode,
    pending: countPending(pods),
    waitingDaemons,
    demand: demandOf(index.byWorkload(unbound), inventory, pools),
  };
}

function sortPods(pods: readonly Pod[]) {
  const podsByNode = new Map<string, Pod[]>();
  const unbound: Pod[] = [];
  const waitingDaemons: Pod[] = [];
  for (const member of pods) {
    if (isFinished(member)) continue;
    if (member.nodeName === undefined) {
      if (member.deletedAt === undefined) (isDaemon(member) ? waitingDaemons : unbound).push(member);
      continue;
    }
    const neighbours = podsByNode.get(member.nodeName);
    if (neighbours) neighbours.push(member);
    else podsByNode.set(member.nodeName, [member]);
  }
  return { podsByNode, unbound, waitingDaemons };
}

export function podsOn({ podsByNode }: CapacityIndex, nodeNames: Iterable<string>): Pod[] | undefined {
  if (!podsByNode) return undefined;
  const pods: Pod[] = [];
  for (const name of nodeNames) for (const member of podsByNode.get(name) ?? []) pods.push(member);
  return pods;
}
