import { application } from "../../cli/demo/gitops-objects.ts";
import { condition } from "../../cli/demo/objects.ts";
import { DAY, iso } from "../../shared/lib/time.ts";
import { managedFieldsOf, NAMESPACES, nodeAt, nodeMetricsAt, nodeName, podAt, REPLICAS } from "./objects.ts";

/*
 * A cluster's objects as JSON text, made up from their position in the list. For each node there are 30 pods: 21 in
 * three Deployments, 8 in StatefulSets and one in a Job, so 30% have labels of their own. `version` counts an object's
 * changes.
 */

const DEPLOYMENT_PODS = 7;
const REVISIONS = 10;
const DEPLOYMENTS_IN_AN_APPLICATION = 5;
const GPU = "gpu.example.com";
const STARTED = Date.now();

const padded = (number, length = 5) => String(number).padStart(length, "0");
const scrambled = (number) => (Math.imul(number + 1, 0x9e3779b1) >>> 0).toString(16).padStart(8, "0");
const uidOf = (number, salt) => `${scrambled(number)}-${salt}-4000-8000-${scrambled(number + 7)}${salt}`;

/**
 * Serializes an object once, with a gap wherever `build` uses a value, so that gigabytes can be served cheaply. A value
 * whose name begins with `n_` is a number. Workloads differ in their rules, so there are five variants.
 */
function stencil(build) {
  const gaps = new Proxy({}, { get: (_, name) => `§${String(name)}§` });
  const variants = Array.from({ length: 5 }, (_, variant) => {
    const object = build(gaps, variant);
    Object.assign(object.metadata, { resourceVersion: gaps.rv, managedFields: managedFieldsOf(object) });
    return JSON.stringify(object)
      .replace(/"(§n_\w+§)"/g, "$1")
      .split("§");
  });
  return (values, variant = 0) =>
    variants[variant % 5].reduce((text, part, index) => text + (index % 2 ? values[part] : part), "");
}

/** A pod of `objects.ts`, with gaps for what differs between workloads. */
function podFor(v, variant) {
  const text = JSON.stringify(podAt(variant * REPLICAS, 1));
  const pod = JSON.parse(text.replaceAll(`service-${variant}`, v.app));
  const requests = { cpu: v.cpu, memory: v.memory };
  const resources = { requests, limits: { memory: v.memory } };
  Object.assign(pod.spec.containers[0], { image: v.image, resources });
  Object.assign(pod.status.containerStatuses[0], {
    resources,
    allocatedResources: requests,
    restartCount: v.n_version,
  });
  return pod;
}

const labelsOf = (v) => ({ "app.kubernetes.io/name": v.app, "app.kubernetes.io/instance": v.app, team: v.namespace });
const metadataOf = (v, name, labels, owner?) => ({
  name,
  namespace: v.namespace,
  uid: v.uid,
  generation: 1,
  creationTimestamp: v.created,
  labels: { ...labelsOf(v), ...labels },
  ownerReferences: owner && [{ apiVersion: "apps/v1", uid: v.ownerUid, controller: true, ...owner }],
});
function templateOf(v, variant) {
  const { nodeName: _, ...spec } = podFor(v, variant).spec;
  return {
    selector: { matchLabels: { "app.kubernetes.io/name": v.app } },
    template: { metadata: { labels: labelsOf(v) }, spec },
  };
}
const podStencil = (labels, owner, spec = {}) =>
  stencil((v, variant) => {
    const pod = podFor(v, variant);
    const metadata = metadataOf(v, v.name, labels(v), owner(v));
    return { ...pod, metadata, spec: { ...pod.spec, nodeName: v.node, ...spec } };
  });
const replicasOf = (count) => ({
  observedGeneration: 1,
  replicas: count,
  updatedReplicas: count,
  readyReplicas: count,
  availableReplicas: count,
});
const revised = (metadata, revision) => ({
  ...metadata,
  annotations: { "deployment.kubernetes.io/revision": revision },
});

const STENCILS = {
  deploymentPod: podStencil(
    (v) => ({ "pod-template-hash": v.hash }),
    (v) => ({ kind: "ReplicaSet", name: `${v.app}-${v.hash}` }),
  ),
  statefulPod: podStencil(
    (v) => ({
      "controller-revision-hash": `${v.app}-${v.hash}`,
      "statefulset.kubernetes.io/pod-name": v.name,
      "apps.kubernetes.io/pod-index": v.index,
    }),
    (v) => ({ kind: "StatefulSet", name: v.app }),
  ),
  jobPod: podStencil(
    (v) => ({ "batch.kubernetes.io/job-name": v.app, "batch.kubernetes.io/controller-uid": v.ownerUid }),
    (v) => ({ apiVersion: "batch/v1", kind: "Job", name: v.app }),
    { restartPolicy: "Never" },
  ),
  deployment: stencil((v, variant) => ({
    metadata: revised(metadataOf(v, v.app, {}), String(REVISIONS)),
    spec: {
      ...templateOf(v, variant),
      replicas: v.n_replicas,
      strategy: { type: "RollingUpdate", rollingUpdate: { maxSurge: "25%", maxUnavailable: "25%" } },
    },
    status: {
      ...replicasOf(v.n_replicas),
      conditions: [
        condition("Available", true, "MinimumReplicasAvailable", "Deployment has minimum availability."),
        condition("Progressing", true, "NewReplicaSetAvailable", `ReplicaSet "${v.app}" has successfully progressed.`),
      ].map((each) => ({ ...each, lastTransitionTime: v.created })),
    },
  })),
  replicaSet: stencil((v, variant) => ({
    metadata: revised(
      metadataOf(v, `${v.app}-${v.hash}`, { "pod-template-hash": v.hash }, { kind: "Deployment", name: v.app }),
      v.revision,
    ),
    spec: { ...templateOf(v, variant), replicas: v.n_replicas },
    status: replicasOf(v.n_replicas),
  })),
  statefulSet: stencil((v, variant) => ({
    metadata: metadataOf(v, v.app, {}),
    spec: { ...templateOf(v, variant), replicas: v.n_replicas, updateStrategy: { type: "RollingUpdate" } },
    status: { ...replicasOf(v.n_replicas), updateRevision: `${v.app}-${v.hash}` },
  })),
  job: stencil((v, variant) => ({
    metadata: metadataOf(v, v.app, {}),
    spec: { ...templateOf(v, variant), completions: 100, parallelism: 1, backoffLimit: 6 },
    status: { active: 1, succeeded: v.n_version, startTime: v.created },
  })),
  service: stencil((v) => ({
    metadata: metadataOf(v, v.app, { release: `r${v.n_version}` }),
    spec: {
      type: "ClusterIP",
      clusterIP: v.address,
      selector: { "app.kubernetes.io/name": v.app },
      ports: [{ name: "http", port: 80, targetPort: 8080, protocol: "TCP" }],
    },
    status: { loadBalancer: {} },
  })),
  autoscaler: stencil((v) => ({
    metadata: metadataOf(v, v.app, {}),
    spec: {
      scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: v.app },
      minReplicas: 2,
      maxReplicas: 40,
      metrics: [
        { type: "Resource", resource: { name: "cpu", target: { type: "Utilization", averageUtilization: 70 } } },
      ],
    },
    status: {
      currentReplicas: DEPLOYMENT_PODS,
      desiredReplicas: DEPLOYMENT_PODS,
      currentMetrics: [{ type: "Resource", resource: { name: "cpu", current: { averageUtilization: v.n_version } } }],
      conditions: [
        condition("AbleToScale", true, "ReadyForNewScale", "recommended size matches current size"),
        condition("ScalingActive", true, "ValidMetricFound", "the HPA was able to calculate a replica count"),
      ],
    },
  })),
};

const MANAGED = "apps/Deployment /Service /ConfigMap /Secret /ServiceAccount policy/PodDisruptionBudget"
  .concat(" networking.k8s.io/Ingress networking.k8s.io/NetworkPolicy")
  .split(" ")
  .map((each) => each.split("/"));

/** Each collection by its path, with `at(index, version, resourceVersion)` in the order of an API server's list. */
export function collectionsOf(nodes) {
  const [deployments, statefulSets, jobs] = [3 * nodes, 0.8 * nodes, nodes];
  const family = (prefix, namespaces, total, salt) => (index, version, rv) => ({
    app: `${prefix}-${padded(index)}`,
    namespace: `${namespaces}-${padded(Math.floor((index * NAMESPACES) / total), 2)}`,
    uid: uidOf(index, salt),
    ownerUid: uidOf(index, salt),
    hash: `9${scrambled(index)}f`,
    created: iso(Date.UTC(2026, 0, 5) + index * 61_000),
    image: `registry.example.com/${prefix}-${padded(index)}:1.${index % 40}.0`,
    cpu: `${100 + (index % 17) * 50}m`,
    memory: `${128 + (index % 31) * 64}Mi`,
    n_version: version,
    rv,
  });
  const job = family("run", "batch", jobs, "000a");
  const stateful = family("db", "data", statefulSets, "000b");
  const web = family("web", "team", deployments, "000c");

  function pod(index, version, rv) {
    const own = { uid: uidOf(index, "000d"), node: nodeName(index % nodes) };
    const make = (stencilOf, valuesOf, workload, name, more?) => {
      const values = valuesOf(workload, version, rv);
      return stencilOf(Object.assign(values, own, more, { name: name(values) }), workload);
    };
    if (index < jobs) return make(STENCILS.jobPod, job, index, ({ app }) => `${app}-${scrambled(index).slice(3)}`);
    if (index < jobs + statefulSets * REPLICAS) {
      const [workload, replica] = [Math.floor((index - jobs) / REPLICAS), (index - jobs) % REPLICAS];
      return make(STENCILS.statefulPod, stateful, workload, ({ app }) => `${app}-${replica}`, { index: replica });
    }
    const position = index - jobs - statefulSets * REPLICAS;
    const suffix = `${position % DEPLOYMENT_PODS}${scrambled(index).slice(4)}`;
    const name = ({ app, hash }) => `${app}-${hash}-${suffix}`;
    return make(STENCILS.deploymentPod, web, Math.floor(position / DEPLOYMENT_PODS), name);
  }

  /** One change in ten is a new image, and the others are a new number of replicas. */
  function deployment(index, version, rv) {
    const values = web(index, version, rv);
    const image = Math.floor(index / 100) % 10 === 0 ? `${values.image}${version || ""}` : values.image;
    return STENCILS.deployment({ ...values, image, n_replicas: DEPLOYMENT_PODS + version }, index);
  }

  function replicaSet(index, version, rv) {
    const [workload, age] = [Math.floor(index / REVISIONS), index % REVISIONS];
    const values = web(workload, version, rv);
    const n_replicas = (age === REVISIONS - 1 ? DEPLOYMENT_PODS : 0) + version;
    const own = { uid: uidOf(index, "000e"), hash: age + values.hash.slice(1), revision: age + 1, n_replicas };
    return STENCILS.replicaSet({ ...values, ...own, created: iso(Date.parse(values.created) + age * DAY) }, workload);
  }

  function argoApplication(index, version, resourceVersion) {
    const workloads = Array.from({ length: DEPLOYMENTS_IN_AN_APPLICATION }, (_, n) =>
      web(index * DEPLOYMENTS_IN_AN_APPLICATION + n, 0, ""),
    );
    const resources = workloads.flatMap(({ app: name, namespace }) =>
      MANAGED.map(([group, kind]) => ({ group, version: "v1", kind, namespace, name })),
    );
    const syncs = Array.from({ length: 10 }, (_, n) => {
      const startedAt = STARTED - (11 - n) * DAY + index * 1000;
      return { revisions: [scrambled(index * 10 + n).repeat(5)], startedAt, finishedAt: startedAt + 30_000 };
    });
    const { metadata, status, ...rest } = application(`app-${padded(index)}`, { syncs, resources });
    const reconciledAt = iso(STARTED + version * 1000);
    return JSON.stringify({ ...rest, metadata: { ...metadata, resourceVersion }, status: { ...status, reconciledAt } });
  }

  // An API server lists nodes by name.
  const byName = Array.from({ length: nodes }, (_, index) => index).sort((a, b) =>
    nodeName(a) < nodeName(b) ? -1 : 1,
  );
  const gpuNode = (index) => nodeName(byName[index * 20]);
  const slice = (index, version, resourceVersion) => ({
    metadata: { name: `${gpuNode(index)}-${GPU}`, resourceVersion },
    spec: {
      driver: GPU,
      nodeName: gpuNode(index),
      pool: { name: gpuNode(index), generation: 1 + version, resourceSliceCount: 1 },
      devices: Array.from({ length: 8 }, (_, n) => ({ name: `gpu-${n}`, capacity: { memory: { value: "80Gi" } } })),
    },
  });
  const claim = (index, version, resourceVersion) => {
    const result = {
      request: "gpu",
      driver: GPU,
      pool: gpuNode(index >> 2),
      device: `gpu-${(index + 4 * version) % 8}`,
    };
    return {
      metadata: { name: `gpu-${padded(index)}`, namespace: "batch-00", resourceVersion },
      spec: { devices: { requests: [{ name: "gpu", exactly: { deviceClassName: GPU } }] } },
      status: { allocation: { devices: { results: [result] } } },
    };
  };

  const json = (make) => (index, version, rv) => JSON.stringify(make(index, version, rv));
  const simple = (stencilOf, valuesOf, more?) => (index, version, rv) =>
    stencilOf({ ...valuesOf(index, version, rv), ...more?.(index, version) }, index);
  const address = (index) => ({ address: `10.96.${index >> 8}.${index & 255}` });
  return {
    "/api/v1/nodes": { count: nodes, at: json((index) => nodeAt(byName[index])), isSteady: true },
    "/apis/metrics.k8s.io/v1beta1/nodes": {
      count: nodes,
      at: json((index) => nodeMetricsAt(byName[index])),
      isSteady: true,
    },
    "/api/v1/pods": { count: 30 * nodes, at: pod },
    "/api/v1/services": { count: deployments, at: simple(STENCILS.service, web, address) },
    "/apis/apps/v1/deployments": { count: deployments, at: deployment },
    "/apis/apps/v1/replicasets": { count: deployments * REVISIONS, at: replicaSet },
    "/apis/apps/v1/statefulsets": {
      count: statefulSets,
      at: simple(STENCILS.statefulSet, stateful, (_, version) => ({ n_replicas: REPLICAS + version })),
    },
    "/apis/batch/v1/jobs": { count: jobs, at: simple(STENCILS.job, job) },
    "/apis/autoscaling/v2/horizontalpodautoscalers": {
      count: nodes,
      at: simple(STENCILS.autoscaler, (index, version, rv) => web(index * 3, version, rv)),
    },
    "/apis/argoproj.io/v1alpha1/applications": {
      count: deployments / DEPLOYMENTS_IN_AN_APPLICATION,
      at: argoApplication,
    },
    "/apis/resource.k8s.io/v1/resourceslices": { count: nodes / 20, at: json(slice) },
    "/apis/resource.k8s.io/v1/resourceclaims": { count: nodes / 5, at: json(claim) },
  };
}
