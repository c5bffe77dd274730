import * as z from "zod";
import { ArgoApplicationDetail } from "../argo/application.ts";
import { RolloutDetail } from "../argo/rollout.ts";
import { CronHpaDetail } from "../autoscaling/cron.ts";
import { HpaDetail } from "../autoscaling/horizontal.ts";
import { VpaDetail } from "../autoscaling/vertical.ts";
import { QuotaDetail } from "../core/resource-quota.ts";
import { HelmReleaseDetail } from "../flux/helm-release.ts";
import { KustomizationDetail } from "../flux/kustomization.ts";
import { GatewayDetail } from "../gateway/gateway.ts";
import { HttpRouteDetail } from "../gateway/http-route.ts";
import { WorkloadDetail } from "../workloads/detail.ts";

/** The kinds whose `detail` has a published model, by group/Kind. */
export const DETAIL_MODELS: ReadonlyMap<string, z.ZodType> = new Map<string, z.ZodType>([
  ["/ResourceQuota", QuotaDetail],
  ["apps/Deployment", WorkloadDetail],
  ["apps/StatefulSet", WorkloadDetail],
  ["apps/DaemonSet", WorkloadDetail],
  ["argoproj.io/Application", ArgoApplicationDetail],
  ["argoproj.io/Rollout", RolloutDetail],
  ["kustomize.toolkit.fluxcd.io/Kustomization", KustomizationDetail],
  ["helm.toolkit.fluxcd.io/HelmRelease", HelmReleaseDetail],
  ["autoscaling/HorizontalPodAutoscaler", HpaDetail],
  ["autoscaling.k8s.io/VerticalPodAutoscaler", VpaDetail],
  ["tkestack.io/CronHPA", CronHpaDetail],
  ["extensions.tkestack.io/CronHPA", CronHpaDetail],
  ["gateway.networking.k8s.io/Gateway", GatewayDetail],
  ["gateway.networking.k8s.io/HTTPRoute", HttpRouteDetail],
]);

/**
 * On its own this accepts any object, as it must for the kinds that have no model. `Resource` adds the rule that a
 * kind's detail fits that kind's model. The open object comes first so that parsing strips no field.
 */
export const Detail = z
  .union([z.looseObject({}), ...new Set(DETAIL_MODELS.values())])
  .describe("Its shape depends on the kind.") as z.ZodType<Record<string, unknown>>;

/** That rule in JSON Schema, for the OpenAPI document. */
export const DETAIL_BY_KIND = Array.from(DETAIL_MODELS, ([key, model]) => {
  const [group, kind] = key.split("/");
  return {
    if: { properties: { ref: { properties: { group: { const: group }, kind: { const: kind } } } } },
    // biome-ignore lint/suspicious/noThenProperty: it is a keyword of JSON Schema.
    then: { properties: { detail: { $ref: `#/components/schemas/${model.meta()?.id}` } } },
  };
});
