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

/** `ref` says which model applies. The open one comes first, so that parsing never strips a field by guessing wrong. */
export const Detail: z.ZodType<Record<string, unknown>> = z
  .union([
    z.looseObject({}),
    ArgoApplicationDetail,
    RolloutDetail,
    KustomizationDetail,
    HelmReleaseDetail,
    WorkloadDetail,
    HpaDetail,
    VpaDetail,
    CronHpaDetail,
    GatewayDetail,
    HttpRouteDetail,
    QuotaDetail,
  ])
  .describe("Its shape depends on the kind.");
