import * as z from "zod";
import { ActivityType } from "./activity.ts";
import { DemandState } from "./demand.ts";
import { MemberType } from "./members.ts";

const once = z.string({ error: "give it once" });

/** A form sends a filter that was left blank as an empty value. */
const filter = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => value || undefined, schema.optional()).optional();

const joined = z.preprocess((value) => (Array.isArray(value) ? value.join() : value), z.string()).optional();

const page = (usual: number, most: number) => ({
  limit: z
    .preprocess(
      (value) => (typeof value === "string" && /^\d+$/.test(value) ? Number(value) : value),
      z
        .number({ error: `give one whole number from 1 to ${most}` })
        .int()
        .min(1)
        .max(most),
    )
    .default(usual),
  // A repeated cursor is joined into one string, which is then refused as malformed.
  cursor: joined,
});

export const ScopeQuery = z.object({
  namespaces: joined.describe("Comma-separated. Narrows the pods, and never the nodes."),
  namespace: joined,
});
export type ScopeQuery = z.infer<typeof ScopeQuery>;

export function namespacesOf({ namespaces = "", namespace = "" }: ScopeQuery): string[] | undefined {
  const names = (namespaces || namespace).split(",").map((name) => name.trim());
  const distinct = [...new Set(names)].filter(Boolean).sort();
  return distinct.length > 0 ? distinct : undefined;
}

export const PoolsQuery = ScopeQuery.extend(page(50, 100));
export type PoolsQuery = z.infer<typeof PoolsQuery>;

const MemberSort = z.enum(["name", "-name", "pods", "-pods", "cpu", "-cpu", "memory", "-memory"]);
export type MemberSort = z.infer<typeof MemberSort>;
const sort = filter(MemberSort).describe(
  "`cpu` and `memory` are a node's requested share. A minus puts the most first.",
);

export const MembersQuery = PoolsQuery.extend({ type: MemberType, sort });
export type MembersQuery = z.infer<typeof MembersQuery>;

export const NodesQuery = PoolsQuery.extend({
  group: filter(once).describe("The id of one of the overview's groups."),
  sort,
});
export type NodesQuery = z.infer<typeof NodesQuery>;

export const DemandQuery = ScopeQuery.extend({
  ...page(25, 25),
  state: filter(DemandState),
  pool: filter(once).describe("Narrows the evaluations to this pool."),
  owner: filter(once.regex(/^[^/]+\/[^/]+\/[^/]+$/, "write namespace/Kind/name, as in shop/Deployment/cart")),
  pod: filter(once.regex(/^[^/]+\/[^/]+$/, "write namespace/name, as in shop/cart-0")).describe(
    "The demand of this pod's owner.",
  ),
}).refine(({ owner, pod }) => !(owner && pod), "give owner or pod, not both");
export type DemandQuery = z.infer<typeof DemandQuery>;

export const ActivityQuery = z
  .looseObject({
    ...page(50, 100),
    pool: filter(once),
    claim: filter(once),
    node: filter(once),
    type: filter(ActivityType),
    since: filter(z.iso.datetime({ offset: true, error: "write one RFC 3339 time, as in 2027-01-09T02:00:00Z" })),
  })
  .refine((query) => !("workload" in query), "activity has no workload filter: use pool, claim or node");
export type ActivityQuery = z.infer<typeof ActivityQuery>;
