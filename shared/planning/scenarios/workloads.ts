import { type ResourceRef, refKey } from "../../kubernetes/object.ts";
import { placementOf } from "../../kubernetes/placement.ts";
import { podRequests } from "../../kubernetes/requests.ts";
import { type Labels, labelOf } from "../../kubernetes/selectors.ts";
import { cached } from "../../lib/memoize.ts";
import type { Inventory } from "../../resources/inventory.ts";
import { kindKey, refOf } from "../../resources/kind.ts";
import { isObserved } from "../../resources/observed.ts";
import { workloadOf } from "../../resources/ownership.ts";
import { type Pod, pod as podKind } from "../../resources/pod.ts";
import { deployment } from "../../resources/workloads/deployment.ts";
import { statefulSet } from "../../resources/workloads/stateful-set.ts";
import { newPodGroup, type PodGroup, type SchedulingCluster } from "../scheduling/cluster.ts";

/** Its workloads serve the cluster itself, so they neither follow the load nor move to another cluster. */
export const SYSTEM_NAMESPACE = "kube-system";

/** A workload whose number of replicas can be raised. */
export interface ScalableWorkload {
  ref: ResourceRef;
  labels?: Labels;
  desired: number;
  /** Its pods that have a node, and those that wait for one. */
  scheduled: number;
  waiting: number;
  /** What a new replica would be like: the newest of its pods. */
  group: PodGroup;
  /** It has no pod, so only its containers' requests are known. */
  hasNoPod?: true;
}

const NOT_SCALABLE = ["apps/DaemonSet", "batch/Job", "/Node"];

export function scalableWorkloads({ inventory, groups, unscheduled }: SchedulingCluster): ScalableWorkload[] {
  const kinds = new Map(inventory.kinds.map((kind) => [kindKey(kind), kind]));
  const workloads = new Map<string, Omit<ScalableWorkload, "desired">>();
  function count(group: PodGroup, scheduled: number, waiting: number) {
    const { owner, deletedAt, runsOnce, createdAt = 0 } = group.sample;
    if (!owner?.controller || NOT_SCALABLE.includes(kindKey(owner)) || deletedAt || runsOnce) return;
    const ref = ownerRefOf(group.sample, inventory);
    const workload = cached(workloads, refKey(ref), () => ({ ref, scheduled: 0, waiting: 0, group }));
    workload.scheduled += scheduled;
    workload.waiting += waiting;
    if (createdAt > (workload.group.sample.createdAt ?? 0)) workload.group = group;
  }
  for (const group of groups) count(group, group.hosts.length, 0);
  for (const pod of unscheduled) count(newPodGroup(pod), 0, 1);

  const withPods = Array.from(workloads.values(), (workload): ScalableWorkload => {
    const { ref, scheduled, waiting } = workload;
    const kind = kinds.get(kindKey(ref));
    const record = kind && inventory.get(kind, ref.name, ref.namespace);
    const desired = (record && kind.replicas?.(record).desired) ?? scheduled + waiting;
    return Object.assign(workload, { labels: record?.labels, desired });
  });
  return withPods.concat(withoutPods(inventory, (ref) => workloads.has(refKey(ref))));
}

export const ownerRefOf = (pod: Pod, inventory: Inventory): ResourceRef =>
  deploymentOf(pod, inventory) ?? workloadOf(pod, inventory);

/** A Deployment names its ReplicaSets after itself. Going by that spares loading them, and they outnumber the pods. */
function deploymentOf({ owner, labels, namespace }: Pod, inventory: Inventory): ResourceRef | undefined {
  const suffix = `-${labelOf(labels, "pod-template-hash")}`;
  if (owner?.kind !== "ReplicaSet" || !owner.name.endsWith(suffix)) return undefined;
  const record = inventory.get(deployment, owner.name.slice(0, -suffix.length), namespace);
  return record && refOf(deployment, record);
}

/** Workloads that want replicas and have none, as when a quota refuses them all. */
function withoutPods(inventory: Inventory, hasPods: (ref: ResourceRef) => boolean): ScalableWorkload[] {
  const found: ScalableWorkload[] = [];
  for (const kind of [deployment, statefulSet].filter((each) => isObserved(inventory, each))) {
    for (const record of kind === deployment ? inventory.scan(deployment) : inventory.scan(statefulSet)) {
      const { name, namespace, labels, desired, containers } = record;
      const ref = refOf(kind, record);
      if (desired === 0 || hasPods(ref)) continue;
      const requests = podRequests({ containers: containers.map(({ requests }) => ({ resources: { requests } })) });
      const group = newPodGroup(plannedPod({ name, namespace, requests, placement: placementOf({}) }));
      found.push({ ref, labels, desired, scheduled: 0, waiting: 0, group, hasNoPod: true });
    }
  }
  return found;
}

/** The record of a pod that does not exist yet. */
export function plannedPod(fields: Pick<Pod, "name" | "namespace" | "labels" | "requests" | "placement">): Pod {
  const blank = podKind.read({ metadata: { name: fields.name } });
  if (!blank) throw new Error("A pod with only a name must be readable.");
  return { ...blank, ...fields };
}

/** What the fleet needs to know of a workload to move its replicas between clusters. */
export interface WorkloadSize {
  ref: ResourceRef;
  replicas: number;
  /** The same in each cluster, even where a release's name makes the workloads' names differ. */
  application?: string;
}

export const workloadSizes = (cluster: SchedulingCluster): WorkloadSize[] =>
  scalableWorkloads(cluster)
    .filter(({ ref, desired }) => desired > 0 && ref.namespace !== SYSTEM_NAMESPACE)
    .map(({ ref, desired, group: { labels } }) => {
      const name = labelOf(labels, "app.kubernetes.io/name");
      const component = labelOf(labels, "app.kubernetes.io/component") ?? "";
      return { ref, replicas: desired, application: name && `${ref.namespace}/${name}/${component}` };
    });
