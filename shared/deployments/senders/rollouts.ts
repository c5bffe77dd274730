import { findCondition } from "../../kubernetes/conditions.ts";
import { isDefined } from "../../lib/collections.ts";
import { type Rollout, rollout as rolloutKind } from "../../resources/argo/rollout.ts";
import { WireRollout } from "../../resources/argo/rollout-schema.ts";
import { refOf } from "../../resources/kind.ts";
import { managerLink, type Report, workloadLink } from "../event.ts";
import { fluxManagersOf } from "./flux.ts";
import { nonEmpty, objectReader, timeOf } from "./wire.ts";

const readRollout = objectReader(rolloutKind, WireRollout);

/** A whole Rollout, or the same shape with fewer fields, as our template sends it. */
export function rolloutsWebhook(body: unknown): Report[] {
  const rollout = readRollout(body);
  if (rollout.observed || rollout.revision === undefined) return rolloutReports(rollout);
  // The stock `on-rollout-updated` comes with the new revision's number and the old revision's status.
  return [{ ...about(rollout), phase: "running", revisions: [] }];
}

export function rolloutReports(rollout: Rollout): Report[] {
  const { currentPodHash, message } = rollout.status;
  if (!rollout.observed || (currentPodHash ?? rollout.revision) === undefined) return [];
  const phase = phaseOf(rollout);
  return [
    {
      ...about(rollout),
      ...timesOf(rollout, phase),
      phase,
      revisions: currentPodHash ? [currentPodHash] : [],
      message: phase === "running" ? undefined : message,
    },
  ];
}

function phaseOf(rollout: Rollout): Report["phase"] {
  const { abort, conditions } = rollout.status;
  const { health } = rolloutKind.health(rollout);
  if (abort) return "aborted";
  if (health === "Degraded")
    return conditions?.some(({ reason }) => reason === "RolloutAborted") ? "aborted" : "failed";
  if (health === "Suspended") return "paused";
  return health === "Healthy" ? "succeeded" : "running";
}

/** Only recent controllers write `duration`. For the others, Completed turns at the start and at the end. */
function timesOf({ status }: Rollout, phase: Report["phase"]) {
  const { duration, conditions = [], pauseConditions = [] } = status;
  const completed = findCondition(conditions, "Completed");
  const turnedAt = timeOf(completed?.lastTransitionTime);
  const isComplete = completed?.status === "True";

  const changes = [
    ...conditions.flatMap(({ lastTransitionTime, lastUpdateTime }) => [lastTransitionTime, lastUpdateTime]),
    ...pauseConditions.map(({ startTime }) => startTime),
  ];
  const lastChange = changes
    .map(timeOf)
    .filter(isDefined)
    .sort((a, b) => b - a)[0];
  // Scaling and restarts touch the other conditions long after the update is over.
  const endedAt =
    phase === "succeeded"
      ? (timeOf(duration?.finishedAt) ?? (isComplete ? turnedAt : undefined))
      : timeOf(phase === "aborted" ? status.abortedAt : undefined);
  return {
    at: endedAt ?? lastChange,
    startedAt: timeOf(duration?.rolloutStartedAt) ?? (isComplete ? undefined : turnedAt),
  };
}

function about(rollout: Rollout) {
  const ref = refOf(rolloutKind, rollout);
  const { uid, revision, containers, trackedBy } = rollout;
  const managers = [...(trackedBy ? [managerLink("Application", trackedBy.name)] : []), ...fluxManagersOf(rollout)];
  return {
    source: "rollouts" as const,
    ref,
    uid,
    // Unlike the pod hash, this number rises on a rollback too.
    operation: revision,
    images: nonEmpty(containers.map(({ image }) => image).filter(isDefined)),
    ties: [workloadLink(ref), ...managers],
  };
}
