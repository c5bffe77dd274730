import type { ResourceRef } from "../../../../kubernetes/object.ts";
import type { Resource } from "../../../../resources/answers/model.ts";
import { cronHpa, hpa, vpa } from "./autoscalers.tsx";
import { pod, quota } from "./core.tsx";
import { gateway, httpRoute } from "./routes.tsx";
import { argoApplication, helmRelease, kustomization } from "./sync.tsx";
import type { KindView } from "./view.ts";
import { rollout, workload } from "./workloads.tsx";

const VIEWS: Record<string, object> = {
  "/Pod": pod,
  "/ResourceQuota": quota,
  "apps/Deployment": workload,
  "apps/StatefulSet": workload,
  "apps/DaemonSet": workload,
  "argoproj.io/Rollout": rollout,
  "argoproj.io/Application": argoApplication,
  "kustomize.toolkit.fluxcd.io/Kustomization": kustomization,
  "helm.toolkit.fluxcd.io/HelmRelease": helmRelease,
  "autoscaling/HorizontalPodAutoscaler": hpa,
  "autoscaling.k8s.io/VerticalPodAutoscaler": vpa,
  "tkestack.io/CronHPA": cronHpa,
  "extensions.tkestack.io/CronHPA": cronHpa,
  "gateway.networking.k8s.io/Gateway": gateway,
  "gateway.networking.k8s.io/HTTPRoute": httpRoute,
};

/** The API's type says only that a detail's shape depends on its kind. This table says how. */
export const viewOf = ({ group, kind }: ResourceRef): KindView<Resource["detail"]> => VIEWS[`${group}/${kind}`] ?? {};
