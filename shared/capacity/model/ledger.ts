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

const UnusableRoom = Observation.optional().describe(
  "What is unrequested on nodes that are not ready or are cordoned. Absent when there is no such node.",
);

const DeviceLedger = z
  .object({ allocatable: Observation, allocated: Observation.optional(), unusableRoom: UnusableRoom })
  .optional()
  .describe("Devices from dynamic resource allocation, by driver, as DRIVER/devices. Absent when there are none.");
export type DeviceLedger = z.infer<typeof DeviceLedger>;

export const CapacityLedger = z
  .object({
    configuredLimit: Observation.optional(),
    provisioned: Observation.optional().describe("As Karpenter counts it, with claims in flight included."),
    allocatable: Observation.optional(),
    scheduledRequests: Observation.optional(),
    inFlightCapacity: Observation.optional(),
    actualUsage: Usage.optional(),
    aggregateUnallocatedRequests: Observation.optional(),
    unusableRoom: UnusableRoom,
    devices: DeviceLedger,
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
    unusableRoom: UnusableRoom,
    devices: DeviceLedger,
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
