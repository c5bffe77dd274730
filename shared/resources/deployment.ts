import * as z from "zod";
import { Conditions, findCondition } from "../kubernetes/conditions.ts";
import { IntOrString, Metadata, scaledCount } from "../kubernetes/object.ts";
import { degraded, healthy, progressing, suspended } from "./health.ts";
import { defineKind } from "./kind.ts";
import { containersOf, PodTemplate } from "./pod-template.ts";

const count = z.number().optional();

const Strategy = z.object({
  type: z.string().optional(),
  rollingUpdate: z.object({ maxUnavailable: IntOrString.optional(), maxSurge: IntOrString.optional() }).optional(),
});

export const deployment = defineKind({
  group: "apps",
  kind: "Deployment",
  plural: "deployments",
  versions: ["v1"],
  namespaced: true,
  schema: z.object({
    metadata: Metadata,
    spec: z.object({
      replicas: count,
      paused: z.boolean().optional(),
      strategy: Strategy.optional(),
      template: PodTemplate.optional(),
    }),
    status: z
      .object({
        observedGeneration: count,
        replicas: count,
        updatedReplicas: count,
        availableReplicas: count,
        conditions: Conditions,
      })
      .optional(),
  }),
  reduce: ({ metadata, spec, status = {} }) => ({
    desired: spec.replicas ?? 1,
    current: status.replicas ?? 0,
    updated: status.updatedReplicas ?? 0,
    available: status.availableReplicas ?? 0,
    paused: spec.paused === true,
    observed: (status.observedGeneration ?? 0) >= (metadata.generation ?? 0),
    progress: findCondition(status.conditions, "Progressing")?.reason,
    strategy: spec.strategy ?? {},
    containers: containersOf(spec.template),
  }),
  health({ paused, observed, progress, desired, current, updated, available }) {
    if (paused) return suspended("The rollout is paused");
    if (!observed) return progressing("The controller has not seen the latest change");
    if (progress === "ProgressDeadlineExceeded") return degraded("The rollout passed its progress deadline");
    if (updated < desired) return progressing(`${updated} of ${desired} replicas are updated`);
    if (current > updated) return progressing(`${current - updated} old replicas have yet to stop`);
    if (available < updated) return progressing(`${available} of ${updated} updated replicas are available`);
    return healthy();
  },
  detail: ({ desired, current, updated, available, paused, strategy, containers }) => ({
    replicas: { desired, current, updated, available },
    paused,
    strategy,
    containers,
  }),
  replicas({ desired, available, current, updated, progress = "", strategy }) {
    const rolling =
      progress !== "ProgressDeadlineExceeded" && (current > updated || ROLLING_REASONS.includes(progress));
    return { desired, available, maxUnavailable: rolling ? allowedUnavailable(strategy, desired) : undefined };
  },
});

const ROLLING_REASONS = ["NewReplicaSetCreated", "FoundNewReplicaSet", "ReplicaSetUpdated"];

/** Recreate has no `maxUnavailable` of its own, and excuses nothing. */
function allowedUnavailable({ type, rollingUpdate }: z.infer<typeof Strategy>, desired: number): number {
  return type === "Recreate" ? 0 : scaledCount(rollingUpdate?.maxUnavailable ?? "25%", desired, Math.floor);
}
