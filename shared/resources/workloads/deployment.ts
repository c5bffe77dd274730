import * as z from "zod";
import { Conditions, findCondition } from "../../kubernetes/conditions.ts";
import { Metadata, scaledCount } from "../../kubernetes/object.ts";
import { degraded, healthy, progressing, suspended } from "../health.ts";
import { defineKind } from "../kind.ts";
import { containersOf, landingFieldsOf, PodTemplate } from "../pod-template.ts";
import { NOT_SEEN } from "../verdicts.ts";
import { count, flag, optionalObject } from "../wire.ts";
import { Strategy, workloadDetail } from "./detail.ts";

const ROLLING_REASONS = ["NewReplicaSetCreated", "FoundNewReplicaSet", "ReplicaSetUpdated"];

export const deployment = defineKind({
  group: "apps",
  kind: "Deployment",
  plural: "deployments",
  versions: ["v1"],
  namespaced: true,
  schema: z.object({
    metadata: Metadata,
    spec: optionalObject({
      replicas: count,
      paused: flag,
      strategy: Strategy.optional(),
      template: PodTemplate.optional(),
    }),
    status: optionalObject({
      observedGeneration: count,
      replicas: count,
      updatedReplicas: count,
      readyReplicas: count,
      availableReplicas: count,
      conditions: Conditions,
    }),
  }),
  reduce: ({ metadata, spec = {}, status = {} }) => ({
    desired: spec.replicas ?? 1,
    current: status.replicas ?? 0,
    updated: status.updatedReplicas ?? 0,
    ready: status.readyReplicas ?? 0,
    available: status.availableReplicas ?? 0,
    paused: spec.paused === true,
    observed: (status.observedGeneration ?? 0) >= (metadata.generation ?? 0),
    progress: findCondition(status.conditions, "Progressing")?.reason,
    revision: metadata.annotations?.["deployment.kubernetes.io/revision"],
    strategy: spec.strategy ?? {},
    containers: containersOf(spec.template),
    ...landingFieldsOf(metadata, spec.template),
    conditions: status.conditions,
  }),
  health({ paused, observed, progress, desired, current, updated, available, conditions }) {
    const refusal = findCondition(conditions, "ReplicaFailure")?.message;
    const why = (message: string) => (refusal ? `${message}: ${refusal}` : message);
    if (paused) return suspended("The rollout is paused");
    if (!observed) return NOT_SEEN;
    if (progress === "ProgressDeadlineExceeded") return degraded(why("The rollout passed its progress deadline"));
    if (updated < desired) return progressing(why(`${updated} of ${desired} replicas are updated`));
    if (current > updated) return progressing(`${current - updated} old replicas have yet to stop`);
    if (available < updated) return progressing(`${available} of ${updated} updated replicas are available`);
    return healthy();
  },
  detail: (record, inventory, now) => workloadDetail("Deployment", record, inventory, now),
  replicas({ desired, available, current, updated, progress = "", strategy }) {
    const rolling =
      progress !== "ProgressDeadlineExceeded" && (current > updated || ROLLING_REASONS.includes(progress));
    return { desired, available, maxUnavailable: rolling ? allowedUnavailable(strategy, desired) : undefined };
  },
});

/** The Recreate strategy has no `maxUnavailable`, so every replica that it takes down counts as unavailable. */
function allowedUnavailable({ type, rollingUpdate }: Strategy, desired: number): number {
  return type === "Recreate" ? 0 : scaledCount(rollingUpdate?.maxUnavailable ?? "25%", desired, Math.floor);
}
