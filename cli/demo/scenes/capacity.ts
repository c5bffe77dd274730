import { digest } from "../../../shared/lib/hash.ts";
import { MINUTE, SECOND } from "../../../shared/lib/time.ts";
import { runKarpenter } from "../capacity/karpenter.ts";
import { makeAutoscalerStatus, makeNodeMetrics, type ScalingGroup } from "../capacity/reports.ts";
import { makeWorkload } from "../objects.ts";
import type { Scene } from "../scene.ts";
import type { DemoCluster } from "../world/cluster.ts";

const SCALING_GROUP_ID = "6ac8f1d2-0b7e-4c59-93aa-51e0c27d84b6";
const NO_QUOTA = { errorCode: "OutOfResource", errorMessage: "The subscription's quota of cores is used up" };

/** Karpenter on prod-us and the cluster autoscaler on three others. All but staging have metrics. */
export const capacity: Scene = ({ clusters, startedAt }) => {
  const playKarpenter = runKarpenter(clusters["prod-us"], startedAt);
  const { "prod-eu": europe, "prod-ap": asia, analytics } = clusters;
  const scaled: [DemoCluster, ScalingGroup[]][] = [
    [europe, [{ name: `eks-general-${SCALING_GROUP_ID}`, nodes: europe.site.nodes, min: 6, max: 11 }]],
    [asia, [{ name: "gke-prod-ap-general-grp", nodes: asia.site.nodes, min: 3, max: 9 }]],
    [
      analytics,
      [
        { name: "aks-general-31415926-vmss", nodes: analytics.site.nodes, min: 3, max: 8, backoff: NO_QUOTA },
        { name: "aks-seasonal-27182818-vmss", nodes: 0, min: 0, max: 20 },
      ],
    ],
  ];

  const nodes = analytics.nodes.size;
  analytics.api.apply(
    makeWorkload("year-end-report", {
      namespace: "default",
      replicas: 2,
      requests: { cpu: "7600m", memory: "48Gi" },
      createdAt: startedAt - 18 * MINUTE,
      unschedulable: `0/${nodes} nodes are available: ${nodes} Insufficient cpu.`,
    }),
  );

  const samplers = Object.values(clusters)
    .filter((cluster) => cluster !== clusters.staging)
    .map(metricsServer);
  function report(now: number) {
    for (const [cluster, groups] of scaled) cluster.api.apply(makeAutoscalerStatus(groups, now));
    for (const sample of samplers) sample(now);
  }

  report(startedAt);
  return {
    tick(moment) {
      playKarpenter(moment);
      if (moment.cue(0, 30 * SECOND)) report(moment.now);
    },
  };
};

/** A node uses a share of what its apps request. The share rises and falls, at different times for each node. */
function metricsServer(cluster: DemoCluster): (now: number) => void {
  let shown: ReturnType<typeof makeNodeMetrics>[] = [];
  return (now) => {
    cluster.api.remove(shown.filter(({ metadata }) => !cluster.nodes.has(metadata.name)));
    shown = [...cluster.nodes].map(([name, { taints }]) => {
      const swell = Math.sin(now / (4 * MINUTE) + Number.parseInt(digest(name, 2), 16));
      // The pods on tainted nodes are not apps, so their use is added here.
      const [ownCpu, ownMemory] = taints?.length ? [3000, 8000] : [0, 0];
      const cpu = 120 + (ownCpu + cluster.requested(name, "cpu")) * (0.55 + 0.15 * swell);
      const memory = 700 + (ownMemory + cluster.requested(name, "memory")) * (0.75 + 0.03 * swell);
      return makeNodeMetrics(name, { cpu: `${Math.round(cpu)}m`, memory: `${Math.round(memory)}Mi` }, now);
    });
    cluster.api.apply(shown);
  };
}
