import { requireObserved } from "../../capacity/access.ts";
import { zoneOf } from "../../capacity/labels.ts";
import { cached } from "../../capacity/memoize.ts";
import type { Placement } from "../../kubernetes/placement.ts";
import type { ResourceList } from "../../kubernetes/quantity.ts";
import type { Labels } from "../../kubernetes/selectors.ts";
import type { Taint } from "../../kubernetes/taints.ts";
import type { Inventory } from "../../resources/inventory.ts";
import { type Node, node as nodeKind } from "../../resources/node.ts";
import { isFinished, isScheduled, type Pod, pod as podKind } from "../../resources/pod.ts";
import { effectiveTaints } from "./node-rules.ts";
import { emptyRoom, occupy, type Room, unitsOf } from "./room.ts";

/** Everything about a pod that the scheduler looks at. */
export interface PodProfile {
  namespace: string;
  labels?: Labels;
  requests: ResourceList;
  placement: Placement;
}

/** Pods of one owner that look the same to the scheduler. */
export interface PodGroup extends PodProfile {
  sample: Pod;
  /** The node of each pod, so a node may appear more than once. */
  hosts: Host[];
}

/** A node, with the pods that run on it and the room that they leave. */
export interface Host {
  node: Node;
  zone?: string;
  taints: Taint[];
  room: Room;
  /** The group of each pod, so a group may appear more than once. */
  pods: PodGroup[];
}

export interface SchedulingCluster {
  inventory: Inventory;
  hosts: Host[];
  groups: PodGroup[];
  /** The pods that have no node and have not finished. */
  unscheduled: Pod[];
}

/** Refuses to go on without nodes or pods: a node whose pods were not seen would look empty. */
export function clusterOf(inventory: Inventory): SchedulingCluster {
  requireObserved(inventory, nodeKind);
  requireObserved(inventory, podKind);
  const hosts = new Map(inventory.list(nodeKind).map((node) => [node.name, hostOf(node)]));
  const groups: PodGroup[] = [];
  const unscheduled: Pod[] = [];
  const podGroupOf = groupFinder(groups);

  let group: PodGroup | undefined;
  // Only one pod of each group is kept, which on a large cluster saves more memory than a simulation needs.
  for (const pod of inventory.stream(podKind)) {
    if (!pod.nodeName && !isFinished(pod)) unscheduled.push(pod);
    const host = isScheduled(pod) ? hosts.get(pod.nodeName ?? "") : undefined;
    if (!host) continue;
    if (!group || !isSameGroup(pod, group.sample)) group = podGroupOf(pod);
    group.hosts.push(host);
    host.pods.push(group);
    occupy(host.room, unitsOf(pod.requests), pod.placement.hostPorts);
  }
  return { inventory, hosts: [...hosts.values()], groups, unscheduled };
}

const hostOf = (node: Node): Host => ({
  node,
  zone: zoneOf(node.labels),
  taints: effectiveTaints(node),
  room: emptyRoom(node.allocatable),
  pods: [],
});

/** A group for pods like this one, with none of them on a node yet. */
export function newPodGroup(sample: Pod): PodGroup {
  const { namespace = "", labels, requests, placement } = sample;
  return { namespace, labels, requests, placement, sample, hosts: [] };
}

/** Replicas are adjacent in the pod list and share their parts, so comparing references groups most of them. */
const isSameGroup = (a: Pod, b: Pod) =>
  a.owner?.controller &&
  a.owner === b.owner &&
  a.namespace === b.namespace &&
  a.labels === b.labels &&
  a.requests === b.requests &&
  a.placement === b.placement &&
  a.deletedAt === b.deletedAt;

/** Finds a pod's group, or adds one to `groups`. A pod is compared in depth only if its owner already has a group. */
function groupFinder(groups: PodGroup[]): (pod: Pod) => PodGroup {
  const firsts = new Map<string, PodGroup>();
  const others = new Map<string, PodGroup>();
  const keyOf = groupKeys();

  function begin(sample: Pod): PodGroup {
    const group = newPodGroup(sample);
    groups.push(group);
    return group;
  }

  return (pod) => {
    const first = cached(firsts, sourceOf(pod), () => begin(pod));
    if (first.sample === pod || keyOf(first.sample) === keyOf(pod)) return first;
    return cached(others, keyOf(pod), () => begin(pod));
  };
}

const sourceOf = ({ namespace, name, owner }: Pod) =>
  `${namespace} ${owner?.controller ? `${owner.kind}/${owner.name}` : name}`;

function groupKeys(): (pod: Pod) => string {
  const byText = new Map<string, number>();
  const byIdentity = new Map<object | undefined, number>();
  const numberFor = (part: object | undefined) => cached(byText, JSON.stringify(part), () => byText.size);
  const id = (part: object | undefined) => cached(byIdentity, part, numberFor);

  return (pod) =>
    `${sourceOf(pod)} ${id(pod.labels)} ${id(pod.requests)} ${id(pod.placement)} ${pod.deletedAt === undefined}`;
}
