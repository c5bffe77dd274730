import * as z from "zod";
import { listOf } from "../../lib/paging.ts";
import { Bound, CapacityCondition, Count, Observation, ResourceIdentity, Usage } from "./common.ts";
import { CapacityEnvelope } from "./envelope.ts";
import { Attribution } from "./pools.ts";

const text = z.string().optional();

export const MemberType = z.enum(["node", "claim", "workload"]);
export type MemberType = z.infer<typeof MemberType>;

export const PoolMember = z
  .object({
    type: MemberType,
    resource: ResourceIdentity,
    node: z
      .object({
        ready: z.boolean().optional(),
        cordoned: z.boolean(),
        conditions: z.array(CapacityCondition),
        instanceType: text,
        capacityType: text,
        zone: text,
        architecture: text,
        image: text,
        allocatable: Observation.optional(),
        scheduledRequests: Observation.optional(),
        actualUsage: Usage.optional(),
        podCount: Count.optional(),
      })
      .optional(),
    claim: z
      .object({
        stage: z.enum([
          "pending",
          "launched",
          "registered",
          "initialized",
          "ready",
          "failed",
          "terminating",
          "unknown",
        ]),
        conditions: z.array(CapacityCondition),
        nodeName: text,
        node: ResourceIdentity.optional(),
        capacity: Observation.optional(),
      })
      .optional(),
    workload: Attribution.extend({ nodes: z.array(ResourceIdentity), nodesMeta: Bound }).optional(),
  })
  .meta({ id: "CapacityPoolMember" });
export type PoolMember = z.infer<typeof PoolMember>;

export const MembersResponse = CapacityEnvelope.extend({
  pool: ResourceIdentity,
  type: MemberType,
  ...listOf(PoolMember).shape,
}).meta({
  id: "CapacityMemberListResponse",
});
export type MembersResponse = z.infer<typeof MembersResponse>;

export const NodeListResponse = CapacityEnvelope.extend(listOf(PoolMember).shape).meta({
  id: "CapacityNodeListResponse",
});
export type NodeListResponse = z.infer<typeof NodeListResponse>;
