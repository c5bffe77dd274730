import * as z from "zod";
import type { Report } from "../event.ts";
import { cleanMessage } from "../redact.ts";
import { aboutFlux, isAside } from "./flux.ts";
import { Conditions, Identity, list, maybe, Text, Timestamp } from "./wire.ts";

const Status = z.object({ conditions: Conditions, lastAppliedRevision: Text, lastAttemptedRevision: Text });

const Reconciliation = z.object({
  lastReconciled: Timestamp,
  lastReconciledStatus: Text,
  metadata: maybe(z.object({ revision: Text })),
});

export const PolledKustomization = z
  .object({ metadata: Identity, status: maybe(Status.extend({ history: list(Reconciliation) })) })
  .transform(({ metadata, status }): Report[] => {
    if (!status) return [];
    const current = readyReports("Kustomization", metadata, status);
    const past = status.history.flatMap(({ lastReconciled: at, lastReconciledStatus: reason, ...entry }): Report[] => {
      const revision = entry.metadata?.revision;
      if (!revision || !reason || at === undefined || isAside(reason)) return [];
      const phase = reason.endsWith("Succeeded") ? "succeeded" : "failed";
      return [{ ...aboutFlux("Kustomization", metadata, revision), phase, at }];
    });
    return [...past, ...current];
  });

const Release = z.object({ version: maybe(z.number()), chartVersion: Text, status: Text, lastDeployed: Timestamp });

export const PolledHelmRelease = z
  .object({ metadata: Identity, status: maybe(Status.extend({ history: list(Release) })) })
  .transform(({ metadata, status }): Report[] => {
    if (!status) return [];
    const releases = status.history.flatMap(({ version, chartVersion, lastDeployed: at, ...release }): Report[] => {
      if (!chartVersion || release.status?.startsWith("uninstall")) return [];
      const phase = releasePhase(release.status);
      return [{ ...aboutFlux("HelmRelease", metadata, chartVersion), phase, at, helm: { version } }];
    });
    if (releases.length === 0) return readyReports("HelmRelease", metadata, status);

    // Newest first. Helm counts a release that fails its tests as deployed.
    const [latest] = releases;
    const test = status.conditions.find(({ type }) => type === "TestSuccess");
    const { lastTransitionTime: at = 0, message } = test ?? {};
    if (!latest || test?.reason !== "TestFailed" || at < (latest.at ?? 0)) return releases;
    const helm = { ...latest.helm, action: "test" as const };
    return [...releases, { ...latest, phase: "failed", at, helm, message: cleanMessage(message) }];
  });

function releasePhase(status = ""): Report["phase"] {
  if (status === "failed") return "failed";
  return status === "deployed" || status === "superseded" ? "succeeded" : "running";
}

function readyReports(
  kind: "Kustomization" | "HelmRelease",
  metadata: z.infer<typeof Identity>,
  { conditions, lastAppliedRevision, lastAttemptedRevision }: z.infer<typeof Status>,
): Report[] {
  const ready = conditions.find(({ type }) => type === "Ready");
  if (!ready || isAside(ready.reason)) return [];
  const phase = ready.status === "True" ? "succeeded" : ready.status === "False" ? "failed" : "running";
  const revision = phase === "succeeded" ? (lastAppliedRevision ?? lastAttemptedRevision) : lastAttemptedRevision;
  // Every interval passes through Unknown. Only a revision that is not applied yet can be running or fail.
  if (!revision || (phase !== "succeeded" && revision === lastAppliedRevision)) return [];
  const message = phase === "failed" ? cleanMessage(ready.message) : undefined;
  return [{ ...aboutFlux(kind, metadata, revision), phase, at: ready.lastTransitionTime, message }];
}
