import * as z from "zod";
import { Count, Observation, Usage } from "./common.ts";

export const LimitPressure = z.object({
  resource: z.string(),
  provisioned: z.string(),
  limit: z.string(),
  percent: z.number().optional(),
  overLimit: z.boolean(),
});
export type LimitPressure = z.infer<typeof LimitPressure>;

export const CapacityLedger = z
  .object({
    configuredLimit: Observation.optional(),
    provisioned: Observation.optional().describe("As Karpenter counts it, with claims in flight included."),
    allocatable: Observation.optional(),
    scheduledRequests: Observation.optional(),
    inFlightCapacity: Observation.optional(),
    actualUsage: Usage.optional(),
    aggregateUnallocatedRequests: Observation.optional(),
    limitHeadroom: Observation.optional(),
    limitPressure: z.array(LimitPressure),
  })
  .meta({ id: "CapacityLedger" });
export type CapacityLedger = z.infer<typeof CapacityLedger>;

export const Scheduling = z
  .object({
    scheduledRequests: Observation.optional(),
    allocatable: Observation.optional(),
    inFlightCapacity: Observation.optional(),
    negativePriorityRequests: Observation.optional().describe("Part of `scheduledRequests`: never add the two."),
    actualUsage: Usage.optional(),
  })
  .meta({ id: "CapacitySchedulingCapacity" });
export type Scheduling = z.infer<typeof Scheduling>;

export const ClaimStages = z
  .object({
    total: Count,
    pending: Count,
    launched: Count,
    registered: Count,
    initialized: Count,
    ready: Count,
    failed: Count,
    terminating: Count,
  })
  .meta({ id: "CapacityClaimLifecycleSummary" });
export type ClaimStages = z.infer<typeof ClaimStages>;

export const NodeCounts = z
  .object({ total: Count, ready: Count, notReady: Count, cordoned: Count, terminating: Count })
  .meta({ id: "CapacityNodeLifecycleSummary" });
export type NodeCounts = z.infer<typeof NodeCounts>;
