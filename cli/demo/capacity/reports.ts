import { stringify } from "yaml";
import { timestamp } from "../kubernetes/manifest.ts";
import { metadata } from "../objects.ts";

export const makeNodeMetrics = (name: string, usage: { cpu: string; memory: string }, at: number) => ({
  apiVersion: "metrics.k8s.io/v1beta1",
  kind: "NodeMetrics",
  metadata: metadata(name),
  timestamp: timestamp(at),
  window: "20s",
  usage,
});

export interface ScalingGroup {
  name: string;
  nodes: number;
  min: number;
  max: number;
  /** Why it cannot grow just now. */
  backoff?: { errorCode: string; errorMessage: string };
}

export const autoscalerConfigMap = (status: string) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: metadata("cluster-autoscaler-status", { namespace: "kube-system" }),
  data: { status },
});

export function makeAutoscalerStatus(groups: ScalingGroup[], at: number) {
  const time = timestamp(at);
  const nodeGroups = groups.map(({ name, nodes, min, max, backoff }) => ({
    name,
    health: {
      status: "Healthy",
      nodeCounts: { registered: { total: nodes, ready: nodes } },
      cloudProviderTarget: nodes,
      minSize: min,
      maxSize: max,
      lastProbeTime: time,
    },
    scaleUp: { status: backoff ? "Backoff" : "NoActivity", backoffInfo: backoff ?? {} },
  }));
  const clusterWide = { health: { status: "Healthy" }, scaleUp: { status: "NoActivity" } };
  return autoscalerConfigMap(stringify({ time, autoscalerStatus: "Running", clusterWide, nodeGroups }));
}
