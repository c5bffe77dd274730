import * as z from "zod";
import { listOf } from "../../lib/paging.ts";
import { Time } from "../../lib/time.ts";
import { Bound, Confidence, Count, ResourceIdentity } from "./common.ts";
import { CapacityEnvelope } from "./envelope.ts";

export const ActivityType = z.enum([
  "provision",
  "launch_failure",
  "registration_failure",
  "initialization_failure",
  "disruption",
  "interruption",
  "termination",
  "config_change",
]);
export type ActivityType = z.infer<typeof ActivityType>;

export const ActivityState = z
  .enum(["open", "completed", "ended", "failed", "observed", "blocked", "unknown"])
  .describe("`ended`: the subject went away before it finished, and no failure was recorded.");
export type ActivityState = z.infer<typeof ActivityState>;

export const EvidenceSource = z.enum(["condition", "k8s_event", "resource_change"]);
export type EvidenceSource = z.infer<typeof EvidenceSource>;

export const Evidence = z.object({
  at: Time,
  source: EvidenceSource,
  reasonCode: z.string(),
  rawReason: z.string().optional(),
  rawMessage: z.string().optional(),
  relationship: z.enum(["direct", "structural", "correlated"]),
  confidence: Confidence,
  refs: z.array(ResourceIdentity),
});
export type Evidence = z.infer<typeof Evidence>;

export const Episode = z
  .object({
    id: z.string(),
    type: ActivityType,
    state: ActivityState,
    summary: z.string(),
    primaryReasonCode: z.string().optional(),
    startedAt: Time,
    endedAt: Time.optional(),
    durationSeconds: z.number().optional(),
    pool: ResourceIdentity.optional(),
    claim: ResourceIdentity.optional(),
    node: ResourceIdentity.optional(),
    evidence: z.array(Evidence),
    evidenceMeta: Bound,
  })
  .meta({ id: "CapacityActivityEpisode" });
export type Episode = z.infer<typeof Episode>;

export const ActivityGap = z.object({
  detectedAt: Time,
  reason: z.string(),
  previousCursor: z.string().optional(),
  newEpoch: z.string().optional(),
});
export type ActivityGap = z.infer<typeof ActivityGap>;

export const ActivityAggregate = z.object({
  total: Count,
  byType: z.partialRecord(ActivityType, z.object({ total: Count, byState: z.partialRecord(ActivityState, Count) })),
});
export type ActivityAggregate = z.infer<typeof ActivityAggregate>;

export const ActivityResponse = CapacityEnvelope.extend({
  ...listOf(Episode).shape,
  cursorStatus: z.enum(["valid", "epoch_changed", "evicted"]),
  cursorGap: ActivityGap.optional(),
  observation: z.object({
    startedAt: Time,
    endedAt: Time,
    sources: z.array(EvidenceSource),
    retention: z.object({ mode: z.string(), maxEvents: Count.optional(), maxAgeSeconds: Count.optional() }),
    gaps: z.array(ActivityGap),
  }),
  aggregate: ActivityAggregate.optional().describe("On the first page only. Ignores the `type` filter."),
}).meta({ id: "CapacityActivityResponse" });
export type ActivityResponse = z.infer<typeof ActivityResponse>;
