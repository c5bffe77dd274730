import { sigApplication } from "./alauda/application.ts";
import { bucketAccessClass, bucketAccessRequest, bucketRequest } from "./alauda/buckets.ts";
import { build, buildRun } from "./alauda/builds.ts";
import { chartRepo, clusterModule } from "./alauda/platform.ts";
import { argoApplication } from "./argo/application.ts";
import { applicationSet } from "./argo/application-set.ts";
import { rollout } from "./argo/rollout.ts";
import { autoscalerStatus } from "./autoscaler-status.ts";
import { CRON_AUTOSCALERS } from "./autoscaling/cron.ts";
import { horizontalAutoscaler } from "./autoscaling/horizontal.ts";
import { verticalAutoscaler } from "./autoscaling/vertical.ts";
import { clusterEvent } from "./cluster-event.ts";
import { limitRange } from "./core/limit-range.ts";
import { namespace } from "./core/namespace.ts";
import { ingress, service } from "./core/networking.ts";
import { resourceQuota } from "./core/resource-quota.ts";
import { dataVolume, volumeClaim } from "./core/volumes.ts";
import { type CustomResource, customKind } from "./custom.ts";
import { DEVICE_KINDS } from "./devices.ts";
import { helmRelease } from "./flux/helm-release.ts";
import { kustomization } from "./flux/kustomization.ts";
import { FLUX_SOURCES } from "./flux/sources.ts";
import { gateway, gatewayClass } from "./gateway/gateway.ts";
import { httpRoute } from "./gateway/http-route.ts";
import { nodeClaim, nodePool } from "./karpenter/kinds.ts";
import { NODE_CLASSES } from "./karpenter/node-class.ts";
import type { Kind } from "./kind.ts";
import { controllerLease } from "./lease.ts";
import { node } from "./node.ts";
import { nodeMetrics } from "./node-metrics.ts";
import { replicaSet } from "./ownership.ts";
import { pod } from "./pod.ts";
import { velaApplication, velaRevision } from "./vela/application.ts";
import { VELA_DEFINITIONS } from "./vela/definitions.ts";
import { cronJob } from "./workloads/cron-job.ts";
import { daemonSet } from "./workloads/daemon-set.ts";
import { deployment } from "./workloads/deployment.ts";
import { job } from "./workloads/job.ts";
import { statefulSet } from "./workloads/stateful-set.ts";

/** Collection, the API, the RBAC manifest and the docs table all follow from this list. */
export const KINDS: readonly Kind[] = [
  pod,
  deployment,
  replicaSet,
  statefulSet,
  daemonSet,
  job,
  cronJob,
  namespace,
  resourceQuota,
  limitRange,
  service,
  ingress,
  volumeClaim,
  dataVolume,
  horizontalAutoscaler,
  verticalAutoscaler,
  ...CRON_AUTOSCALERS,
  controllerLease,
  node,
  nodeMetrics,
  nodePool,
  nodeClaim,
  ...NODE_CLASSES,
  autoscalerStatus,
  clusterEvent,
  ...DEVICE_KINDS,
  argoApplication,
  applicationSet,
  rollout,
  kustomization,
  helmRelease,
  ...FLUX_SOURCES,
  gatewayClass,
  gateway,
  httpRoute,
  velaApplication,
  velaRevision,
  ...VELA_DEFINITIONS,
  sigApplication,
  build,
  buildRun,
  chartRepo,
  clusterModule,
  bucketRequest,
  bucketAccessRequest,
  bucketAccessClass,
];

/** The kinds of which a large cluster has thousands. */
export const NUMEROUS_KINDS: readonly Kind[] = [
  pod,
  deployment,
  replicaSet,
  statefulSet,
  job,
  service,
  horizontalAutoscaler,
  node,
  nodeMetrics,
  argoApplication,
];

export const kindsWith = (custom: readonly CustomResource[]): readonly Kind[] => [...KINDS, ...custom.map(customKind)];

/** The kinds that a person may mean by a name in any case, or by its plural. Several groups have an "Application". */
export function findKinds(kinds: readonly Kind[], wanted: { group?: string; kind: string }): Kind[] {
  const name = wanted.kind.toLowerCase();
  return kinds.filter(
    ({ group, kind, plural, internal }) =>
      !internal && (wanted.group ?? group) === group && (name === kind.toLowerCase() || name === plural),
  );
}
