import * as z from "zod";
import { canonicalResources } from "../../kubernetes/amounts.ts";
import { Condition, Conditions, findCondition, isTrue } from "../../kubernetes/conditions.ts";
import { Metadata, WireResourceList } from "../../kubernetes/object.ts";
import { type ResourceList, ratioOf } from "../../kubernetes/quantity.ts";
import { degraded, healthy, progressing, unknown } from "../health.ts";
import { defineKind } from "../kind.ts";
import { explain } from "../verdicts.ts";
import { optionalObject, optionalText, rows } from "../wire.ts";
import { ScaledWorkload, scaledContainers, scaledWorkload, TargetRef } from "./target.ts";

const amounts = WireResourceList.optional();
const Amounts = z.record(z.string(), z.string());
const Policies = rows({ containerName: optionalText, mode: optionalText, minAllowed: amounts, maxAllowed: amounts });

export const VpaDetail = z
  .object({
    workload: ScaledWorkload,
    mode: optionalText.describe("Off only recommends."),
    recommendations: z.array(
      z.object({
        container: optionalText,
        target: Amounts,
        lowerBound: Amounts,
        upperBound: Amounts,
        uncappedTarget: Amounts,
        requests: Amounts.optional().describe("In the workload's template. Absent if that could not be read."),
        ratio: z.record(z.string(), z.number()).describe("Recommended over requested. Below 1, it asks for too much."),
      }),
    ),
    policies: Policies,
    conditions: z.array(Condition),
  })
  .meta({ id: "VpaDetail" });
export type VpaDetail = z.infer<typeof VpaDetail>;

export const verticalAutoscaler = defineKind({
  group: "autoscaling.k8s.io",
  kind: "VerticalPodAutoscaler",
  plural: "verticalpodautoscalers",
  versions: ["v1", "v1beta2"],
  namespaced: true,
  schema: z.object({
    metadata: Metadata,
    spec: optionalObject({
      targetRef: TargetRef,
      updatePolicy: optionalObject({ updateMode: optionalText }),
      resourcePolicy: optionalObject({ containerPolicies: Policies }),
    }),
    status: optionalObject({
      conditions: Conditions,
      recommendation: optionalObject({
        containerRecommendations: rows({
          containerName: optionalText,
          target: amounts,
          lowerBound: amounts,
          upperBound: amounts,
          uncappedTarget: amounts,
        }),
      }),
    }),
  }),
  reduce: ({ spec = {}, status = {} }) => ({
    target: spec.targetRef,
    mode: spec.updatePolicy?.updateMode,
    policies: spec.resourcePolicy?.containerPolicies,
    recommendations: (status.recommendation?.containerRecommendations ?? []).map((entry) => ({
      container: entry.containerName,
      target: canonicalResources(entry.target),
      lowerBound: canonicalResources(entry.lowerBound),
      upperBound: canonicalResources(entry.upperBound),
      uncappedTarget: canonicalResources(entry.uncappedTarget),
    })),
    conditions: status.conditions ?? [],
  }),
  health({ conditions }) {
    const holding = (type: string) =>
      isTrue(conditions, type) ? (explain(findCondition(conditions, type)) ?? type) : undefined;
    if (holding("ConfigUnsupported")) return degraded(holding("ConfigUnsupported"));
    if (holding("NoPodsMatched")) return unknown(holding("NoPodsMatched"));
    if (holding("RecommendationProvided")) return healthy(holding("LowConfidence") ?? holding("ConfigDeprecated"));
    return progressing("There is no recommendation yet");
  },
  detail(record, inventory): VpaDetail {
    const containers = scaledContainers(record, inventory);
    return {
      workload: scaledWorkload(record, inventory),
      mode: record.mode,
      recommendations: record.recommendations.map((recommendation) => {
        const requests = containers.find(({ name }) => name === recommendation.container)?.requests;
        return { ...recommendation, requests, ratio: ratios(recommendation.target, requests) };
      }),
      policies: record.policies,
      conditions: record.conditions,
    };
  },
});

function ratios(recommended: ResourceList, requested: ResourceList = {}): Record<string, number> {
  const entries = Object.entries(recommended).map(([name, amount]) => [name, ratioOf(amount, requested[name])]);
  return Object.fromEntries(entries.filter(([, ratio]) => ratio !== undefined));
}
