import * as z from "zod";
import { isDefined } from "../../collections.ts";
import { managerTie, type Report, rolloutTie } from "../event.ts";
import { cleanMessage } from "../redact.ts";
import { Conditions, Identity, list, listOfAtMost, Message, maybe, nonEmpty, Text, Timestamp } from "./wire.ts";

const Status = z.object({
  phase: Text,
  message: Message,
  observedGeneration: maybe(z.union([z.string(), z.number()])),
  currentPodHash: Text,
  stableRS: Text,
  abort: maybe(z.boolean()),
  abortedAt: Timestamp,
  pauseConditions: list(z.object({ startTime: Timestamp })),
  conditions: Conditions,
});
type Status = z.infer<typeof Status>;

const Containers = listOfAtMost(100, z.object({ image: Text }));

/** A whole Rollout, or the same shape with fewer fields, as our template sends it. */
const Rollout = z.object({
  kind: maybe(z.literal("Rollout")),
  metadata: Identity.extend({
    generation: maybe(z.number()),
    labels: maybe(
      z.object({
        "app.kubernetes.io/instance": Text,
        "argocd.argoproj.io/instance": Text,
        "kustomize.toolkit.fluxcd.io/name": Text,
        "helm.toolkit.fluxcd.io/name": Text,
      }),
    ),
    annotations: maybe(z.object({ "rollout.argoproj.io/revision": Text, "argocd.argoproj.io/tracking-id": Text })),
  }),
  spec: maybe(z.object({ template: maybe(z.object({ spec: maybe(z.object({ containers: Containers })) })) })),
  status: maybe(Status),
});
type Rollout = z.infer<typeof Rollout>;

/** The stock `on-rollout-updated` comes with the new revision's number, and the old revision's status. */
export const RolloutsBody = Rollout.transform((rollout): Report[] => {
  if (!isStale(rollout)) return statusReports(rollout);
  const identity = about(rollout);
  return identity.operation === undefined ? [] : [{ ...identity, phase: "running", revisions: [] }];
});

export const PolledRollout = Rollout.transform((rollout) => (isStale(rollout) ? [] : statusReports(rollout)));

/** Old controllers wrote a hash in place of the generation, which counts as observed. */
const isStale = ({ metadata, status }: Rollout) => Number(status?.observedGeneration) < (metadata.generation ?? 0);

function statusReports(rollout: Rollout): Report[] {
  const { status } = rollout;
  const identity = about(rollout);
  if (!status || (status.currentPodHash ?? identity.operation) === undefined) return [];

  const phase = phaseOf(status);
  const completed = status.conditions.find(({ type }) => type === "Completed");
  const isComplete = completed?.status === "True";
  // Scaling and restarts touch the other conditions long after the update is over.
  const completedAt = phase === "succeeded" && isComplete ? completed.lastTransitionTime : undefined;
  return [
    {
      ...identity,
      phase,
      at: completedAt ?? status.abortedAt ?? lastChange(status),
      startedAt: isComplete ? undefined : completed?.lastTransitionTime,
      revisions: [status.currentPodHash].filter(isDefined),
      message: phase === "running" ? undefined : cleanMessage(status.message),
    },
  ];
}

function phaseOf({ abort, phase, conditions, pauseConditions, stableRS, currentPodHash }: Status): Report["phase"] {
  const reason = conditions.find(({ type }) => type === "Progressing")?.reason;
  if (abort || (phase !== "Progressing" && phase !== "Healthy" && reason === "RolloutAborted")) return "aborted";
  if (phase === "Degraded" || (phase === undefined && reason === "ProgressDeadlineExceeded")) return "failed";
  if (phase === "Paused" || pauseConditions.length > 0) return "paused";
  const promoted = stableRS !== undefined && stableRS === currentPodHash;
  return phase === "Healthy" || (phase === undefined && promoted) ? "succeeded" : "running";
}

function lastChange({ conditions, pauseConditions }: Status): number | undefined {
  const times = [
    ...conditions.flatMap(({ lastTransitionTime, lastUpdateTime }) => [lastTransitionTime, lastUpdateTime]),
    ...pauseConditions.map(({ startTime }) => startTime),
  ].filter(isDefined);
  return times.length > 0 ? times.reduce((a, b) => Math.max(a, b)) : undefined;
}

function about({ metadata, spec }: Rollout) {
  const { name, namespace, uid, annotations } = metadata;
  return {
    source: "rollouts" as const,
    ref: { group: "argoproj.io", kind: "Rollout", namespace, name },
    uid,
    // Unlike the pod hash, this number rises on a rollback too.
    operation: annotations?.["rollout.argoproj.io/revision"],
    images: nonEmpty((spec?.template?.spec?.containers ?? []).map(({ image }) => image).filter(isDefined)),
    ties: [rolloutTie(namespace, name), ...managersOf(metadata)],
  };
}

function managersOf({ labels, annotations }: Rollout["metadata"]): string[] {
  const tracked =
    annotations?.["argocd.argoproj.io/tracking-id"]?.split(":")[0] ??
    labels?.["argocd.argoproj.io/instance"] ??
    labels?.["app.kubernetes.io/instance"];
  const managers = {
    // An Application outside Argo CD's own namespace is written namespace_name.
    Application: tracked?.split("_").at(-1),
    Kustomization: labels?.["kustomize.toolkit.fluxcd.io/name"],
    HelmRelease: labels?.["helm.toolkit.fluxcd.io/name"],
  };
  return Object.entries(managers).flatMap(([kind, name]) => (name ? [managerTie(kind, name)] : []));
}
