import * as z from "zod";
import { Labels } from "../../kubernetes/selectors.ts";
import { Taint } from "../../kubernetes/taints.ts";
import { listOf } from "../../lib/paging.ts";
import { Time } from "../../lib/time.ts";
import { Bound, CapacityCondition, Count, Issue, Observation, ResourceIdentity, SubjectRef } from "./common.ts";
import { CapacityEnvelope, Coverage } from "./envelope.ts";
import { CapacityLedger, ClaimStages, NodeCounts } from "./ledger.ts";

const text = z.string().optional();

const ClassReference = z.object({ group: z.string(), kind: z.string(), name: z.string(), apiVersion: text });

const Configuration = z.object({
  weight: z.number().optional(),
  replicas: z.number().optional(),
  labels: Labels,
  requirements: z.array(
    z.object({ key: z.string(), operator: z.string(), values: z.array(z.string()), minValues: z.number().optional() }),
  ),
  taints: z.array(Taint),
  startupTaints: z.array(Taint),
  expireAfter: text,
  terminationGracePeriod: text,
});

const Disruption = z.object({
  consolidationPolicy: text,
  consolidateAfter: text,
  budgets: z.array(z.object({ nodes: z.string(), reasons: z.array(z.string()), schedule: text, duration: text })),
});

const Buckets = z.array(z.object({ value: z.string(), count: Count }));

export const Composition = z.object({
  capacityTypes: Buckets,
  capacityTypesMeta: Bound,
  instanceTypes: Buckets,
  instanceTypesMeta: Bound,
  zones: Buckets,
  zonesMeta: Bound,
  architectures: Buckets,
  architecturesMeta: Bound,
  images: Buckets,
  imagesMeta: Bound,
});
export type Composition = z.infer<typeof Composition>;

export const Attribution = z.object({ owner: SubjectRef, podCount: Count, requests: Observation.optional() });
export type Attribution = z.infer<typeof Attribution>;

export const PoolFact = z.object({
  code: z.string(),
  summary: z.string(),
  detail: text,
  sourcePaths: z.array(z.string()),
});
export type PoolFact = z.infer<typeof PoolFact>;

const PoolBasics = z.object({
  resource: ResourceIdentity,
  mode: z.enum(["dynamic", "static", "unknown"]),
  ready: z.boolean().optional(),
  ledger: CapacityLedger,
  claims: ClaimStages.optional(),
  nodes: NodeCounts.optional(),
});

export const PoolSummary = PoolBasics.extend({
  nodeClass: ClassReference.optional(),
  issueCount: Count,
  factCount: Count,
}).meta({ id: "CapacityPoolSummary" });
export type PoolSummary = z.infer<typeof PoolSummary>;

export const PoolDetail = PoolBasics.extend({
  generation: z.number(),
  observedGeneration: z.number().optional(),
  createdAt: Time.optional(),
  updatedAt: Time.optional().describe("The last write to its spec or metadata, from its managed fields."),
  conditions: z.array(CapacityCondition),
  nodeClass: z
    .object({
      reference: ClassReference,
      resource: ResourceIdentity.optional(),
      ready: z.boolean().optional(),
      conditions: z.array(CapacityCondition),
    })
    .optional(),
  configuration: Configuration,
  disruption: Disruption,
  composition: Composition.optional(),
  workloads: z
    .object({
      scheduledPodCount: Count,
      workloadCount: Count,
      topScheduled: z.array(Attribution),
      topScheduledMeta: Bound,
      pendingEligibleGroupCount: Count,
    })
    .optional(),
  issues: z.array(Issue),
  facts: z.array(PoolFact),
});
export type PoolDetail = z.infer<typeof PoolDetail>;

export const PoolListResponse = CapacityEnvelope.extend(listOf(PoolSummary).shape).meta({
  id: "CapacityPoolListResponse",
});
export type PoolListResponse = z.infer<typeof PoolListResponse>;

export const PoolResponse = CapacityEnvelope.extend({
  pool: PoolDetail.extend({ coverage: Coverage }).optional(),
}).meta({
  id: "CapacityPoolDetailResponse",
});
export type PoolResponse = z.infer<typeof PoolResponse>;
