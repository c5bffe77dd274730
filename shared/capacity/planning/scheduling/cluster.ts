import type { Placement } from "../../../kubernetes/placement.ts";
import type { ResourceList } from "../../../kubernetes/quantity.ts";
import { type Labels, labelOf } from "../../../kubernetes/selectors.ts";
import type { Taint } from "../../../kubernetes/taints.ts";
import type { Inventory } from "../../../resources/inventory.ts";
import { type Node, node as nodeKind } from "../../../resources/node.ts";
import { isScheduled, type Pod, pod as podKind } from "../../../resources/pod.ts";
import { requireObserved } from "../../access.ts";
import { ZONE_LABEL } from "../../labels.ts";
import { cached } from "../../memoize.ts";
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

export interface Cluster {
  inventory: Inventory;
  hosts: Host[];
  cohorts: Cohort[];
}

/** Refuses to go on without nodes or pods: a node whose pods were not seen would look empty. */
export function clusterOf(inventory: Inventory): Cluster {
  requireObserved(inventory, nodeKind);
  requireObserved(inventory, podKind);
  const hosts = new Map(inventory.list(nodeKind).map((node) => [node.name, hostOf(node)]));
  const cohorts = new Map<string, Cohort>();
  const keyOf = cohortKeys();

  let cohort: Cohort | undefined;
  for (const pod of inventory.list(podKind)) {
    const host = isScheduled(pod) ? hosts.get(pod.nodeName ?? "") : undefined;
    if (!host) continue;
    const { namespace = "", labels, requests, placement } = pod;
    if (!cohort || !isTwin(pod, cohort.sample)) {
      cohort = cached(cohorts, keyOf(pod), () => ({ namespace, labels, requests, placement, sample: pod, hosts: [] }));
    }
    cohort.hosts.push(host);
    host.residents.push(cohort);
    occupy(host.room, unitsOf(requests), placement.hostPorts);
  }
  return { inventory, hosts: [...hosts.values()], cohorts: [...cohorts.values()] };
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

function cohortKeys(): (pod: Pod) => string {
  const byText = new Map<string, number>();
  const byIdentity = new Map<object | undefined, number>();
  const numberFor = (part: object | undefined) => cached(byText, JSON.stringify(part), () => byText.size);
  const id = (part: object | undefined) => cached(byIdentity, part, numberFor);

  return ({ namespace, name, owner, labels, requests, placement, deletedAt }) => {
    const source = owner?.controller ? `${owner.kind}/${owner.name}` : name;
    return `${namespace} ${source} ${id(labels)} ${id(requests)} ${id(placement)} ${deletedAt === undefined}`;
  };
}
