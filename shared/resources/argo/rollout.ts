import * as z from "zod";
import { scaledCount } from "../../kubernetes/object.ts";
import { Autoscalers, autoscalersOf } from "../autoscaling/autoscalers.ts";
import type { Inventory } from "../inventory.ts";
import { defineKind, type RecordOf, type ResourceRecord } from "../kind.ts";
import { isObserved } from "../observed.ts";
import { replicaSet } from "../ownership.ts";
import { ContainerSummary } from "../pod-template.ts";
import { count, optionalObject, optionalText } from "../wire.ts";
import { ReplicaCounts } from "../workloads/detail.ts";
import { RolloutStatus, WireRollout } from "./rollout-schema.ts";
import { type RolloutState, rolloutHealth, rolloutStateOf } from "./rollout-state.ts";

const Step = z.object({
  type: z.string().describe("setWeight, pause, analysis, experiment and so on."),
  weight: count,
  duration: optionalText.describe("Absent on a pause that waits for a person."),
  state: z.enum(["done", "current", "pending"]),
});

export const RolloutDetail = z
  .object({
    strategy: z.enum(["canary", "blueGreen"]).optional(),
    revision: optionalText,
    replicas: ReplicaCounts,
    steps: z.array(Step),
    step: optionalText.describe("Steps done out of all, like 2/5."),
    setWeight: count.describe("The share of traffic that the current step asks for, out of `maxWeight`."),
    actualWeight: count.describe("Absent when it depends on ReplicaSets that could not be read."),
    maxWeight: count,
    aborted: z.boolean(),
    paused: z.boolean(),
    pauseReasons: z.array(z.string()),
    services: z.object({ stable: optionalText, canary: optionalText, active: optionalText, preview: optionalText }),
    workloadRef: optionalObject({ kind: optionalText, name: optionalText }),
    containers: z.array(ContainerSummary),
    autoscalers: Autoscalers,
    status: RolloutStatus,
  })
  .meta({ id: "RolloutDetail" });
export type RolloutDetail = z.infer<typeof RolloutDetail>;

export const rollout = defineKind({
  group: "argoproj.io",
  kind: "Rollout",
  plural: "rollouts",
  versions: ["v1alpha1"],
  namespaced: true,
  journaled: true,
  schema: WireRollout,
  reduce: rolloutStateOf,
  health: rolloutHealth,
  detail(record, inventory, now): RolloutDetail {
    const { name, namespace, strategy, revision, desired, services, workloadRef, containers, status } = record;
    const pauseReasons = (status.pauseConditions ?? []).map(({ reason = "Unknown" }) => reason);
    if (record.paused) pauseReasons.push("ManualPause");
    return {
      strategy,
      revision,
      replicas: {
        desired,
        current: status.replicas ?? 0,
        updated: status.updatedReplicas ?? 0,
        ready: status.readyReplicas ?? 0,
        available: status.availableReplicas ?? 0,
      },
      ...(strategy === "canary" ? canaryProgress(record, inventory) : { steps: [] }),
      aborted: status.abort === true,
      paused: pauseReasons.length > 0,
      pauseReasons,
      services,
      workloadRef,
      containers,
      autoscalers: autoscalersOf({ group: "argoproj.io", kind: "Rollout", namespace, name }, inventory, now),
      status,
    };
  },
  replicas(record) {
    const { desired, stableHash, maxUnavailable, status } = record;
    const { replicas = 0, updatedReplicas = 0, availableReplicas = 0, currentPodHash } = status;
    const unfinished = stableHash !== currentPodHash || replicas > updatedReplicas;
    const rolling = unfinished && !status.abort && rolloutHealth(record).health !== "Degraded";
    return {
      desired,
      available: availableReplicas,
      maxUnavailable: rolling ? scaledCount(maxUnavailable, desired, Math.floor) : undefined,
    };
  },
});
export type Rollout = RecordOf<typeof rollout>;

/** The figures that `kubectl argo rollouts get` shows. */
function canaryProgress(record: ResourceRecord & RolloutState, inventory: Inventory) {
  const { steps, maxWeight, status } = record;
  const index = status.currentStepIndex ?? 0;
  const finished = index >= steps.length;
  const reached = steps.slice(0, index + 1).findLast(({ weight }) => weight !== undefined)?.weight ?? 0;
  const setWeight = status.abort ? 0 : finished ? maxWeight : reached;
  return {
    steps: steps.map(
      (step, at): z.infer<typeof Step> => ({
        ...step,
        state: at < index ? "done" : at === index && !status.abort ? "current" : "pending",
      }),
    ),
    step: steps.length > 0 && status.currentStepIndex !== undefined ? `${index}/${steps.length}` : undefined,
    setWeight,
    actualWeight: finished ? maxWeight : servedWeight(record, setWeight, inventory),
    maxWeight,
  };
}

function servedWeight(record: ResourceRecord & RolloutState, setWeight: number, inventory: Inventory) {
  const { name, namespace, routed, maxWeight, stableHash, status } = record;
  if (!status.availableReplicas) return 0;
  if (routed) return status.canary?.weights?.canary?.weight ?? setWeight;
  if (status.currentPodHash === stableHash) return 0;
  if (!isObserved(inventory, replicaSet)) return undefined;
  const canary = inventory.get(replicaSet, `${name}-${status.currentPodHash}`, namespace);
  return Math.trunc(((canary?.available ?? 0) * maxWeight) / status.availableReplicas);
}
