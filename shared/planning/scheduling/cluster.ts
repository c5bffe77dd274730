import { requireObserved } from "../../capacity/access.ts";
import { zoneOf } from "../../capacity/labels.ts";
import type { Placement } from "../../kubernetes/placement.ts";
import type { ResourceList } from "../../kubernetes/quantity.ts";
import type { Labels } from "../../kubernetes/selectors.ts";
import type { Taint } from "../../kubernetes/taints.ts";
import { sortBy } from "../../lib/collections.ts";
import { cached } from "../../lib/memoize.ts";
import { type Inventory, recordKey } from "../../resources/inventory.ts";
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

/** Controllers give each replica its own value of these, which would make every such pod a group of its own. */
const REPLICA_LABELS = [
  "statefulset.kubernetes.io/pod-name",
  "apps.kubernetes.io/pod-index",
  "batch.kubernetes.io/job-completion-index",
];

/**
 * Refuses to go on without nodes or pods: a node whose pods were not seen would look empty. A label that tells replicas
 * apart is left out unless `question` or the rules of some pod mention it.
 */
export function clusterOf(inventory: Inventory, question?: object): SchedulingCluster {
  requireObserved(inventory, nodeKind);
  requireObserved(inventory, podKind);
  const ignored = unmentionedIn(question, REPLICA_LABELS);
  const cluster = groupPods(inventory, ignored);
  const stillIgnored = [...cluster.groups, ...cluster.unscheduled].reduce(
    (labels, { placement: { podAffinity, podAntiAffinity, spread } }) =>
      unmentionedIn([podAffinity, podAntiAffinity, spread], labels),
    ignored,
  );
  return stillIgnored.length === ignored.length ? cluster : groupPods(inventory, stillIgnored);
}

function unmentionedIn(value: object | undefined, labels: string[]): string[] {
  const text = JSON.stringify(value ?? null);
  return labels.filter((label) => !text.includes(label));
}

function groupPods(inventory: Inventory, ignoredLabels: readonly string[]): SchedulingCluster {
  const hosts = new Map(inventory.list(nodeKind).map((node) => [node.name, hostOf(node)]));
  const groups: PodGroup[] = [];
  const unscheduled: Pod[] = [];
  const podGroupOf = groupFinder(groups, ignoredLabels);

  let latest: { pod: Pod; group: PodGroup } | undefined;
  // Only one pod of each group is kept, which on a large cluster saves more memory than a simulation needs.
  for (const pod of inventory.scan(podKind)) {
    if (!pod.nodeName && !isFinished(pod)) unscheduled.push(pod);
    const host = isScheduled(pod) ? hosts.get(pod.nodeName ?? "") : undefined;
    if (!host) continue;
    if (!latest || !isSameGroup(pod, latest.pod, ignoredLabels)) latest = { pod, group: podGroupOf(pod) };
    const { group } = latest;
    group.hosts.push(host);
    host.pods.push(group);
    occupy(host.room, unitsOf(group.requests), group.placement.hostPorts);
  }
  // An array that grew by `push` has room to spare, which here is more than it holds.
  for (const group of groups) group.hosts = group.hosts.slice();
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

/** Looks something up for each group. It goes in the order of the stored records, so that each chunk is read once. */
export function lookUpEach<T>(items: readonly { group: PodGroup }[], find: (sample: Pod) => T): (group: PodGroup) => T {
  const inOrder = sortBy(items, ({ group }) => recordKey(group.sample));
  const found = new Map(inOrder.map(({ group }) => [group, find(group.sample)]));
  return (group) => found.get(group) ?? find(group.sample);
}

/** Replicas are adjacent in the pod list and share their parts, so comparing references groups most of them. */
const isSameGroup = (a: Pod, b: Pod, ignoredLabels: readonly string[]) =>
  a.owner?.controller &&
  a.owner === b.owner &&
  a.namespace === b.namespace &&
  a.requests === b.requests &&
  a.placement === b.placement &&
  a.deletedAt === b.deletedAt &&
  (a.labels === b.labels ||
    (includes(a.labels, b.labels, ignoredLabels) && includes(b.labels, a.labels, ignoredLabels)));

function includes(labels: Labels | undefined, others: Labels | undefined, ignored: readonly string[]): boolean {
  for (const key in others) if (labels?.[key] !== others[key] && !ignored.includes(key)) return false;
  return true;
}

/** Finds a pod's group, or adds one to `groups`. A pod is compared in depth only if its owner already has a group. */
function groupFinder(groups: PodGroup[], ignoredLabels: readonly string[]): (pod: Pod) => PodGroup {
  const firsts = new Map<string, PodGroup>();
  const others = new Map<string, PodGroup>();
  const sampleOf = sampleMaker(ignoredLabels);
  let namespace: string | undefined;

  function begin(sample: Pod): PodGroup {
    const group = newPodGroup(sample);
    groups.push(group);
    return group;
  }

  return (pod) => {
    // Pods come a namespace at a time, and no group spans two.
    if (pod.namespace !== namespace) for (const known of [firsts, others]) known.clear();
    namespace = pod.namespace;
    const sample = sampleOf(pod);
    const first = cached(firsts, sourceOf(sample), () => begin(sample));
    if (first.sample === sample || keyOf(first.sample) === keyOf(sample)) return first;
    return cached(others, keyOf(sample), () => begin(sample));
  };
}

const sourceOf = ({ name, owner }: Pod) => (owner?.controller ? `${owner.kind}/${owner.name}` : name);

const keyOf = (pod: Pod) =>
  JSON.stringify([sourceOf(pod), pod.labels, pod.requests, pod.placement, pod.deletedAt === undefined]);

/** Keeps of a pod what planning reads, and shares the parts that unrelated workloads have in common. */
function sampleMaker(ignoredLabels: readonly string[]): (pod: Pod) => Pod {
  const parts = new Map<string, object>();
  const shared = <T extends object>(part: T) => cached(parts, JSON.stringify(part), () => part) as T;
  const containers: Pod["containers"] = [];

  return (pod) => {
    const { labels, owner, placement } = pod;
    const hasOwnRules = placement.podAffinity ?? placement.podAntiAffinity ?? placement.spread;
    return {
      ...pod,
      uid: undefined,
      nodeName: undefined,
      containers,
      owner: owner && { ...owner, uid: undefined },
      labels: ignoredLabels.some((key) => labels?.[key] !== undefined)
        ? Object.fromEntries(Object.entries(labels ?? {}).filter(([key]) => !ignoredLabels.includes(key)))
        : labels,
      requests: shared(pod.requests),
      limits: pod.limits && shared(pod.limits),
      placement: hasOwnRules
        ? { ...placement, tolerations: placement.tolerations && shared(placement.tolerations) }
        : shared(placement),
    };
  };
}
