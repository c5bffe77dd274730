import * as z from "zod";
import { Toleration } from "../../kubernetes/taints.ts";
import { listOf } from "../../lib/paging.ts";
import { Time } from "../../lib/time.ts";
import { PendingPods } from "../../resources/pending.ts";
import { Bound, Confidence, Count, Issue, Observation, ResourceIdentity, SubjectRef } from "./common.ts";
import { CapacityEnvelope } from "./envelope.ts";

/** Where pods or reasons disagree, the earlier state wins. */
export const DemandState = z.enum(["blocked", "held", "unknown", "awaiting_capacity", "waiting_for_scheduler"]);
export type DemandState = z.infer<typeof DemandState>;

const DemandCounts = z.object({ podCount: Count, groupCount: Count });

export const DemandSummary = z.object({
  total: DemandCounts,
  byState: z.record(DemandState, DemandCounts).meta({ required: DemandState.options }),
});
export type DemandSummary = z.infer<typeof DemandSummary>;

export const Constraint = z.object({
  predicate: z.string(),
  key: z.string().optional(),
  operator: z.string().optional(),
  values: z.array(z.string()),
  sourcePath: z.string(),
  term: z.number().optional().describe("The index of its node affinity term. A node must meet any one term in full."),
});
export type Constraint = z.infer<typeof Constraint>;

export const SchedulerReason = z.object({
  code: z.string(),
  source: z.string(),
  message: z.string().optional(),
  count: Count,
  firstSeen: Time,
  lastSeen: Time,
});
export type SchedulerReason = z.infer<typeof SchedulerReason>;

export const Mismatch = z.object({
  predicate: z.string(),
  sourcePath: z.string(),
  observedValues: z.array(z.string()),
  expectedValues: z.array(z.string()),
  confidence: Confidence,
  explanation: z.string(),
});
export type Mismatch = z.infer<typeof Mismatch>;

export const PoolEvaluation = z.object({
  pool: SubjectRef,
  result: z.enum(["declared_compatible", "unknown", "incompatible"]),
  evidence: z.array(Mismatch),
  evidenceMeta: Bound,
  unknownPredicates: z.array(z.string()),
  unknownPredicatesMeta: Bound,
});
export type PoolEvaluation = z.infer<typeof PoolEvaluation>;

export const DemandDiagnosis = z.object({
  code: z.enum(["missing_claim", "no_matching_node", "untolerated_taint", "too_large", "no_room"]),
  message: z.string(),
});
export type DemandDiagnosis = z.infer<typeof DemandDiagnosis>;

export const WaitingDaemonSet = z.object({
  owner: SubjectRef,
  podCount: Count,
  pods: z.array(ResourceIdentity).describe("The first 50."),
  schedulerReasons: z.array(SchedulerReason),
});
export type WaitingDaemonSet = z.infer<typeof WaitingDaemonSet>;

export const DemandGroup = z
  .object({
    id: z.string(),
    fingerprint: z.string(),
    owner: SubjectRef.optional(),
    pods: z.array(ResourceIdentity),
    podsMeta: Bound,
    namespace: z.string(),
    firstSeen: Time,
    lastSeen: Time,
    podCount: Count,
    nominatedPodCount: Count.optional().describe("Pods for which the scheduler is preempting others."),
    perPodRequests: Observation,
    aggregateRequests: Observation,
    schedulingSignature: z.object({
      fingerprint: z.string(),
      constraints: z.array(Constraint),
      constraintsMeta: Bound,
      tolerations: z.array(Toleration),
      tolerationsMeta: Bound,
    }),
    state: DemandState,
    diagnosis: DemandDiagnosis.optional().describe("What stands in the way, where it can be told without Karpenter."),
    schedulerReasons: z.array(SchedulerReason),
    schedulerReasonsMeta: Bound,
    poolEvaluations: z.array(PoolEvaluation),
    poolEvaluationsMeta: Bound,
    poolEvaluationCounts: z.object({ declaredCompatible: Count, incompatible: Count, unknown: Count }),
    issues: z.array(Issue),
  })
  .meta({ id: "CapacityDemandGroup" });
export type DemandGroup = z.infer<typeof DemandGroup>;

export const DemandResponse = CapacityEnvelope.extend({
  summary: DemandSummary.optional(),
  pending: PendingPods.optional().describe(
    "All pending pods. `summary` and `items` hold the unscheduled and the gated.",
  ),
  daemonSets: z.array(WaitingDaemonSet).optional().describe("The first 25 DaemonSets with pods that have no node."),
  ...listOf(DemandGroup).shape,
}).meta({
  id: "CapacityDemandResponse",
});
export type DemandResponse = z.infer<typeof DemandResponse>;
