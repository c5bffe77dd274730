import { MINUTE } from "../../../../shared/lib/time.ts";
import type { Manifest } from "../../kubernetes/manifest.ts";
import { condition } from "../../objects.ts";
import type { DemoCluster } from "../../world/cluster.ts";
import { inShop } from "./shop-object.ts";

const hpa = inShop("autoscaling/v2", "HorizontalPodAutoscaler");
const vpa = inShop("autoscaling.k8s.io/v1", "VerticalPodAutoscaler");
const cronHpa = inShop("extensions.tkestack.io/v1", "CronHPA");
const refTo = (name: string) => ({ apiVersion: "apps/v1", kind: "Deployment", name });

/** The autoscalers only report the replicas that the shop's script has set. Checkout in Europe is at its maximum. */
export function autoscalers(cluster: DemoCluster, now: number): Manifest[] {
  const wave = Math.sin(now / MINUTE) / 20;
  const isPinned = cluster.site.name === "prod-eu";
  const weekdays = [
    { schedule: "0 6 * * 1-5", targetReplicas: 6 },
    { schedule: "0 20 * * *", targetReplicas: 3 },
  ];
  return [
    horizontal(cluster, "storefront", 24, 0.95 + wave),
    horizontal(cluster, "checkout", isPinned ? 6 : 12, (isPinned ? 1.3 : 0.95) + wave),
    vertical("search", 640, 5120),
    vertical("recommendations", 220, 1280),
    cronHpa("public-api", { scaleTargetRef: refTo("public-api"), crons: weekdays }),
  ];
}

function horizontal(cluster: DemoCluster, name: string, maxReplicas: number, load: number): Manifest {
  const { pods, spec } = cluster.app(name);
  const cpu = (value: object) => ({ type: "Resource", resource: { name: "cpu", ...value } });
  const rate = (value: object) => ({ type: "Pods", pods: { metric: { name: "requests_per_second" }, ...value } });
  const isLimited = load > 1.1 && spec.replicas >= maxReplicas;
  return hpa(
    name,
    {
      scaleTargetRef: refTo(name),
      minReplicas: Math.min(3, spec.replicas),
      maxReplicas,
      metrics: [
        cpu({ target: { type: "Utilization", averageUtilization: 70 } }),
        rate({ target: { type: "AverageValue", averageValue: "200" } }),
      ],
      behavior: {
        scaleDown: { stabilizationWindowSeconds: 300, policies: [{ type: "Percent", value: 50, periodSeconds: 60 }] },
      },
    },
    {
      currentReplicas: pods.length,
      desiredReplicas: spec.replicas,
      currentMetrics: [
        cpu({ current: { averageUtilization: Math.round(70 * load) } }),
        rate({ current: { averageValue: String(Math.round(150 * load)) } }),
      ],
      conditions: [
        condition("AbleToScale", true, "ReadyForNewScale"),
        condition("ScalingActive", true, "ValidMetricFound"),
        condition("ScalingLimited", isLimited, isLimited ? "TooManyReplicas" : "DesiredWithinRange"),
      ],
    },
  );
}

function vertical(name: string, cpu: number, memory: number): Manifest {
  const times = (factor: number) => ({ cpu: `${cpu * factor}m`, memory: `${memory * factor}Mi` });
  const recommended = {
    containerName: name,
    lowerBound: times(0.75),
    target: times(1),
    uncappedTarget: times(1),
    upperBound: times(1.5),
  };
  return vpa(
    name,
    { targetRef: refTo(name), updatePolicy: { updateMode: "Off" } },
    {
      recommendation: { containerRecommendations: [recommended] },
      conditions: [condition("RecommendationProvided", true)],
    },
  );
}
