import * as z from "zod";
import { Condition } from "../../kubernetes/conditions.ts";
import { ResourceRef } from "../../kubernetes/object.ts";
import { unknown } from "../health.ts";
import { defineKind, kindKey, type RecordOf } from "../kind.ts";
import { reported } from "../verdicts.ts";
import { count, flag, optionalText, texts } from "../wire.ts";
import {
  ApplicationSource,
  Destination,
  IgnoredDifferences,
  Initiator,
  type OperationState,
  revisionsOf,
  SyncPolicy,
  SyncRetry,
  sourcesOf,
  WireApplication,
} from "./application-schema.ts";
import { trackingOf } from "./tracking.ts";

export const WORKLOADS = ["apps/Deployment", "apps/StatefulSet", "apps/DaemonSet", "argoproj.io/Rollout"];

const Deployed = z.object({
  revisions: z.array(z.string()).describe("One for each source: a commit or a chart version."),
  sources: z.array(ApplicationSource),
  initiatedBy: Initiator.optional(),
  startedAt: optionalText,
  finishedAt: optionalText,
});

const Operation = Deployed.extend({
  phase: optionalText,
  message: optionalText,
  retry: SyncRetry.optional(),
  retryCount: count,
  syncOptions: texts,
  dryRun: flag,
  prune: flag,
  partial: flag.describe("Limited to some resources, as a self-heal is."),
  selfHealAttempts: count,
  resources: z.array(
    ResourceRef.extend({
      status: optionalText,
      hookType: optionalText,
      hookPhase: optionalText,
      message: optionalText,
    }),
  ),
});

const ManagedResource = ResourceRef.extend({
  sync: optionalText,
  health: optionalText.describe("Absent by default from Argo CD 3.0 on."),
  message: optionalText,
  hook: flag,
  requiresPruning: flag,
});

export const ArgoApplicationDetail = z
  .object({
    project: optionalText,
    destination: Destination,
    sources: z.array(ApplicationSource),
    syncPolicy: SyncPolicy.optional(),
    ignoreDifferences: IgnoredDifferences,
    health: z.object({ status: optionalText, message: optionalText, lastTransitionTime: optionalText }),
    sync: z.object({ status: optionalText, revisions: z.array(z.string()) }),
    operation: Operation.optional().describe("The latest operation, however old."),
    operationRequested: z.boolean().describe("An operation is waiting or running."),
    requestedRetry: SyncRetry.optional().describe("How that operation is to be retried."),
    history: z.array(Deployed.extend({ id: count })).describe("Successful syncs, oldest first."),
    resources: z.array(ManagedResource),
    images: z.array(z.string()),
    conditions: z.array(Condition),
    reconciledAt: optionalText,
  })
  .meta({ id: "ArgoApplicationDetail" });
export type ArgoApplicationDetail = z.infer<typeof ArgoApplicationDetail>;

export const argoApplication = defineKind({
  group: "argoproj.io",
  kind: "Application",
  plural: "applications",
  versions: ["v1alpha1"],
  namespaced: true,
  journaled: true,
  pageSize: 100,
  schema: WireApplication,
  reduce: (wire) => ({ ...stateOf(wire), trackedBy: trackingOf(wire.metadata) }),
  health({ health, resources, conditions }) {
    const fault = conditions.find(({ type }) => type.endsWith("Error"))?.message;
    if (!health.status) return unknown(fault ?? "Argo CD has not assessed it yet");
    if (health.status === "Healthy") return reported(health.status, health.message || fault);
    const cause = resources.find((resource) => resource.health === health.status && !resource.hook);
    const blame = cause && `${cause.kind} ${cause.name}: ${cause.message || cause.health}`;
    return reported(health.status, health.message || blame || fault || `Argo CD reports ${health.status}`);
  },
  detail: (record) => ArgoApplicationDetail.parse(record),
  manages: ({ destination, resources }) => ({
    destination: { name: destination.name, server: destination.server },
    workloads: resources
      .filter((resource) => WORKLOADS.includes(kindKey(resource)) && !resource.hook && !resource.requiresPruning)
      .map(({ group, kind, namespace = destination.namespace, name }) => ({ group, kind, namespace, name })),
  }),
});
export type ArgoApplication = RecordOf<typeof argoApplication>;

function stateOf({ spec = {}, operation, status = {} }: z.infer<typeof WireApplication>): ArgoApplicationDetail {
  return {
    project: spec.project,
    destination: spec.destination ?? {},
    sources: sourcesOf(spec),
    syncPolicy: spec.syncPolicy,
    ignoreDifferences: spec.ignoreDifferences,
    health: status.health ?? {},
    sync: { status: status.sync?.status, revisions: revisionsOf(status.sync) },
    operation: status.operationState && operationOf(status.operationState),
    operationRequested: operation !== undefined,
    requestedRetry: operation?.retry,
    history: (status.history ?? []).map((entry) => ({
      id: Number.isInteger(Number(entry.id)) ? Number(entry.id) : undefined,
      revisions: revisionsOf(entry),
      sources: sourcesOf(entry),
      initiatedBy: entry.initiatedBy,
      startedAt: entry.deployStartedAt,
      finishedAt: entry.deployedAt,
    })),
    resources: (status.resources ?? []).map(({ status: sync, health, ...resource }) => ({
      ...withRef(resource),
      sync,
      health: health?.status,
      message: health?.message,
    })),
    images: status.summary?.images ?? [],
    conditions: status.conditions ?? [],
    reconciledAt: status.reconciledAt,
  };
}

function operationOf({ operation = {}, syncResult, ...state }: z.infer<typeof OperationState>) {
  const { sync = {}, initiatedBy, retry } = operation;
  // Argo CD writes `syncResult` only after it has rendered the manifests. Until then, the request gives the revisions.
  const resolved = revisionsOf(syncResult).length > 0 ? syncResult : sync;
  return {
    ...state,
    revisions: revisionsOf(resolved),
    sources: sourcesOf(resolved),
    initiatedBy,
    retry,
    syncOptions: sync.syncOptions,
    dryRun: sync.dryRun,
    prune: sync.prune,
    partial: Boolean(sync.resources?.length) || undefined,
    selfHealAttempts: sync.autoHealAttemptsCount,
    resources: (syncResult?.resources ?? []).map(withRef),
  };
}

const withRef = <T extends Partial<ResourceRef>>(resource: T): T & ResourceRef => ({
  ...resource,
  group: resource.group ?? "",
  kind: resource.kind ?? "",
  namespace: resource.namespace || undefined,
  name: resource.name ?? "",
});
