import * as z from "zod";
import { Condition } from "../../kubernetes/conditions.ts";
import { IntOrString, Metadata } from "../../kubernetes/object.ts";
import { PodTemplate } from "../pod-template.ts";
import { safeMessage } from "../redact.ts";
import { count, flag, rows, section, text } from "../wire.ts";

const AwsResource = section({ name: text, arn: text, fullName: text });
const Alb = z.object({
  ingress: text,
  loadBalancer: AwsResource,
  canaryTargetGroup: AwsResource,
  stableTargetGroup: AwsResource,
});
const AnalysisRun = section({ name: text, status: text, message: safeMessage });
const Weight = z.object({ weight: count, serviceName: text, podTemplateHash: text });

export const RolloutStatus = z.object({
  phase: text,
  message: safeMessage,
  observedGeneration: IntOrString.optional().describe("Text, unlike every other kind's. Before 0.10 it was a hash."),
  workloadObservedGeneration: IntOrString.optional(),
  replicas: count,
  updatedReplicas: count,
  readyReplicas: count,
  availableReplicas: count,
  HPAReplicas: count,
  selector: text,
  currentPodHash: text,
  stableRS: text,
  currentStepHash: text,
  currentStepIndex: count,
  collisionCount: count,
  abort: flag,
  abortedAt: text,
  restartedAt: text,
  promoteFull: flag,
  controllerPause: flag,
  pauseConditions: rows({ reason: text, startTime: text }),
  conditions: z.array(Condition.extend({ message: safeMessage, lastUpdateTime: text })).optional(),
  duration: section({
    rolloutStartedAt: text,
    finishedAt: text,
    completionStatus: text,
    manualPauseStartedAt: text,
    totalManualPauseDurationSeconds: count,
  }),
  alb: Alb.optional(),
  albs: z.array(Alb).optional(),
  blueGreen: section({
    activeSelector: text,
    previewSelector: text,
    scaleUpPreviewCheckPoint: flag,
    prePromotionAnalysisRunStatus: AnalysisRun,
    postPromotionAnalysisRunStatus: AnalysisRun,
  }),
  canary: section({
    stableRS: text,
    stablePingPong: text,
    currentExperiment: text,
    currentStepAnalysisRunStatus: AnalysisRun,
    currentBackgroundAnalysisRunStatus: AnalysisRun,
    stepPluginStatuses: rows({ index: count, name: text, operation: text, phase: text, message: safeMessage }),
    weights: section({
      canary: Weight.optional(),
      stable: Weight.optional(),
      additional: z.array(Weight).optional(),
      verified: flag,
    }),
  }),
});
export type RolloutStatus = z.infer<typeof RolloutStatus>;

/** Loose, because a step's type is its one key, and new types keep coming. */
export const WireStep = z.looseObject({ setWeight: count, pause: section({ duration: IntOrString.optional() }) });

/** Argo CD's Lua scripts rewrite Rollouts, and Lua cannot tell an empty list from an empty map. */
const emptyMap = z.strictObject({}).transform(() => undefined);

const WireStatus = RolloutStatus.extend({
  conditions: RolloutStatus.shape.conditions.or(emptyMap).optional(),
  pauseConditions: RolloutStatus.shape.pauseConditions.or(emptyMap).optional(),
});

export const WireRollout = z.object({
  metadata: Metadata,
  spec: section({
    replicas: count,
    paused: flag,
    template: PodTemplate.optional(),
    workloadRef: section({ kind: text, name: text }),
    strategy: section({
      blueGreen: section({ activeService: text, previewService: text, maxUnavailable: IntOrString.optional() }),
      canary: section({
        stableService: text,
        canaryService: text,
        maxUnavailable: IntOrString.optional(),
        steps: z.array(WireStep).optional(),
        trafficRouting: section({ maxTrafficWeight: count }),
      }),
    }),
  }),
  status: WireStatus.optional(),
});
