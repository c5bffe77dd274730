import { findCondition } from "../../kubernetes/conditions.ts";
import { type HelmRelease, helmRelease } from "../../resources/flux/helm-release.ts";
import { type Kustomization, kustomization } from "../../resources/flux/kustomization.ts";
import type { Kind } from "../../resources/kind.ts";
import type { Report } from "../event.ts";
import { aboutFlux, isUnrelated } from "./flux.ts";
import { timeOf } from "./wire.ts";

export function kustomizationReports(object: Kustomization): Report[] {
  const past = object.history.flatMap(({ revision, lastReconciled, lastReconciledStatus: reason }): Report[] => {
    const at = timeOf(lastReconciled);
    if (!revision || !reason || at === undefined || isUnrelated(reason)) return [];
    const phase = reason.endsWith("Succeeded") ? "succeeded" : "failed";
    return [{ ...aboutFlux(kustomization, object, revision), phase, at }];
  });
  return [...past, ...readyReports(kustomization, object)];
}

export function helmReleaseReports(object: HelmRelease): Report[] {
  const releases = object.history.flatMap(({ version, chartVersion, status = "", lastDeployed }): Report[] => {
    if (!chartVersion || status.startsWith("uninstall")) return [];
    const phase = status === "failed" ? "failed" : /^(deployed|superseded)$/.test(status) ? "succeeded" : "running";
    return [{ ...aboutFlux(helmRelease, object, chartVersion), phase, at: timeOf(lastDeployed), helm: { version } }];
  });
  const [latest] = releases;
  if (!latest) return readyReports(helmRelease, object);

  // Helm counts a release that fails its tests as deployed.
  const test = findCondition(object.conditions, "TestSuccess");
  const at = timeOf(test?.lastTransitionTime) ?? 0;
  if (test?.reason !== "TestFailed" || at < (latest.at ?? 0)) return releases;
  const helm = { ...latest.helm, action: "test" as const };
  return [...releases, { ...latest, phase: "failed", at, helm, message: test.message }];
}

function readyReports(kind: Kind, object: Kustomization | HelmRelease): Report[] {
  const { conditions, appliedRevision, attemptedRevision } = object;
  const ready = findCondition(conditions, "Ready");
  if (!ready || isUnrelated(ready.reason)) return [];
  const phase = ready.status === "True" ? "succeeded" : ready.status === "False" ? "failed" : "running";
  const revision = phase === "succeeded" ? (appliedRevision ?? attemptedRevision) : attemptedRevision;
  // Every interval passes through Unknown. Only a revision that is not applied yet can be running or fail.
  if (!revision || (phase !== "succeeded" && revision === appliedRevision)) return [];
  const message = phase === "failed" ? ready.message : undefined;
  return [{ ...aboutFlux(kind, object, revision), phase, at: timeOf(ready.lastTransitionTime), message }];
}
