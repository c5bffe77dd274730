import { DAY, HOUR, MINUTE, SECOND } from "../../../shared/lib/time.ts";
import type { Manifest } from "../kubernetes/manifest.ts";
import { makeNamespace, makeWorkload } from "../objects.ts";
import type { Moment } from "../scene.ts";
import type { DemoCluster } from "../world/cluster.ts";
import { makeNodeClass, step } from "./karpenter-objects.ts";
import { DemoPool, type Machine } from "./pool.ts";

const GPU = "nvidia.com/gpu";

const COMPUTE: Machine = {
  instanceType: "c7i.2xlarge",
  capacityType: "spot",
  capacity: { cpu: "8", memory: "16Gi", pods: "58" },
  allocatable: { cpu: "7910m", memory: "14Gi", pods: "58" },
};

const ACCELERATED: Machine = {
  instanceType: "g6.xlarge",
  capacityType: "on-demand",
  capacity: { cpu: "4", memory: "16Gi", pods: "58", [GPU]: "1" },
  allocatable: { cpu: "3920m", memory: "14Gi", pods: "58", [GPU]: "1" },
};

const oneOf = (key: string, ...values: string[]) => ({ key, operator: "In", values });
const onPool = (pool: string, taint: string) => ({
  nodeSelector: { "karpenter.sh/nodepool": pool },
  tolerations: [{ key: taint, operator: "Exists" }],
});

const noRoom = ({ nodes: { size } }: DemoCluster, full: number, resource: string) =>
  `0/${size} nodes are available: ${full} Insufficient ${resource}, ${size - full} node(s) didn't match Pod's node affinity/selector.`;

/** Three pools: one that grows and shrinks, one of GPUs that is at its limit, and one whose class is broken. */
export function runKarpenter(cluster: DemoCluster, startedAt: number): (moment: Moment) => void {
  const createdAt = startedAt - 90 * DAY;
  cluster.api.apply([makeNamespace("media"), makeNamespace("ml"), makeNodeClass("default", { createdAt })]);
  const play = batchPool(cluster, startedAt);
  gpuPool(cluster, startedAt);

  const brokeAt = startedAt - 3 * HOUR;
  cluster.api.apply(makeNodeClass("graviton", { createdAt: brokeAt, fault: "No subnet matches its selector" }));
  new DemoPool(cluster, "arm", {
    createdAt: brokeAt,
    nodeClass: "graviton",
    limits: { cpu: "32" },
    requirements: [oneOf("kubernetes.io/arch", "arm64")],
    conditions: [step("Ready", "False", brokeAt, "UnhealthyDependents", "NodeClassReady=False")],
  });
  return play;
}

function gpuPool(cluster: DemoCluster, startedAt: number): void {
  const pool = new DemoPool(cluster, "gpu", {
    createdAt: startedAt - 40 * DAY,
    limits: { [GPU]: "2" },
    requirements: [oneOf("karpenter.k8s.aws/instance-family", "g6"), oneOf("karpenter.sh/capacity-type", "on-demand")],
    taints: [{ key: GPU, effect: "NoSchedule" }],
  });
  const nodes = [6, 2].map((days) => pool.add(ACCELERATED, startedAt - days * DAY));
  const shape = { namespace: "ml", requests: { cpu: "2", memory: "8Gi", [GPU]: "1" }, podSpec: onPool("gpu", GPU) };
  const unschedulable = noRoom(cluster, nodes.length, GPU);
  cluster.api.apply([
    ...makeWorkload("image-search", { ...shape, replicas: 2, nodes, createdAt: startedAt - 2 * DAY }),
    ...makeWorkload("ranker-training", { ...shape, replicas: 3, unschedulable, createdAt: startedAt - 47 * MINUTE }),
  ]);
}

const CYCLE = 8 * MINUTE;
const NO_STOCK = { reason: "InsufficientInstanceCapacity", message: "The zone has no spot c7i.2xlarge to give" };

function batchPool(cluster: DemoCluster, startedAt: number): (moment: Moment) => void {
  const pool = new DemoPool(cluster, "batch", {
    createdAt: startedAt - 90 * DAY,
    limits: { cpu: "48", memory: "96Gi" },
    requirements: [oneOf("karpenter.sh/capacity-type", "spot", "on-demand"), oneOf("kubernetes.io/arch", "amd64")],
    taints: [{ key: "example.com/batch", effect: "NoSchedule" }],
  });
  const shape = {
    namespace: "media",
    requests: { cpu: "3", memory: "5Gi" },
    podSpec: onPool("batch", "example.com/batch"),
  };
  const steady = [30, 5].map((hours) => pool.add(COMPUTE, startedAt - hours * HOUR));
  cluster.api.apply(
    makeWorkload("thumbnails", { ...shape, replicas: 4, nodes: steady, createdAt: startedAt - 5 * HOUR }),
  );

  let burst: Manifest[] = [];
  function transcode(createdAt: number, nodes: string[]) {
    burst = makeWorkload("transcoder", {
      ...shape,
      replicas: 2,
      nodes,
      createdAt,
      unschedulable: noRoom(cluster, 2, "cpu"),
    });
    cluster.api.apply(burst);
  }

  return ({ cue, now }) => {
    const extra = pool.claims[steady.length];
    if (cue(0, CYCLE)) {
      transcode(now, []);
      pool.launch(COMPUTE, now, NO_STOCK);
    }
    if (!extra) return;
    if (cue(30 * SECOND, CYCLE)) {
      pool.remove(extra);
      pool.launch(COMPUTE, now);
    }
    if (cue(90 * SECOND, CYCLE)) transcode(now, [pool.join(extra, now)]);
    if (cue(5 * MINUTE, CYCLE)) cluster.api.remove(burst);
    if (cue(6 * MINUTE, CYCLE)) pool.tell(extra, "DisruptionTerminating", { at: now, message: "The node is empty" });
    if (cue(6.5 * MINUTE, CYCLE)) pool.remove(extra);
  };
}
