import * as z from "zod";
import { Condition } from "../../kubernetes/conditions.ts";
import { IntOrString, Metadata } from "../../kubernetes/object.ts";
import { PodTemplate } from "../pod-template.ts";
import { safeMessage } from "../redact.ts";
import { count, flag, optionalObject, optionalText, rows } from "../wire.ts";

const AwsResource = optionalObject({ name: optionalText, arn: optionalText, fullName: optionalText });
const Alb = z.object({
  ingress: optionalText,
  loadBalancer: AwsResource,
  canaryTargetGroup: AwsResource,
  stableTargetGroup: AwsResource,
});
const AnalysisRun = optionalObject({ name: optionalText, status: optionalText, message: safeMessage });
const Weight = z.object({ weight: count, serviceName: optionalText, podTemplateHash: optionalText });

export const RolloutStatus = z.object({
  phase: optionalText,
  message: safeMessage,
  observedGeneration: IntOrString.optional().describe("Text, unlike every other kind's. Before 0.10 it was a hash."),
  workloadObservedGeneration: IntOrString.optional(),
  replicas: count,
  updatedReplicas: count,
  readyReplicas: count,
  availableReplicas: count,
  HPAReplicas: count,
  selector: optionalText,
  currentPodHash: optionalText,
  stableRS: optionalText,
  currentStepHash: optionalText,
  currentStepIndex: count,
  collisionCount: count,
  abort: flag,
  abortedAt: optionalText,
  restartedAt: optionalText,
  promoteFull: flag,
  controllerPause: flag,
  pauseConditions: rows({ reason: optionalText, startTime: optionalText }),
  conditions: z.array(Condition.extend({ message: safeMessage, lastUpdateTime: optionalText })).optional(),
  duration: optionalObject({
    rolloutStartedAt: optionalText,
    finishedAt: optionalText,
    completionStatus: optionalText,
    manualPauseStartedAt: optionalText,
    totalManualPauseDurationSeconds: count,
  }),
  alb: Alb.optional(),
  albs: z.array(Alb).optional(),
  blueGreen: optionalObject({
    activeSelector: optionalText,
    previewSelector: optionalText,
    scaleUpPreviewCheckPoint: flag,
    prePromotionAnalysisRunStatus: AnalysisRun,
    postPromotionAnalysisRunStatus: AnalysisRun,
  }),
  canary: optionalObject({
    stableRS: optionalText,
    stablePingPong: optionalText,
    currentExperiment: optionalText,
    currentStepAnalysisRunStatus: AnalysisRun,
    currentBackgroundAnalysisRunStatus: AnalysisRun,
    stepPluginStatuses: rows({
      index: count,
      name: optionalText,
      operation: optionalText,
      phase: optionalText,
      message: safeMessage,
    }),
    weights: optionalObject({
      canary: Weight.optional(),
      stable: Weight.optional(),
      additional: z.array(Weight).optional(),
      verified: flag,
    }),
  }),
});
export type RolloutStatus = z.infer<typeof RolloutStatus>;

/** Loose, because a step's type is its one key, and new types keep coming. */
export const WireStep = z.looseObject({
  setWeight: count,
  pause: optionalObject({ duration: IntOrString.optional() }),
});

/** Argo CD's Lua scripts rewrite Rollouts, and Lua cannot tell an empty list from an empty map. */
const emptyMap = z.strictObject({}).transform(() => undefined);

const WireStatus = RolloutStatus.extend({
  conditions: RolloutStatus.shape.conditions.or(emptyMap).optional(),
  pauseConditions: RolloutStatus.shape.pauseConditions.or(emptyMap).optional(),
});

export const WireRollout = z.object({
  metadata: Metadata,
  spec: optionalObject({
    replicas: count,
    paused: flag,
    template: PodTemplate.optional(),
    workloadRef: optionalObject({ kind: optionalText, name: optionalText }),
    strategy: optionalObject({
      blueGreen: optionalObject({
        activeService: optionalText,
        previewService: optionalText,
        maxUnavailable: IntOrString.optional(),
      }),
      canary: optionalObject({
        stableService: optionalText,
        canaryService: optionalText,
        maxUnavailable: IntOrString.optional(),
        steps: z.array(WireStep).optional(),
        trafficRouting: optionalObject({ maxTrafficWeight: count }),
      }),
    }),
  }),
  status: WireStatus.optional(),
});
