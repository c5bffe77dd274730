import { createHash } from "node:crypto";
import { condition, makeNode } from "../../cli/demo/objects.ts";
import { isObject } from "../../shared/lib/collections.ts";

export const REPLICAS = 10;
export const NAMESPACES = 50;
const SINCE = "2026-01-05T09:30:00Z";
const ZONE = "topology.kubernetes.io/zone";

const hex = (seed, length) => createHash("sha256").update(String(seed)).digest("hex").slice(0, length);
const uid = (seed) => hex(seed, 32).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
const since = (each) => ({ ...each, lastTransitionTime: SINCE });

export const nodeName = (index) => `ip-10-${index >> 8}-${index & 255}-17.eu-west-1.compute.internal`;

export function nodeAt(index) {
  const labels = { "eks.amazonaws.com/nodegroup": `general-${index % 6}` };
  const zone = `eu-west-1${"abc"[index % 3]}`;
  const shape = { cpu: "31850m", memory: "126Gi", instanceType: "m7i.8xlarge" };
  const base = makeNode(nodeName(index), { ...shape, zone, labels, providerID: `aws:///${zone}/i-${hex(index, 17)}` });
  const pressures = ["Memory", "Disk", "PID"].map((what) =>
    condition(`${what}Pressure`, false, `KubeletHasNo${what}Pressure`, `kubelet has no ${what} pressure`),
  );
  const conditions = [...pressures, ...base.status.conditions].map(since);
  const images = Array.from({ length: 20 }, (_, image) => ({
    names: [`registry.example.com/app-${image}@sha256:${hex(image, 64)}`],
    sizeBytes: 90_000_000 + image,
  }));
  return { ...base, status: { ...base.status, conditions, images } };
}

export const nodeMetricsAt = (index) => ({
  metadata: { name: nodeName(index) },
  timestamp: new Date().toISOString(),
  usage: { cpu: `${Math.round(Math.random() * 2e10)}n`, memory: `${Math.round(Math.random() * 1e8)}Ki` },
});

function templateOf(workload, name) {
  const labels = { "app.kubernetes.io/name": name, "pod-template-hash": hex(name, 10), team: `team-${workload % 20}` };
  const labelSelector = { matchLabels: { "app.kubernetes.io/name": name } };
  const apart = [{ topologyKey: "kubernetes.io/hostname", labelSelector }];
  const constraints = [
    { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: apart } } },
    {
      topologySpreadConstraints: [{ topologyKey: ZONE, maxSkew: 1, whenUnsatisfiable: "DoNotSchedule", labelSelector }],
    },
  ];
  const requests = { cpu: `${100 + (workload % 17) * 50}m`, memory: `${128 + (workload % 31) * 64}Mi` };
  const app = {
    name: "app",
    image: `registry.example.com/${name}:1.${workload % 40}.0`,
    env: Array.from({ length: 10 }, (_, n) => ({ name: `SETTING_${n}`, value: hex(name + n, 24) })),
    ports: [{ name: "http", containerPort: 8080, protocol: "TCP" }],
    resources: { requests, limits: { memory: requests.memory } },
    readinessProbe: { httpGet: { path: "/healthz", port: 8080, scheme: "HTTP" }, periodSeconds: 10 },
    volumeMounts: [{ name: "settings", mountPath: "/etc/app", readOnly: true }],
  };
  const proxy = {
    name: "proxy",
    image: "registry.example.com/proxy:2.4.1",
    resources: { requests: { cpu: "50m", memory: "64Mi" } },
  };
  const tolerations = ["not-ready", "unreachable"].map((state) => ({
    key: `node.kubernetes.io/${state}`,
    operator: "Exists",
    effect: "NoExecute",
    tolerationSeconds: 300,
  }));
  const volumes = [{ name: "settings", configMap: { name } }];
  return { labels, spec: { containers: [app, proxy], tolerations, volumes, ...constraints[workload % 5] } };
}

/** A running pod with a sidecar. Its workload has ten replicas, and two workloads in five keep theirs apart. */
export function podAt(index, nodes, restarts = 0) {
  const workload = Math.floor(index / REPLICAS);
  const name = `service-${workload}`;
  const { labels, spec } = templateOf(workload, name);
  const owner = `${name}-${labels["pod-template-hash"]}`;
  const statusOf = (container) => ({
    name: container.name,
    image: container.image,
    imageID: `registry.example.com/${container.name}@sha256:${hex(container.image, 64)}`,
    containerID: `containerd://${hex(container.name + index, 64)}`,
    ready: true,
    started: true,
    restartCount: restarts,
    state: { running: { startedAt: SINCE } },
    resources: container.resources,
    allocatedResources: container.resources.requests,
  });
  const stages = ["PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled"];
  return {
    metadata: {
      name: `${owner}-${hex(index, 4)}${index % REPLICAS}`,
      namespace: `team-${workload % NAMESPACES}`,
      uid: uid(index),
      creationTimestamp: SINCE,
      labels,
      annotations: { "checksum/settings": hex(name, 64) },
      ownerReferences: [{ apiVersion: "apps/v1", kind: "ReplicaSet", name: owner, uid: uid(owner), controller: true }],
    },
    spec: { ...spec, nodeName: nodeName(index % nodes) },
    status: {
      phase: "Running",
      startTime: SINCE,
      conditions: stages.map((type) => ({ ...since(condition(type, true)), lastProbeTime: null })),
      containerStatuses: spec.containers.map(statusOf),
    },
  };
}

function fieldsOf(value) {
  const keyed = Array.isArray(value)
    ? value.map((item) => [`k:${JSON.stringify({ name: item.name ?? item.type })}`, item])
    : Object.entries(isObject(value) ? value : {}).map(([key, item]) => [`f:${key}`, item]);
  return Object.fromEntries(keyed.map(([key, item]) => [key, fieldsOf(item)]));
}

/** What a real API server would add: two fifths of a pod's bytes, which are parsed and thrown away. */
export const managedFieldsOf = ({ spec, status }) =>
  Object.entries({ spec, status }).map(([part, value]) => ({
    manager: part === "spec" ? "kube-controller-manager" : "kubelet",
    operation: "Update",
    apiVersion: "v1",
    time: SINCE,
    fieldsType: "FieldsV1",
    fieldsV1: fieldsOf({ [part]: value }),
  }));

/** Another hundredth of the pods each round, evenly spread, so that hardly a chunk of storage is left alone. */
export const hundredthOf = (pods, round) => Array.from({ length: pods / 100 }, (_, n) => n * 100 + (round % 100));
