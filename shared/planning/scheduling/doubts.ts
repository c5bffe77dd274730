import { memoize } from "../../capacity/memoize.ts";
import type { Placement } from "../../kubernetes/placement.ts";
import { groupBy, unique } from "../../lib/collections.ts";
import { isFinished, type Pod, pod as podKind } from "../../resources/pod.ts";
import { Unmodelled } from "../model.ts";
import type { SchedulingCluster } from "./cluster.ts";
import type { Layout } from "./layout.ts";
import { nodeRefusal } from "./node-rules.ts";
import { replicasIn, unitsOf } from "./room.ts";

export type Doubts = Partial<Record<Unmodelled, unknown>>;

export const listDoubts = (...doubts: Doubts[]): Unmodelled[] =>
  Unmodelled.options.filter((code) => doubts.some((some) => some[code]));

export const placementDoubts = (placement: Placement): Doubts => ({
  volumes: placement.usesVolumes,
  dynamic_resources: placement.usesDevices,
  pod_affinity: placement.podAffinity,
  scheduler: placement.scheduler,
  scheduling_gates: placement.gated,
});

/** To be asked after the rules have run, since it is they that find a selector they cannot evaluate. */
export const clusterDoubts = ({ cluster, neighbours }: Pick<Layout, "cluster" | "neighbours">): Doubts => ({
  namespace_selector: neighbours.guessed,
  pending_pods: hasRivals(cluster),
  unread_pods: cluster.inventory.coverage(podKind).skipped,
});

/** Each is held against every node. With more, some are taken to compete. */
const MAX_WAITING_SHAPES = 100;

/** Most clusters have a pod that fits nowhere, and that one takes room from nobody. */
const hasRivals = memoize(({ inventory, hosts }: SchedulingCluster): boolean => {
  const waiting = inventory.list(podKind).filter(isWaiting);
  if (!waiting.every(wasRefused)) return true;
  const shapes = [...groupBy(waiting, ({ placement }) => placement)].flatMap(([placement, pods]) =>
    unique(pods.map(({ requests }) => requests)).map((requests) => ({ placement, needs: unitsOf(requests) })),
  );
  if (shapes.length > MAX_WAITING_SHAPES) return true;
  return shapes.some(({ placement, needs }) =>
    hosts.some(
      ({ node, taints, room }) => replicasIn(room.free, needs).replicas > 0 && !nodeRefusal(node, taints, placement),
    ),
  );
});

/** Unlike in demand, a DaemonSet's waiting pod counts: it takes room like any other. */
const isWaiting = (pod: Pod) => !pod.nodeName && !isFinished(pod) && !pod.deletedAt && !pod.placement.gated;

/** By the default scheduler, which found no pods to preempt for it either. */
const wasRefused = ({ unscheduled, nominatedNodeName, placement }: Pod) =>
  unscheduled?.reason === "Unschedulable" && !nominatedNodeName && !placement.scheduler;
