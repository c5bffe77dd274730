import * as z from "zod";
import { Time } from "../../lib/time.ts";

export const Count = z.number().int().nonnegative();

/** The core group is left out. */
export const SubjectRef = z
  .object({ group: z.string().optional(), kind: z.string(), namespace: z.string().optional(), name: z.string() })
  .meta({ id: "CapacitySubjectRef" });
export type SubjectRef = z.infer<typeof SubjectRef>;

export const ResourceIdentity = z
  .object({ ref: SubjectRef, apiVersion: z.string().optional(), uid: z.string().optional() })
  .meta({ id: "CapacityResourceIdentity" });
export type ResourceIdentity = z.infer<typeof ResourceIdentity>;

export const Certainty = z.enum(["exact", "lower_bound", "upper_bound", "unknown"]);
export type Certainty = z.infer<typeof Certainty>;

export const Confidence = z.enum(["high", "medium", "low"]);

export const Observation = z
  .object({
    resources: z.record(z.string(), z.string()).describe("Kubernetes quantities, by resource name."),
    certainty: Certainty,
    sources: z.array(z.string()),
    asOf: Time,
    granularity: z.enum(["aggregate", "aggregate_not_binpacked", "per_node"]),
  })
  .meta({ id: "CapacityQuantityObservation" });
export type Observation = z.infer<typeof Observation>;

export const Usage = z
  .object({
    quantity: Observation,
    coveredNodes: Count,
    totalNodes: Count,
    coveredAllocatable: Observation,
    utilization: z.array(
      z.object({ resource: z.string(), usage: z.string(), allocatable: z.string(), percent: z.number() }),
    ),
  })
  .meta({ id: "CapacityUsageObservation" });
export type Usage = z.infer<typeof Usage>;

export const CapacityCondition = z
  .object({
    type: z.string(),
    status: z.enum(["True", "False", "Unknown"]),
    reason: z.string().optional(),
    message: z.string().optional(),
    observedGeneration: z.number().optional(),
    lastTransitionTime: z.string().optional(),
  })
  .meta({ id: "CapacityCondition" });
export type CapacityCondition = z.infer<typeof CapacityCondition>;

/** Says how much of a list was cut off. */
export const Bound = z
  .object({ total: Count, returned: Count, truncated: z.boolean() })
  .meta({ id: "CapacityBoundedResultMeta" });
export type Bound = z.infer<typeof Bound>;

export const Issue = z
  .object({
    id: z.string(),
    severity: z.enum(["critical", "warning"]),
    source: z.enum(["problem", "missing_ref", "scheduling", "condition"]),
    category: z.string(),
    category_group: z.string(),
    grouping_scope: z.enum(["workload", "service", "pvc", "ingress", "node", "unknown"]),
    ...SubjectRef.shape,
    reason: z.string(),
    message: z.string().optional(),
    action: z.string().optional().describe("What to try."),
    first_seen: Time.optional(),
    last_seen: Time.optional(),
    onset_unknown: z.boolean().optional(),
    capacity_relevant: z.boolean().optional(),
    count: Count.optional().describe("Members, not counting the subject."),
    members: z.array(SubjectRef).optional(),
    members_truncated: z.boolean().optional(),
    affected: z.object({ pods: Count.optional() }).optional(),
  })
  .meta({ id: "CapacityIssue" });
export type Issue = z.infer<typeof Issue>;
