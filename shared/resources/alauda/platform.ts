import * as z from "zod";
import { Metadata } from "../../kubernetes/object.ts";
import { conventionalHealth } from "../custom.ts";
import { degraded, type Health } from "../health.ts";
import { defineKind } from "../kind.ts";
import { SafeConditions, safeMessage, safeUrl } from "../redact.ts";
import { byPhase } from "../verdicts.ts";
import { flag, lenient, optionalObject, optionalText } from "../wire.ts";

export const chartRepo = defineKind({
  group: "app.alauda.io",
  kind: "ChartRepo",
  plural: "chartrepos",
  versions: ["v1beta1", "v1alpha1"],
  namespaced: true,
  schema: z.object({
    metadata: Metadata,
    spec: optionalObject({
      type: optionalText,
      url: safeUrl,
      secret: lenient(optionalObject({ name: optionalText })),
      source: optionalObject({ url: safeUrl, path: optionalText }),
    }),
    status: optionalObject({ phase: optionalText, reason: safeMessage }),
  }),
  reduce: ({ spec = {}, status = {} }) => ({ spec, status }),
  health: ({ status }) =>
    byPhase({ Synced: "Healthy", Pending: "Progressing", Failed: "Degraded" }, status.phase, status.reason),
  detail: ({ spec, status }) => ({ ...spec, ...status }),
});

const DEPLOY_STATES: Record<string, Health> = {
  Completed: "Healthy",
  NotDeployed: "Missing",
  Pending: "Progressing",
  Deploying: "Progressing",
  Upgrading: "Progressing",
  DeployFailed: "Degraded",
  UpgradeFailed: "Degraded",
};

export const clusterModule = defineKind({
  group: "cluster.alauda.io",
  kind: "ClusterModule",
  plural: "clustermodules",
  versions: ["v1alpha1", "v1alpha2"],
  namespaced: false,
  schema: z.object({
    metadata: Metadata,
    spec: optionalObject({ version: optionalText }),
    status: optionalObject({
      base: optionalObject({
        deployStatus: optionalText,
        runningStatus: optionalText,
        version: optionalText,
        message: safeMessage,
      }),
      needUpgrade: flag,
      upgradable: flag,
      conditions: lenient(SafeConditions),
    }),
  }),
  reduce: ({ spec, status = {} }) => ({ version: spec?.version, status }),
  health({ status: { base, conditions } }) {
    if (!base) return conventionalHealth({ conditions });
    const verdict = byPhase(DEPLOY_STATES, base.deployStatus, base.message);
    const isUnhealthy = verdict.health === "Healthy" && (base.runningStatus ?? "Healthy") !== "Healthy";
    return isUnhealthy ? degraded(base.message || `It is deployed, but ${base.runningStatus}`) : verdict;
  },
  detail: ({ version, status }) => ({ version, ...status }),
});
