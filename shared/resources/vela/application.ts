import * as z from "zod";
import { groupOf, Metadata } from "../../kubernetes/object.ts";
import { sortBy } from "../../lib/collections.ts";
import { iso } from "../../lib/time.ts";
import { degraded, type Health, healthy, progressing } from "../health.ts";
import type { Inventory } from "../inventory.ts";
import { defineKind, type ResourceRecord } from "../kind.ts";
import { SafeConditions, safeMessage } from "../redact.ts";
import { byPhase, isOutdated, NOT_SEEN } from "../verdicts.ts";
import { count, flag, optionalObject, optionalText, rows } from "../wire.ts";
import { VELA_API, VelaSpec } from "./spec.ts";

const PHASES: Record<string, Health> = {
  running: "Healthy",
  unhealthy: "Degraded",
  workflowFailed: "Degraded",
  workflowTerminated: "Degraded",
  workflowSuspending: "Suspended",
  starting: "Progressing",
  rendering: "Progressing",
  generatingPolicy: "Progressing",
  runningWorkflow: "Progressing",
  deleting: "Progressing",
};

const WorkflowStatus = optionalObject({
  mode: optionalText,
  message: safeMessage,
  suspend: flag,
  finished: flag,
  terminated: flag,
  startTime: optionalText,
  endTime: optionalText,
  steps: rows({ name: optionalText, type: optionalText, phase: optionalText, message: safeMessage }),
});

export const velaApplication = defineKind({
  ...VELA_API,
  kind: "Application",
  plural: "applications",
  schema: z.object({
    metadata: Metadata,
    spec: VelaSpec,
    status: optionalObject({
      status: optionalText,
      observedGeneration: count,
      latestRevision: optionalObject({ name: optionalText, revision: count, revisionHash: optionalText }),
      workflow: WorkflowStatus,
      conditions: SafeConditions,
      appliedResources: rows({
        apiVersion: optionalText,
        kind: optionalText,
        namespace: optionalText,
        name: optionalText,
        cluster: optionalText,
      }),
      services: rows({
        name: optionalText,
        cluster: optionalText,
        healthy: flag,
        message: safeMessage,
        workloadDefinition: optionalObject({ apiVersion: optionalText, kind: optionalText }),
        traits: rows({ type: optionalText, healthy: flag, message: safeMessage }),
      }),
    }),
  }),
  reduce: ({ spec = {}, status: { appliedResources = [], ...status } = {} }) => ({
    spec,
    status,
    applied: appliedResources
      .filter(({ cluster }) => !cluster || cluster === "local")
      .map(({ apiVersion, kind = "", namespace, name = "" }) => ({
        group: groupOf(apiVersion),
        kind,
        namespace,
        name,
      })),
  }),
  health({ status, generation }) {
    if (isOutdated(status, generation)) return NOT_SEEN;
    const unhealthy = status.services?.find((service) => service.healthy === false);
    const symptom = unhealthy && `Component ${unhealthy.name}: ${unhealthy.message || "not healthy"}`;
    if (status.status === "running") return unhealthy ? degraded(symptom) : healthy();
    const failedStep = status.workflow?.steps?.find((step) => step.phase === "failed");
    return byPhase(PHASES, status.status, failedStep?.message || symptom || status.workflow?.message);
  },
  detail({ spec, status, ...record }, inventory) {
    const planned = spec.workflow?.steps ?? [];
    const run = status.workflow?.steps ?? [];
    // Without a workflow in the spec, the steps are generated and appear only in the status.
    const steps = planned.length > 0 ? planned : run;
    return {
      phase: status.status,
      components: (spec.components ?? []).map((component) => ({
        ...component,
        instances: (status.services ?? []).filter(({ name }) => name === component.name),
      })),
      policies: spec.policies ?? [],
      workflow: {
        ...status.workflow,
        steps: steps.map((step) => ({ ...step, ...run.find(({ name }) => name === step.name) })),
      },
      latestRevision: status.latestRevision,
      revisions: revisionsOf(record, inventory),
      conditions: status.conditions ?? [],
    };
  },
});

export const velaRevision = defineKind({
  ...VELA_API,
  kind: "ApplicationRevision",
  plural: "applicationrevisions",
  schema: z.object({
    metadata: Metadata,
    spec: optionalObject({
      application: optionalObject({ metadata: optionalObject({ name: optionalText }), spec: VelaSpec }),
    }),
    status: optionalObject({ succeeded: flag, workflow: WorkflowStatus }),
  }),
  reduce: ({ metadata, spec, status }) => ({
    application: metadata.labels?.["app.oam.dev/name"] ?? spec?.application?.metadata?.name,
    components: spec?.application?.spec?.components ?? [],
    ...status,
  }),
  health({ succeeded, workflow }) {
    if (succeeded || !workflow) return healthy();
    const over = workflow.finished || workflow.terminated;
    return over ? degraded(workflow.message || "Its workflow did not succeed") : progressing("Its workflow is running");
  },
  detail: ({ application, components, succeeded, workflow }) => ({ application, components, succeeded, workflow }),
});

function revisionsOf({ name, namespace }: ResourceRecord, inventory: Inventory) {
  const own = inventory
    .list(velaRevision)
    .filter((entry) => entry.namespace === namespace && entry.application === name);
  const numberOf = (revision: ResourceRecord) => Number(/-v(\d+)$/.exec(revision.name)?.[1] ?? 0);
  return sortBy(own, (revision) => -numberOf(revision)).map((revision) => ({
    name: revision.name,
    succeeded: revision.succeeded,
    createdAt: iso(revision.createdAt),
  }));
}
