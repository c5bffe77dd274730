import type { ResourceRef } from "../../../../shared/kubernetes/object.ts";
import type { Resource } from "../../../../shared/resources/answers/model.ts";
import { cronHpa, hpa, vpa } from "./autoscalers.tsx";
import { namespaceView, podView, quotaView } from "./core.tsx";
import { gatewayView, httpRouteView } from "./routes.tsx";
import { argoApplicationView, helmReleaseView, kustomizationView } from "./sync.tsx";
import type { KindView } from "./view.ts";
import { rolloutView, workloadView } from "./workloads.tsx";

const VIEWS: Record<string, object> = {
  "/Namespace": namespaceView,
  "/Pod": podView,
  "/ResourceQuota": quotaView,
  "apps/Deployment": workloadView,
  "apps/StatefulSet": workloadView,
  "apps/DaemonSet": workloadView,
  "argoproj.io/Rollout": rolloutView,
  "argoproj.io/Application": argoApplicationView,
  "kustomize.toolkit.fluxcd.io/Kustomization": kustomizationView,
  "helm.toolkit.fluxcd.io/HelmRelease": helmReleaseView,
  "autoscaling/HorizontalPodAutoscaler": hpa,
  "autoscaling.k8s.io/VerticalPodAutoscaler": vpa,
  "tkestack.io/CronHPA": cronHpa,
  "extensions.tkestack.io/CronHPA": cronHpa,
  "gateway.networking.k8s.io/Gateway": gatewayView,
  "gateway.networking.k8s.io/HTTPRoute": httpRouteView,
};

/** The API's type says only that a detail's shape depends on its kind. This table says how. */
export const viewOf = ({ group, kind }: ResourceRef): KindView<Resource["detail"]> => VIEWS[`${group}/${kind}`] ?? {};
