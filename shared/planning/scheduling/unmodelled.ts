import type { Placement } from "../../kubernetes/placement.ts";
import { groupBy, unique } from "../../lib/collections.ts";
import { memoize } from "../../lib/memoize.ts";
import { type Pod, pod as podKind } from "../../resources/pod.ts";
import { Unmodelled } from "../model.ts";
import type { SchedulingCluster } from "./cluster.ts";
import { nodeRefusal } from "./node-rules.ts";
import { replicasIn, unitsOf } from "./room.ts";
import type { Simulation } from "./simulation.ts";

export type UnmodelledFlags = Partial<Record<Unmodelled, unknown>>;

export const listUnmodelled = (...flags: UnmodelledFlags[]): Unmodelled[] =>
  Unmodelled.options.filter((code) => flags.some((some) => some[code]));

export const unmodelledInPlacement = (placement: Placement): UnmodelledFlags => ({
  volumes: placement.usesVolumes,
  dynamic_resources: placement.usesDevices,
  pod_affinity: placement.podAffinity,
  scheduler: placement.scheduler,
  scheduling_gates: placement.gated,
});

/** Call this after placing pods, because only that reveals a namespace selector that cannot be evaluated. */
export const unmodelledInCluster = ({
  cluster,
  podIndex,
}: Pick<Simulation, "cluster" | "podIndex">): UnmodelledFlags => ({
  namespace_selector: podIndex.guessed,
  pending_pods: pendingPodsCompete(cluster),
  unread_pods: cluster.inventory.coverage(podKind).skipped,
});

/** Each kind of waiting pod is tried on every node. With more kinds than this, one is assumed to fit somewhere. */
const MAX_WAITING_PROFILES = 100;

/** Whether a pending pod may take room first. One that fits on no node, as most clusters have, takes none. */
const pendingPodsCompete = memoize(({ unscheduled, hosts }: SchedulingCluster): boolean => {
  const waiting = unscheduled.filter(isWaiting);
  if (!waiting.every(wasRefused)) return true;
  const profiles = [...groupBy(waiting, ({ placement }) => placement)].flatMap(([placement, pods]) =>
    unique(pods.map(({ requests }) => requests)).map((requests) => ({ placement, needs: unitsOf(requests) })),
  );
  if (profiles.length > MAX_WAITING_PROFILES) return true;
  return profiles.some(({ placement, needs }) =>
    hosts.some(
      ({ node, taints, room }) => replicasIn(room.free, needs).replicas > 0 && !nodeRefusal(node, taints, placement),
    ),
  );
});

/** Unlike in demand, a DaemonSet's waiting pod counts: it takes room like any other. */
const isWaiting = (pod: Pod) => !pod.deletedAt && !pod.placement.gated;

/** The default scheduler found no node for the pod, and no pods to preempt for it. */
const wasRefused = ({ unscheduled, nominatedNodeName, placement }: Pod) =>
  unscheduled?.reason === "Unschedulable" && !nominatedNodeName && !placement.scheduler;
