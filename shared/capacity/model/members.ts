import * as z from "zod";
import { listOf } from "../../api/paging.ts";
import { Bound, CapacityCondition, Count, Identity, Observation, Usage } from "./common.ts";
import { Envelope } from "./envelope.ts";
import { Attribution } from "./pools.ts";

const text = z.string().optional();

export const MemberType = z.enum(["node", "claim", "workload"]);
export type MemberType = z.infer<typeof MemberType>;

export const Member = z
  .object({
    type: MemberType,
    resource: Identity,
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
        node: Identity.optional(),
        capacity: Observation.optional(),
      })
      .optional(),
    workload: Attribution.extend({ nodes: z.array(Identity), nodesMeta: Bound }).optional(),
  })
  .meta({ id: "CapacityPoolMember" });
export type Member = z.infer<typeof Member>;

export const MembersResponse = Envelope.extend({ pool: Identity, type: MemberType, ...listOf(Member).shape }).meta({
  id: "CapacityMemberListResponse",
});
export type MembersResponse = z.infer<typeof MembersResponse>;

export const NodeListResponse = Envelope.extend(listOf(Member).shape).meta({ id: "CapacityNodeListResponse" });
export type NodeListResponse = z.infer<typeof NodeListResponse>;
