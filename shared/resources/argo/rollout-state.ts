import type * as z from "zod";
import { findCondition } from "../../kubernetes/conditions.ts";
import type { Metadata } from "../../kubernetes/object.ts";
import { degraded, healthy, progressing, suspended, type Verdict } from "../health.ts";
import { containersOf, landingFieldsOf } from "../pod-template.ts";
import { explain, NOT_REPORTED, NOT_SEEN, reported } from "../verdicts.ts";
import type { RolloutStatus, WireRollout, WireStep } from "./rollout-schema.ts";
import { trackingOf } from "./tracking.ts";

export function rolloutStateOf({ metadata, spec = {}, status = {} }: z.infer<typeof WireRollout>) {
  const { canary, blueGreen } = spec.strategy ?? {};
  return {
    strategy: canary ? ("canary" as const) : blueGreen && ("blueGreen" as const),
    revision: metadata.annotations?.["rollout.argoproj.io/revision"],
    trackedBy: trackingOf(metadata),
    desired: spec.replicas ?? 1,
    paused: spec.paused === true,
    observed: isObserved(metadata, status) && (!spec.workloadRef || isWorkloadObserved(metadata, status)),
    stableHash: status.stableRS || status.canary?.stableRS || undefined,
    maxUnavailable: canary ? (canary.maxUnavailable ?? "25%") : (blueGreen?.maxUnavailable ?? 0),
    steps: (canary?.steps ?? []).map(stepOf),
    routed: canary?.trafficRouting !== undefined,
    maxWeight: canary?.trafficRouting?.maxTrafficWeight ?? 100,
    services: {
      stable: canary?.stableService,
      canary: canary?.canaryService,
      active: blueGreen?.activeService,
      preview: blueGreen?.previewService,
    },
    workloadRef: spec.workloadRef,
    containers: containersOf(spec.template),
    ...landingFieldsOf(metadata, spec.template),
    status,
  };
}
export type RolloutState = ReturnType<typeof rolloutStateOf>;

/** Old controllers wrote a hash here, which is told by being no number, or by being above the generation. */
const isObserved = ({ generation = 0 }: Metadata, { observedGeneration }: RolloutStatus) =>
  !(Number(observedGeneration) < generation);

const isWorkloadObserved = ({ annotations }: Metadata, { workloadObservedGeneration = "" }: RolloutStatus) =>
  !annotations || (annotations["rollout.argoproj.io/workload-generation"] ?? "") === String(workloadObservedGeneration);

function stepOf(step: z.infer<typeof WireStep>) {
  const duration = step.pause?.duration;
  return {
    type: Object.keys(step)[0] ?? "unknown",
    weight: step.setWeight,
    duration: duration === undefined ? undefined : String(duration).replace(/^\d+$/, "$&s"),
  };
}

export function rolloutHealth(rollout: RolloutState): Verdict {
  const { phase, message, conditions, pauseConditions = [] } = rollout.status;
  if (!rollout.observed) return NOT_SEEN;
  if (phase) return phase === "Paused" ? suspended(message || "The rollout is paused") : reported(phase, message);

  // Controllers before 1.0 write no phase.
  const failure =
    findCondition(conditions, "InvalidSpec") ??
    conditions?.find(({ reason }) => reason === "RolloutAborted" || reason === "ProgressDeadlineExceeded");
  if (failure) return degraded(explain(failure));
  if (rollout.paused || pauseConditions.length > 0) return suspended("The rollout is paused");
  return progressOf(rollout);
}

function progressOf({ strategy, desired, stableHash, status }: RolloutState): Verdict {
  const { currentPodHash, replicas = 0, updatedReplicas: updated = 0, availableReplicas: available = 0 } = status;
  if (!currentPodHash) return NOT_REPORTED;
  if (updated < desired) return progressing(`${updated} of ${desired} replicas are updated`);
  if (available < updated) return progressing(`${available} of ${updated} updated replicas are available`);
  if (strategy === "blueGreen") {
    if (status.blueGreen?.activeSelector !== currentPodHash) return progressing("The active service has yet to switch");
    if (status.stableRS && status.stableRS !== currentPodHash) return progressing("The new version is being verified");
  }
  if (strategy === "canary") {
    if (replicas > updated) return progressing(`${replicas - updated} old replicas have yet to stop`);
    if (stableHash !== currentPodHash) return progressing("Some steps remain");
  }
  return healthy();
}
