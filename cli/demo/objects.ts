import { digest } from "../../shared/lib/hash.ts";
import { type Manifest, timestamp } from "./kubernetes/manifest.ts";

type Text = Record<string, string>;

export interface Meta {
  namespace?: string;
  labels?: Text;
  annotations?: Text;
  createdAt?: number;
  owner?: Manifest;
}

export interface PodShape {
  image?: string;
  requests?: Text;
  /** Merged into the pod's spec: tolerations, a node selector, other containers. */
  podSpec?: object;
}

/** A uid derived from the object's name, so that an owner can be referred to before it is applied. */
const uidOf = (kind: string, { namespace, name }: Manifest["metadata"]) =>
  digest([kind, namespace, name], 32).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");

export function metadata(name: string, { namespace, labels, annotations, createdAt, owner }: Meta = {}) {
  return {
    name,
    namespace,
    labels,
    annotations,
    creationTimestamp: createdAt === undefined ? undefined : timestamp(createdAt),
    ownerReferences: owner && [
      {
        apiVersion: owner.apiVersion,
        kind: owner.kind,
        name: owner.metadata.name,
        uid: owner.metadata.uid ?? uidOf(owner.kind, owner.metadata),
        controller: true,
      },
    ],
  };
}

/** The metadata of an object that owns others. */
export function ownerMetadata(kind: string, name: string, meta: Meta) {
  const base = metadata(name, meta);
  return { ...base, uid: uidOf(kind, base), generation: 1 };
}

export const condition = (type: string, holds: boolean, reason?: string, message?: string) => ({
  type,
  status: holds ? "True" : "False",
  reason,
  message,
});

export const makeNamespace = (name: string, meta?: Meta) => ({
  apiVersion: "v1",
  kind: "Namespace",
  metadata: metadata(name, meta),
  status: { phase: "Active" },
});

export interface NodeOptions extends Meta {
  cpu?: string;
  memory?: string;
  /** Further allocatable resources, or another pod limit. */
  allocatable?: Text;
  zone?: string;
  instanceType?: string;
  ready?: boolean;
  cordoned?: boolean;
  taints?: { key: string; value?: string; effect: string }[];
  providerID?: string;
  version?: string;
}

export function makeNode(name: string, options: NodeOptions = {}) {
  const { cpu = "4", memory = "16Gi", zone, instanceType, ready = true, cordoned, providerID } = options;
  const allocatable = { cpu, memory, pods: "110", ...options.allocatable };
  const labels = {
    "kubernetes.io/hostname": name,
    "kubernetes.io/os": "linux",
    "kubernetes.io/arch": "amd64",
    ...(zone && { "topology.kubernetes.io/zone": zone }),
    ...(instanceType && { "node.kubernetes.io/instance-type": instanceType }),
    ...options.labels,
  };
  const cordon = cordoned ? [{ key: "node.kubernetes.io/unschedulable", effect: "NoSchedule" }] : [];
  return {
    apiVersion: "v1",
    kind: "Node",
    metadata: metadata(name, { ...options, labels }),
    spec: { providerID, unschedulable: cordoned || undefined, taints: [...(options.taints ?? []), ...cordon] },
    status: {
      capacity: allocatable,
      allocatable,
      conditions: [condition("Ready", ready, ready ? "KubeletReady" : "KubeletNotReady")],
      nodeInfo: { kubeletVersion: options.version ?? "v1.34.3", osImage: "Ubuntu 24.04 LTS" },
    },
  };
}

const imageOf = (name: string, { image }: PodShape): string => image ?? `registry.example.com/${name}:1.0.0`;

export function podSpec(name: string, shape: PodShape) {
  const { requests = { cpu: "100m", memory: "128Mi" } } = shape;
  return { containers: [{ name, image: imageOf(name, shape), resources: { requests } }], ...shape.podSpec };
}

export interface PodOptions extends Meta, PodShape {
  /** Without one, the pod is pending. */
  node?: string;
  container?: string;
  ready?: boolean;
  phase?: string;
  /** Why its container is not running, such as CrashLoopBackOff. */
  waiting?: string;
  restarts?: number;
  /** How its container last ended. */
  lastExit?: { exitCode: number; reason: string };
  /** The scheduler's message, for a pod that fits nowhere. */
  unschedulable?: string;
}

export function makePod(name: string, options: PodOptions = {}) {
  const { node, container = "app", waiting, restarts = 0, unschedulable, createdAt } = options;
  const { phase = node ? "Running" : "Pending", ready = phase === "Running" && !waiting } = options;
  const since = createdAt === undefined ? undefined : timestamp(createdAt);
  const refusal = { ...condition("PodScheduled", false, "Unschedulable", unschedulable), lastTransitionTime: since };
  const state = waiting ? { waiting: { reason: waiting } } : { running: { startedAt: since } };
  const lastState = options.lastExit && { terminated: options.lastExit };
  const containerStatuses = [
    { name: container, image: imageOf(container, options), ready, restartCount: restarts, state, lastState },
  ];
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: metadata(name, { namespace: "default", ...options }),
    spec: { nodeName: node, ...podSpec(container, options) },
    status: node
      ? { phase, conditions: [condition("PodScheduled", true), condition("Ready", ready)], containerStatuses }
      : { phase, conditions: unschedulable ? [refusal] : [] },
  };
}

export interface WorkloadOptions extends Meta, PodShape {
  replicas?: number;
  /** By default, all replicas. */
  available?: number;
  /** Fewer than `replicas` means that a rollout is running. */
  updated?: number;
}

function controller(kind: string, name: string, options: WorkloadOptions) {
  const labels = { "app.kubernetes.io/name": name };
  return {
    apiVersion: "apps/v1",
    kind,
    metadata: ownerMetadata(kind, name, { namespace: "default", ...options, labels: { ...labels, ...options.labels } }),
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: podSpec(name, options) } },
  };
}

export function makeDeployment(name: string, options: WorkloadOptions = {}) {
  const { replicas = 3, available = replicas, updated = replicas } = options;
  const { spec, ...head } = controller("Deployment", name, options);
  const enough = available >= replicas - Math.floor(replicas / 4);
  const strategy = { type: "RollingUpdate", rollingUpdate: { maxSurge: "25%", maxUnavailable: "25%" } };
  return {
    ...head,
    spec: { ...spec, replicas, strategy },
    status: {
      observedGeneration: 1,
      replicas,
      updatedReplicas: updated,
      readyReplicas: available,
      availableReplicas: available,
      conditions: [
        condition("Available", enough, enough ? "MinimumReplicasAvailable" : "MinimumReplicasUnavailable"),
        condition("Progressing", true, updated < replicas ? "ReplicaSetUpdated" : "NewReplicaSetAvailable"),
      ],
    },
  };
}

export function makeStatefulSet(name: string, options: WorkloadOptions = {}) {
  const { replicas = 3, available = replicas, updated = replicas } = options;
  const { spec, ...head } = controller("StatefulSet", name, options);
  const updateRevision = `${name}-${digest(spec.template, 10)}`;
  return {
    ...head,
    spec: {
      ...spec,
      replicas,
      serviceName: name,
      updateStrategy: { type: "RollingUpdate", rollingUpdate: { partition: 0 } },
    },
    status: {
      observedGeneration: 1,
      replicas,
      updatedReplicas: updated,
      readyReplicas: available,
      availableReplicas: available,
      currentRevision: updated < replicas ? `${name}-${digest(updateRevision, 10)}` : updateRevision,
      updateRevision,
    },
  };
}

export function makeDaemonSet(name: string, options: WorkloadOptions = {}) {
  const { replicas = 3, available = replicas, updated = replicas } = options;
  const { spec, ...head } = controller("DaemonSet", name, options);
  return {
    ...head,
    spec: { ...spec, updateStrategy: { type: "RollingUpdate", rollingUpdate: { maxUnavailable: 1 } } },
    status: {
      observedGeneration: 1,
      desiredNumberScheduled: replicas,
      currentNumberScheduled: replicas,
      updatedNumberScheduled: updated,
      numberMisscheduled: 0,
      numberReady: available,
      numberAvailable: available,
    },
  };
}

export function makeReplicaSet(owner: Manifest, options: WorkloadOptions = {}) {
  const { name, namespace } = owner.metadata;
  const { replicas = 3, available = replicas, annotations, createdAt } = options;
  const { spec, ...head } = controller("ReplicaSet", name, options);
  const meta = { namespace, labels: head.metadata.labels, annotations, createdAt, owner };
  return {
    ...head,
    metadata: ownerMetadata("ReplicaSet", `${name}-${digest(spec.template, 10)}`, meta),
    spec: { ...spec, replicas },
    status: { observedGeneration: 1, replicas, readyReplicas: available, availableReplicas: available },
  };
}

/** A Deployment, its ReplicaSet and its pods, which are spread over `nodes`. Without nodes they are pending. */
export function makeWorkload(
  name: string,
  options: WorkloadOptions & Pick<PodOptions, "unschedulable"> & { nodes?: string[] } = {},
): Manifest[] {
  const { nodes = [], replicas = 3, available = nodes.length > 0 ? replicas : 0 } = options;
  const top = makeDeployment(name, { ...options, available });
  const owner = makeReplicaSet(top, { ...options, annotations: undefined, available });
  const pods = Array.from({ length: replicas }, (_, index) =>
    makePod(`${owner.metadata.name}-${digest([name, index], 5)}`, {
      ...options,
      labels: owner.metadata.labels,
      annotations: undefined,
      owner,
      container: name,
      node: nodes[index % nodes.length],
      ready: index < available,
    }),
  );
  return [top, owner, ...pods];
}
