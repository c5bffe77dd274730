import type { Context } from "hono";
import * as z from "zod";
import { poolDetail, poolList } from "../../../shared/capacity/answers.ts";
import { ActivityResponse } from "../../../shared/capacity/model/activity.ts";
import { DemandResponse } from "../../../shared/capacity/model/demand.ts";
import type { CapacityEnvelope, Unserved } from "../../../shared/capacity/model/envelope.ts";
import { MembersResponse, NodeListResponse } from "../../../shared/capacity/model/members.ts";
import { OverviewResponse } from "../../../shared/capacity/model/overview.ts";
import { PoolListResponse, PoolResponse } from "../../../shared/capacity/model/pools.ts";
import {
  ActivityQuery,
  DemandQuery,
  MembersQuery,
  NodesQuery,
  namespacesOf,
  PoolsQuery,
  ScopeQuery,
} from "../../../shared/capacity/model/queries.ts";
import { overviewOf } from "../../../shared/capacity/snapshot.ts";
import { isStale } from "../../../shared/lib/time.ts";
import { cachedCapacity } from "../../cache/capacity.ts";
import { configOf, type Env } from "../../env.ts";
import { type AppEnv, createRouter, json } from "../router.ts";
import { ClusterParams, collectorFor } from "./cluster-access.ts";
import { needs } from "./scope.ts";

const read = { ...needs("read"), method: "get" as const, tags: ["Capacity"] };
const PoolParams = ClusterParams.extend({ pool: z.string() });

const isOld = (env: Env, { generatedAt }: Unserved<CapacityEnvelope>) =>
  isStale(Date.parse(generatedAt), { now: Date.now(), staleAfter: configOf(env).staleAfter });

async function snapshotFor(c: Context<AppEnv>, cluster: string, scope: ScopeQuery) {
  const { collector } = await collectorFor(c.env, cluster);
  const cached = namespacesOf(scope) || c.var.bypassCache ? undefined : await cachedCapacity(c.env, cluster);
  if (cached && !isOld(c.env, cached.envelope)) return cached;
  // While a cluster is down its snapshot stays old, and deriving it again for each request would gain nothing.
  if (cached && Date.parse(cached.envelope.generatedAt) === (await collector.capacity.lastReadAt())) return cached;
  return collector.capacity.snapshot(scope);
}

const dated = <Answer extends Unserved<CapacityEnvelope>>(c: Context<AppEnv>, answer: Answer) => ({
  ...answer,
  stale: isOld(c.env, answer),
});

export const capacityRoutes = createRouter();

capacityRoutes.openapi(
  {
    ...read,
    path: "/api/clusters/{cluster}/capacity",
    summary: "Get a cluster's capacity",
    request: { params: ClusterParams, query: ScopeQuery },
    responses: { 200: json(OverviewResponse, "Requests, allocatable and usage, with each pool and node group.") },
  },
  async (c) => c.json(dated(c, overviewOf(await snapshotFor(c, c.req.valid("param").cluster, c.req.valid("query"))))),
);

capacityRoutes.openapi(
  {
    ...read,
    path: "/api/clusters/{cluster}/capacity/pools",
    summary: "List Karpenter's pools",
    request: { params: ClusterParams, query: PoolsQuery },
    responses: { 200: json(PoolListResponse, "By name.") },
  },
  async (c) => {
    const query = c.req.valid("query");
    return c.json(dated(c, poolList(await snapshotFor(c, c.req.valid("param").cluster, query), query)));
  },
);

capacityRoutes.openapi(
  {
    ...read,
    path: "/api/clusters/{cluster}/capacity/pools/{pool}",
    summary: "Get a pool",
    request: { params: PoolParams, query: ScopeQuery },
    responses: { 200: json(PoolResponse, "Its configuration, ledger, composition and issues.") },
  },
  async (c) => {
    const { cluster, pool } = c.req.valid("param");
    return c.json(dated(c, poolDetail(await snapshotFor(c, cluster, c.req.valid("query")), pool)));
  },
);

capacityRoutes.openapi(
  {
    ...read,
    path: "/api/clusters/{cluster}/capacity/pools/{pool}/members",
    summary: "List a pool's nodes, claims or workloads",
    request: { params: PoolParams, query: MembersQuery },
    responses: { 200: json(MembersResponse, "By group, kind, namespace and name.") },
  },
  async (c) => {
    const { cluster, pool } = c.req.valid("param");
    const { collector } = await collectorFor(c.env, cluster);
    return c.json(dated(c, await collector.capacity.members(pool, c.req.valid("query"))));
  },
);

capacityRoutes.openapi(
  {
    ...read,
    path: "/api/clusters/{cluster}/capacity/nodes",
    summary: "List the nodes, or those of one group",
    request: { params: ClusterParams, query: NodesQuery },
    responses: { 200: json(NodeListResponse, "By name, each with its requests, allocatable and usage.") },
  },
  async (c) => {
    const { collector } = await collectorFor(c.env, c.req.valid("param").cluster);
    return c.json(dated(c, await collector.capacity.nodes(c.req.valid("query"))));
  },
);

capacityRoutes.openapi(
  {
    ...read,
    path: "/api/clusters/{cluster}/capacity/demand",
    summary: "List the pods that wait for room",
    request: { params: ClusterParams, query: DemandQuery },
    responses: { 200: json(DemandResponse, "Groups of alike pods, with why they wait and which pools could help.") },
  },
  async (c) => {
    const { collector } = await collectorFor(c.env, c.req.valid("param").cluster);
    return c.json(dated(c, await collector.capacity.demand(c.req.valid("query"))));
  },
);

capacityRoutes.openapi(
  {
    ...read,
    path: "/api/clusters/{cluster}/capacity/activity",
    summary: "List what Karpenter has done",
    request: { params: ClusterParams, query: ActivityQuery },
    responses: { 200: json(ActivityResponse, "Episodes, most recently active first.") },
  },
  async (c) => {
    const { collector } = await collectorFor(c.env, c.req.valid("param").cluster);
    return c.json(dated(c, await collector.capacity.activity(c.req.valid("query"))));
  },
);
