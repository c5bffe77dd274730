import { requireObserved } from "../../capacity/access.ts";
import { ZONE_LABEL } from "../../capacity/labels.ts";
import { cached } from "../../capacity/memoize.ts";
import type { Placement } from "../../kubernetes/placement.ts";
import type { ResourceList } from "../../kubernetes/quantity.ts";
import { type Labels, labelOf } from "../../kubernetes/selectors.ts";
import type { Taint } from "../../kubernetes/taints.ts";
import type { Inventory } from "../../resources/inventory.ts";
import { type Node, node as nodeKind } from "../../resources/node.ts";
import { isScheduled, type Pod, pod as podKind } from "../../resources/pod.ts";
import { effectiveTaints } from "./node-rules.ts";
import { emptyRoom, occupy, type Room, unitsOf } from "./room.ts";

/** All that the scheduler asks about a pod. */
export interface Shape {
  namespace: string;
  labels?: Labels;
  requests: ResourceList;
  placement: Placement;
}

/** Scheduled pods of one owner that are alike in every way that matters here. */
export interface Cohort extends Shape {
  sample: Pod;
  /** One entry for each pod. */
  hosts: Host[];
}

export interface Host {
  node: Node;
  zone?: string;
  taints: Taint[];
  room: Room;
  /** One entry for each pod. */
  residents: Cohort[];
}

export interface SchedulingCluster {
  inventory: Inventory;
  hosts: Host[];
  cohorts: Cohort[];
}

/** Refuses to go on without nodes or pods: a node whose pods were not seen would look empty. */
export function clusterOf(inventory: Inventory): SchedulingCluster {
  requireObserved(inventory, nodeKind);
  requireObserved(inventory, podKind);
  const hosts = new Map(inventory.list(nodeKind).map((node) => [node.name, hostOf(node)]));
  const cohorts: Cohort[] = [];
  const cohortOf = cohortFinder(cohorts);

  let cohort: Cohort | undefined;
  for (const pod of inventory.list(podKind)) {
    const host = isScheduled(pod) ? hosts.get(pod.nodeName ?? "") : undefined;
    if (!host) continue;
    if (!cohort || !isTwin(pod, cohort.sample)) cohort = cohortOf(pod);
    cohort.hosts.push(host);
    host.residents.push(cohort);
    occupy(host.room, unitsOf(pod.requests), pod.placement.hostPorts);
  }
  return { inventory, hosts: [...hosts.values()], cohorts };
}

const hostOf = (node: Node): Host => ({
  node,
  zone: labelOf(node.labels, ZONE_LABEL) ?? labelOf(node.labels, "failure-domain.beta.kubernetes.io/zone"),
  taints: effectiveTaints(node),
  room: emptyRoom(node.allocatable),
  residents: [],
});

/** Replicas are next to each other in the list, so most need no key. */
const isTwin = (a: Pod, b: Pod) =>
  a.owner?.controller &&
  a.owner === b.owner &&
  a.namespace === b.namespace &&
  a.labels === b.labels &&
  a.requests === b.requests &&
  a.placement === b.placement &&
  a.deletedAt === b.deletedAt;

/** Adds each new cohort to `cohorts`. Most owners have one, and then its parts need never be compared. */
function cohortFinder(cohorts: Cohort[]): (pod: Pod) => Cohort {
  const firsts = new Map<string, Cohort>();
  const others = new Map<string, Cohort>();
  const keyOf = cohortKeys();

  function begin(sample: Pod): Cohort {
    const { namespace = "", labels, requests, placement } = sample;
    const cohort = { namespace, labels, requests, placement, sample, hosts: [] };
    cohorts.push(cohort);
    return cohort;
  }

  return (pod) => {
    const first = cached(firsts, sourceOf(pod), () => begin(pod));
    if (first.sample === pod || keyOf(first.sample) === keyOf(pod)) return first;
    return cached(others, keyOf(pod), () => begin(pod));
  };
}

const sourceOf = ({ namespace, name, owner }: Pod) =>
  `${namespace} ${owner?.controller ? `${owner.kind}/${owner.name}` : name}`;

function cohortKeys(): (pod: Pod) => string {
  const byText = new Map<string, number>();
  const byIdentity = new Map<object | undefined, number>();
  const numberFor = (part: object | undefined) => cached(byText, JSON.stringify(part), () => byText.size);
  const id = (part: object | undefined) => cached(byIdentity, part, numberFor);

  return (pod) =>
    `${sourceOf(pod)} ${id(pod.labels)} ${id(pod.requests)} ${id(pod.placement)} ${pod.deletedAt === undefined}`;
}
