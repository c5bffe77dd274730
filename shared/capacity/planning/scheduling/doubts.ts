import type { Placement } from "../../../kubernetes/placement.ts";
import { isFinished, type Pod, pod as podKind } from "../../../resources/pod.ts";
import { Unmodelled } from "../model.ts";
import type { Layout } from "./layout.ts";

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
export const clusterDoubts = ({
  cluster: { inventory },
  neighbours,
}: Pick<Layout, "cluster" | "neighbours">): Doubts => ({
  namespace_selector: neighbours.guessed,
  pending_pods: inventory.list(podKind).some(competes),
  unread_pods: inventory.coverage(podKind).skipped,
});

/** Unlike in demand, a DaemonSet's waiting pod counts: it takes room like any other. */
const competes = (pod: Pod) => !pod.nodeName && !isFinished(pod) && !pod.deletedAt && !pod.placement.gated;
