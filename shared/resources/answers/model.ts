import * as z from "zod";
import { ResourceRef } from "../../kubernetes/object.ts";
import { Labels } from "../../kubernetes/selectors.ts";
import { listOf, PageQuery } from "../../lib/paging.ts";
import { QuotaDetail } from "../core/resource-quota.ts";
import { Health } from "../health.ts";
import { kindKey } from "../kind.ts";
import { count, optionalText } from "../wire.ts";
import { WorkloadCause } from "./cause.ts";
import { DETAIL_BY_KIND, DETAIL_MODELS, Detail } from "./detail.ts";

/** A kind that an answer needed and does not have in full. */
export const CoverageGap = z.object({
  group: z.string(),
  kind: z.string(),
  state: z.enum(["denied", "error", "syncing", "stale", "partial", "absent"]),
  message: z.string(),
  asOf: optionalText,
});
export type CoverageGap = z.infer<typeof CoverageGap>;

export const Freshness = z.object({
  asOf: optionalText.describe("When the oldest of the data was last known to be current."),
  stale: z.boolean(),
  gaps: z.array(CoverageGap).describe("With any gap, an empty list or an absent count does not mean none."),
});
export type Freshness = z.infer<typeof Freshness>;

export const ResourceFilter = z.object({
  group: optionalText.describe('The core group is "".'),
  kind: optionalText.describe("In any case, or its plural."),
  namespace: optionalText,
  name: optionalText,
  health: z.preprocess((value) => value || undefined, Health.optional()),
  search: optionalText.describe("A part of namespace/name, in any case."),
  exclude: optionalText.describe("Kinds to leave out, with commas between: Pod,ReplicaSet."),
});
export type ResourceFilter = z.infer<typeof ResourceFilter>;

export const ResourceQuery = ResourceFilter.extend(PageQuery.shape);
export type ResourceQuery = z.infer<typeof ResourceQuery>;
export const IndexQuery = ResourceQuery.extend({ limit: z.coerce.number().int().min(1).max(10_000).default(5000) });

export const ResourceSummary = z
  .object({
    ref: ResourceRef,
    health: Health,
    message: optionalText,
    cause: WorkloadCause.optional().describe("Why a workload's pods do not run. `message` ends with it."),
  })
  .meta({ id: "ResourceSummary" });
export type ResourceSummary = z.infer<typeof ResourceSummary>;

const Resource = z
  .object({
    ...ResourceSummary.shape,
    owner: ResourceRef.optional().describe("Its controller, or else its first owner."),
    detail: Detail,
  })
  .superRefine(({ ref, detail }, context) => {
    for (const { path, message } of DETAIL_MODELS.get(kindKey(ref))?.safeParse(detail).error?.issues ?? []) {
      context.addIssue({ code: "custom", path: ["detail", ...path], message });
    }
  })
  .meta({ id: "Resource", allOf: DETAIL_BY_KIND });
export type Resource = z.infer<typeof Resource>;

export const ResourcePage = listOf(Resource).extend(Freshness.shape);
export type ResourcePage = z.infer<typeof ResourcePage>;

export const ResourceIndex = listOf(ResourceSummary).extend({
  ...Freshness.shape,
  kinds: z
    .array(z.object({ group: z.string(), kind: z.string(), count }))
    .describe("All that were read, whatever the filter."),
});
export type ResourceIndex = z.infer<typeof ResourceIndex>;

const tally = <State extends string>(...states: [State, ...State[]]) =>
  z.record(z.enum(states), z.number()).meta({ required: states });
const WorkloadStats = tally("ready", "pending", "stopped").optional();
const Amounts = z.record(z.string(), z.string());

/** A part is absent when its kinds could not be read. */
const ResourceOverview = z.object({
  application: tally("total", "running", "partialRunning", "pending", "failed", "empty", "stopped").optional(),
  workload: z.object({
    deployment: WorkloadStats,
    daemonset: WorkloadStats,
    statefulset: WorkloadStats,
    rollout: WorkloadStats,
  }),
  pod: z
    .object({
      stats: tally("running", "pending", "error", "succeeded", "evicted"),
      errors: z.array(z.object({ name: z.string(), status: z.string(), reason: z.string() })).describe("The first 50."),
    })
    .optional(),
  resourceQuota: z
    .object({
      hard: Amounts.describe("For each resource, from the unscoped quota with the least room left."),
      used: Amounts,
      quotas: z.array(z.object({ name: z.string(), ...QuotaDetail.shape })),
    })
    .optional(),
});
export type ResourceOverview = z.infer<typeof ResourceOverview>;

export const NamespaceOverview = z
  .object({
    kind: z.literal("NamespaceOverview"),
    name: z.string(),
    metadata: z.object({
      name: z.string(),
      labels: Labels.optional(),
      creationTimestamp: optionalText,
      deletionTimestamp: optionalText,
    }),
    spec: ResourceOverview,
  })
  .meta({ id: "NamespaceOverview" });
export type NamespaceOverview = z.infer<typeof NamespaceOverview>;

export const NamespaceList = listOf(NamespaceOverview).extend(Freshness.shape);
export type NamespaceList = z.infer<typeof NamespaceList>;

export const OneNamespace = z.object({ ...NamespaceOverview.shape, ...Freshness.shape });
export type OneNamespace = z.infer<typeof OneNamespace>;

export const TopologyQuery = ResourceFilter.pick({ group: true, namespace: true }).extend({
  kind: z.string().min(1),
  name: z.string().min(1),
});
export type TopologyQuery = z.infer<typeof TopologyQuery>;

export const TopologyMember = z.object({
  ...ResourceSummary.shape,
  health: Health.optional().describe("Absent for an object that is declared, but of a kind that is not read."),
  parent: ResourceRef,
  depth: z.number().describe("1 for what the owner owns directly."),
});
export type TopologyMember = z.infer<typeof TopologyMember>;

export const Topology = z
  .object({
    kind: z.literal("Topology"),
    spec: z.object({ owner: ResourceSummary, resources: z.array(TopologyMember).describe("Each follows its parent.") }),
    truncated: z.boolean(),
    ...Freshness.shape,
  })
  .meta({ id: "Topology" });
export type Topology = z.infer<typeof Topology>;
