import * as z from "zod";
import { Time } from "../../lib/time.ts";
import { PendingPods } from "../../resources/pending.ts";
import { Bound, Count, Observation, ResourceIdentity } from "./common.ts";
import { CapacityEnvelope } from "./envelope.ts";
import { ClaimStages, Scheduling } from "./ledger.ts";
import { PoolSummary } from "./pools.ts";

const text = z.string().optional();

export const Manager = z.enum(["karpenter", "cluster_autoscaler", "gke_autoscaler", "aks_autoscaler"]);
export type Manager = z.infer<typeof Manager>;

export const ManagerSummary = z.object({
  manager: Manager,
  groupCount: Count,
  status: z.enum(["healthy", "degraded", "unknown"]),
  detail: text,
});
export type ManagerSummary = z.infer<typeof ManagerSummary>;

/** A group as the cluster autoscaler reports it: often one zone of a group that people know by name. */
export const AutoscalerGroup = z
  .object({
    id: z.string(),
    name: z.string(),
    minSize: z.number().optional(),
    maxSize: z.number().optional(),
    target: z.number().optional(),
    health: text,
    readyNodes: z.number().optional(),
    totalNodes: z.number().optional(),
    backoff: z.object({ errorClass: text, errorCode: text, errorMessage: text }).optional(),
    asOf: Time.optional().describe("Absent when the autoscaler has not probed it."),
  })
  .meta({ id: "CapacityAutoscalerChildObservation" });
export type AutoscalerGroup = z.infer<typeof AutoscalerGroup>;

export const GroupSummary = z
  .object({
    id: z.string(),
    name: z.string(),
    platform: z.string().describe("karpenter, gke, eks, aks, kops, doks, ack, lke or scaleway. More may be added."),
    manager: Manager.optional(),
    managerValidated: z.boolean(),
    nodeCount: Count,
    readyNodeCount: Count,
    allocatable: Observation.optional(),
    scheduledRequests: Observation.optional(),
    scaling: z.array(z.object({ code: z.string(), summary: z.string() })),
    children: z.array(AutoscalerGroup),
    childrenMeta: Bound,
  })
  .meta({ id: "CapacityGroupSummary" });
export type GroupSummary = z.infer<typeof GroupSummary>;

export const Action = z.object({
  code: z.string(),
  count: Count,
  highestSeverity: text,
  pools: z.array(ResourceIdentity),
  truncated: z.boolean(),
});
export type Action = z.infer<typeof Action>;

export const OverviewSummary = z.object({
  actions: z.array(Action),
  aggregateDemand: Observation.optional(),
  scheduling: Scheduling.optional().describe("The nodes of Karpenter's pools."),
  clusterScheduling: Scheduling.optional().describe("All nodes."),
  claimStages: ClaimStages.optional(),
  poolCount: Count.optional(),
  claimCount: Count.optional(),
  nodeCount: Count.optional(),
  pendingPodCount: Count.optional().describe("The same as `pending.unscheduled`."),
  pending: PendingPods.optional(),
  orphanedClaimCount: Count.optional(),
  unpooledNodeCount: Count.optional(),
  unattributedNodeCount: Count.optional(),
  managers: z.array(ManagerSummary),
});
export type OverviewSummary = z.infer<typeof OverviewSummary>;

export const OverviewResponse = CapacityEnvelope.extend({
  summary: OverviewSummary,
  pools: z.array(PoolSummary),
  poolsTruncated: z.boolean(),
  groups: z.array(GroupSummary),
  orphanAutoscalerGroups: z.array(AutoscalerGroup),
  orphanAutoscalerGroupsMeta: Bound,
}).meta({ id: "CapacityOverviewResponse" });
export type OverviewResponse = z.infer<typeof OverviewResponse>;
