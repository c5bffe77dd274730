import * as z from "zod";
import { Condition, Conditions, findCondition, isTrue } from "../../kubernetes/conditions.ts";
import { IntOrString, Metadata } from "../../kubernetes/object.ts";
import { parseJson } from "../../lib/json.ts";
import { degraded, healthy, progressing } from "../health.ts";
import { defineKind } from "../kind.ts";
import { explain, NOT_REPORTED } from "../verdicts.ts";
import { count, optionalObject, optionalText, rows } from "../wire.ts";
import { Metric, pairMetrics, WireMetric } from "./metrics.ts";
import { ScaledWorkload, scaledWorkload, TargetRef } from "./target.ts";

const FAILURES = /^(Failed(Get|Update)Scale|FailedGet\w+Metric|FailedComputeMetricsReplicas|InvalidSelector)$/;

const ScalingRules = optionalObject({
  stabilizationWindowSeconds: count,
  selectPolicy: optionalText,
  tolerance: IntOrString.optional(),
  policies: rows({ type: optionalText, value: count, periodSeconds: count }),
});
const Behavior = optionalObject({ scaleUp: ScalingRules, scaleDown: ScalingRules });

const WireAutoscaler = z.object({
  metadata: Metadata,
  spec: optionalObject({
    scaleTargetRef: TargetRef,
    minReplicas: count,
    maxReplicas: count,
    metrics: z.array(WireMetric).optional(),
    behavior: Behavior,
    targetCPUUtilizationPercentage: IntOrString.optional(),
  }),
  status: optionalObject({
    currentReplicas: count,
    desiredReplicas: count,
    lastScaleTime: optionalText,
    currentMetrics: z.array(WireMetric).optional(),
    conditions: Conditions,
    currentCPUUtilizationPercentage: count,
  }),
});

export const HpaDetail = z
  .object({
    workload: ScaledWorkload,
    phase: z.enum(["Ready", "NotReady", "Disabled"]).describe("Disabled while the workload is scaled to zero."),
    minReplicas: z.number(),
    maxReplicas: count,
    currentReplicas: count,
    desiredReplicas: count.describe("Absent until the autoscaler has been able to compute it."),
    pinnedAtMaximum: z.boolean().describe("More load can add no replica."),
    metrics: z.array(Metric),
    behavior: Behavior,
    lastScaleTime: optionalText,
    conditions: z.array(Condition),
  })
  .meta({ id: "HpaDetail" });
export type HpaDetail = z.infer<typeof HpaDetail>;

export const horizontalAutoscaler = defineKind({
  group: "autoscaling",
  kind: "HorizontalPodAutoscaler",
  plural: "horizontalpodautoscalers",
  versions: ["v2", "v2beta2", "v1", "v2beta1"],
  namespaced: true,
  most: 20_000,
  schema: WireAutoscaler,
  reduce({ metadata, spec = {}, status = {} }) {
    const { minReplicas = 1, maxReplicas } = spec;
    const { currentReplicas } = status;
    const conditions = status.conditions ?? annotatedConditions(metadata) ?? [];
    // The controller leaves `desiredReplicas` at 0 until it has computed one, which it cannot do without metrics.
    const wantsZero = isTrue(conditions, "ScalingActive") || phaseOf(conditions) === "Disabled";
    const desiredReplicas = status.desiredReplicas === 0 && !wantsZero ? undefined : status.desiredReplicas;
    const limit = findCondition(conditions, "ScalingLimited");
    const full = maxReplicas !== undefined && maxReplicas > minReplicas && (currentReplicas ?? 0) >= maxReplicas;
    return {
      target: spec.scaleTargetRef,
      phase: phaseOf(conditions),
      minReplicas,
      maxReplicas,
      currentReplicas,
      desiredReplicas,
      pinnedAtMaximum:
        (limit?.status === "True" && limit.reason === "TooManyReplicas") || (full && desiredReplicas === maxReplicas),
      metrics: pairMetrics(
        spec.metrics ?? cpuMetric("target", spec.targetCPUUtilizationPercentage),
        status.currentMetrics ?? cpuMetric("current", status.currentCPUUtilizationPercentage),
      ),
      behavior: spec.behavior,
      lastScaleTime: status.lastScaleTime,
      conditions,
    };
  },
  health({ conditions, pinnedAtMaximum, maxReplicas, phase }) {
    const failure = findFailure(conditions);
    if (failure) return degraded(explain(failure));
    if (conditions.length === 0) return NOT_REPORTED;
    if (!isTrue(conditions, "AbleToScale") && !isTrue(conditions, "ScalingLimited")) {
      return progressing(explain(conditions[0]));
    }
    if (phase === "Disabled") return healthy("The workload is scaled to zero");
    return healthy(pinnedAtMaximum ? `Pinned at its maximum of ${maxReplicas} replicas` : undefined);
  },
  detail: (record, inventory) => HpaDetail.parse({ ...record, workload: scaledWorkload(record, inventory) }),
});

const findFailure = (conditions: Condition[]) => conditions.find(({ reason = "" }) => FAILURES.test(reason));

function phaseOf(conditions: Condition[]): HpaDetail["phase"] {
  const active = findCondition(conditions, "ScalingActive");
  if (active?.reason === "ScalingDisabled") return "Disabled";
  const working = isTrue(conditions, "AbleToScale") && active?.status !== "False" && !findFailure(conditions);
  return working ? "Ready" : "NotReady";
}

/** Version 1 has one metric, as a bare percentage. */
function cpuMetric(side: "target" | "current", percentage: IntOrString | undefined): WireMetric[] {
  if (percentage === undefined) return [];
  const value = { type: side === "target" ? "Utilization" : undefined, averageUtilization: Number(percentage) || 0 };
  return [{ type: "Resource", resource: { name: "cpu", [side]: value } }];
}

/** Version 1 keeps its conditions as JSON in an annotation. */
function annotatedConditions({ annotations }: Metadata): Condition[] | undefined {
  return Conditions.safeParse(parseJson(annotations?.["autoscaling.alpha.kubernetes.io/conditions"] ?? "[]")).data;
}
