import { expect, test } from "vitest";
import { makeDeployment } from "../../../cli/demo/objects.ts";
import { conditions, detailOf, manifestsOf, verdictOf } from "../../support/resources.ts";

const ref = { apiVersion: "apps/v1", kind: "Deployment", name: "web" };
const hpa = manifestsOf("autoscaling/v2", "HorizontalPodAutoscaler", {
  scaleTargetRef: ref,
  minReplicas: 2,
  maxReplicas: 10,
});
const vpa = manifestsOf("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", { targetRef: ref });
const cronHpa = manifestsOf("tkestack.io/v1", "CronHPA", { scaleTargetRef: ref });
const web = makeDeployment("web", { namespace: "shop", requests: { cpu: "500m", memory: "1Gi" } });

const oldHpa = (text, spec?, status?) => ({
  ...hpa(spec, status, { annotations: { "autoscaling.alpha.kubernetes.io/conditions": text } }),
  apiVersion: "autoscaling/v1",
});
const limited = {
  currentReplicas: 10,
  desiredReplicas: 10,
  ...conditions("AbleToScale=True", "ScalingLimited=True/TooManyReplicas"),
};
const office = {
  crons: [
    { schedule: "0 8 * * 1-5", targetReplicas: 9 },
    { schedule: "0 19 * * *", targetReplicas: 2 },
  ],
};

test.each([
  ["a new HPA", hpa(), "Progressing"],
  ["a working HPA", hpa({}, conditions("AbleToScale=True", "ScalingActive=True")), "Healthy"],
  ["an HPA at its maximum", hpa({}, limited), "Healthy"],
  ["an HPA without its target", hpa({}, conditions("AbleToScale=False/FailedGetScale")), "Degraded"],
  [
    "an HPA able to scale, but blind",
    hpa({}, conditions("AbleToScale=True", "ScalingActive=False/FailedGetExternalMetric")),
    "Degraded",
  ],
  [
    "an HPA without a container's metric",
    hpa({}, conditions("AbleToScale=True", "ScalingActive=False/FailedGetContainerResourceMetric")),
    "Degraded",
  ],
  [
    "an HPA of a workload scaled to zero",
    hpa({}, conditions("AbleToScale=True", "ScalingActive=False/ScalingDisabled")),
    "Healthy",
  ],
  ["an HPA that backs off", hpa({}, conditions("AbleToScale=False/BackoffBoth")), "Progressing"],
  ["a version 1 HPA", oldHpa(JSON.stringify(limited.conditions)), "Healthy"],
  ["a version 1 HPA with a mangled annotation", oldHpa("[{"), "Progressing"],
  ["a new VPA", vpa(), "Progressing"],
  [
    "a VPA that only recommends",
    vpa({ updatePolicy: { updateMode: "Off" } }, conditions("RecommendationProvided=True", "LowConfidence=True")),
    "Healthy",
  ],
  ["a VPA with no pods", vpa({}, conditions("RecommendationProvided=True", "NoPodsMatched=True")), "Unknown"],
  ["an unsupported VPA", vpa({}, conditions("NoPodsMatched=True", "ConfigUnsupported=True")), "Degraded"],
  ["a CronHPA", cronHpa(office), "Healthy"],
  ["a CronHPA with a bad schedule", cronHpa({ crons: [{ schedule: "0 25 * * *" }] }), "Degraded"],
])("%s", (_, object, health) => {
  expect(verdictOf(object).health).toBe(health);
});

test("each of the five metric types is paired with its own reading, in whatever order they come", () => {
  const queue = (name) => ({ name: "depth", selector: { matchLabels: { queue: name } } });
  const cases = [
    [
      "Resource",
      "resource",
      { name: "cpu" },
      { averageUtilization: 60 },
      { averageUtilization: 90, averageValue: "450m" },
    ],
    [
      "ContainerResource",
      "containerResource",
      { name: "cpu", container: "proxy" },
      { averageValue: "200m" },
      { averageValue: "50m" },
    ],
    ["Pods", "pods", { metric: { name: "rps" } }, { averageValue: "1k" }, { averageValue: "800" }],
    [
      "Object",
      "object",
      { metric: { name: "rps" }, describedObject: { kind: "Ingress", name: "web" } },
      { value: "10k" },
      { value: "20k" },
    ],
    ["External", "external", { metric: queue("a") }, { value: "100" }, { value: "10" }],
    ["External", "external", { metric: queue("b") }, { value: "100" }, { value: "300" }],
  ];
  const metrics = cases.map(([type, key, source, target]) => ({ type, [key]: { ...source, target } }));
  const currentMetrics = cases
    .map(([type, key, source, , current]) => ({ type, [key]: { ...source, current } }))
    .reverse();
  const detail = detailOf(hpa({ metrics }, { currentMetrics }));
  expect(detail.metrics.map(({ ratio }) => ratio)).toEqual([1.5, 0.25, 0.8, 2, 0.1, 3]);
  expect(detail.metrics.map(({ current }) => current)).toEqual(cases.map((entry) => entry[4]));
});

test("a metric that could not be read has no current value", () => {
  const metrics = [{ type: "Resource", resource: { name: "cpu", target: { averageUtilization: 60 } } }];
  expect(detailOf(hpa({ metrics }, { currentMetrics: [{ type: "" }] })).metrics).toEqual([
    { type: "Resource", name: "cpu", target: { averageUtilization: 60 } },
  ]);
});

test("a version 1 CPU percentage becomes a metric", () => {
  const { metrics } = detailOf(
    oldHpa("[]", { targetCPUUtilizationPercentage: "50" }, { currentCPUUtilizationPercentage: 0 }),
  );
  expect(metrics).toMatchObject([
    { name: "cpu", target: { averageUtilization: 50 }, current: { averageUtilization: 0 }, ratio: 0 },
  ]);
});

test.each([
  ["wants more than it may have", hpa({}, limited), true],
  [
    "is held at its minimum",
    hpa({}, { currentReplicas: 2, ...conditions("ScalingLimited=True/TooFewReplicas") }),
    false,
  ],
  ["is on its way down", hpa({}, { currentReplicas: 10, desiredReplicas: 7 }), false],
  ["has a fixed size", hpa({ minReplicas: 10 }, { currentReplicas: 10, desiredReplicas: 10 }), false],
])("whether an HPA that %s is pinned", (_, object, pinned) => {
  expect(detailOf(object).pinnedAtMaximum).toBe(pinned);
});

test("an autoscaler's workload is found, missing, or unsaid when it cannot be read", () => {
  expect(detailOf(hpa(), [web]).workload).toMatchObject({ health: "Healthy", replicas: { desired: 3, available: 3 } });
  expect(detailOf(hpa()).workload.health).toBe("Missing");
  expect(detailOf(hpa(), [web], { Deployment: { state: "denied" } }).workload).not.toHaveProperty("health");
});

test("a workload names what scales it, and not what scales its namesakes", () => {
  const strangers = [
    hpa({}, {}, { namespace: "other" }),
    hpa({ scaleTargetRef: { ...ref, kind: "StatefulSet" } }, {}, { name: "a" }),
  ];
  expect(detailOf(web, strangers).autoscalers).toEqual({});
  expect(detailOf(web, [...strangers, hpa({}, limited), vpa(), cronHpa(office)]).autoscalers).toEqual({
    hpa: { name: "web", minReplicas: 2, maxReplicas: 10, pinnedAtMaximum: true },
    vpa: { name: "web" },
    cronHpa: { name: "web", group: "tkestack.io", nextChange: { at: "2027-03-10T19:00:00.000Z", targetReplicas: 2 } },
  });
});

test("a recommendation stands against the present requests, even those that a Rollout borrows", () => {
  const status = {
    recommendation: { containerRecommendations: [{ containerName: "web", target: { cpu: 1, memory: "268435456" } }] },
  };
  const rollout = manifestsOf("argoproj.io/v1alpha1", "Rollout")({ workloadRef: ref });
  for (const targetRef of [ref, { ...ref, apiVersion: rollout.apiVersion, kind: "Rollout" }]) {
    expect(detailOf(vpa({ targetRef }, status), [web, rollout]).recommendations).toMatchObject([
      { requests: { cpu: "500m", memory: "1Gi" }, ratio: { cpu: 2, memory: 0.25 } },
    ]);
  }
});
