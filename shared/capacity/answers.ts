import { refKey } from "../kubernetes/object.ts";
import { notFound } from "../lib/errors.ts";
import { nodePool } from "../resources/karpenter/kinds.ts";
import { refOf } from "../resources/kind.ts";
import { node } from "../resources/node.ts";
import { observed } from "../resources/observed.ts";
import { workloadOf } from "../resources/ownership.ts";
import { pod } from "../resources/pod.ts";
import { requireNodes, requirePools } from "./access.ts";
import type { CapacityIndex } from "./capacity-index.ts";
import { pageOf } from "./cursors.ts";
import { demandId, describeDaemonSet, describeDemand, summariseDemand } from "./demand/describe.ts";
import { nodeGroupsOf } from "./groups/node-groups.ts";
import { listMembers, listNodes } from "./karpenter/members.ts";
import { summarisePool } from "./karpenter/pools.ts";
import { memberOrder } from "./member-order.ts";
import type { DemandResponse } from "./model/demand.ts";
import type { CapacityEnvelope, Unserved } from "./model/envelope.ts";
import type { MembersResponse, NodeListResponse } from "./model/members.ts";
import type { PoolListResponse, PoolResponse } from "./model/pools.ts";
import type { DemandQuery, MembersQuery, NodesQuery, PoolsQuery } from "./model/queries.ts";
import type { CapacitySnapshot } from "./snapshot.ts";
import { identityOf } from "./wire.ts";
import type { Workload } from "./workloads.ts";

const MOST_DAEMON_SETS = 25;

const scopeOf = ({ clusterContext, coverage }: Unserved<CapacityEnvelope>, ...filters: unknown[]) => [
  clusterContext.contextName,
  coverage.pods.namespaces,
  ...filters,
];

/** Answers "not found" only when the pools were listed. Otherwise the pool may exist. */
function checkPool({ coverage }: Unserved<CapacityEnvelope>, name: string, exists: boolean): void {
  if (!exists && coverage.nodePools.itemCount !== undefined) throw notFound(`There is no NodePool named "${name}".`);
}

export function poolList({ envelope, pools }: CapacitySnapshot, query: PoolsQuery): Unserved<PoolListResponse> {
  requirePools(envelope);
  const { items, page } = pageOf(pools, ({ resource }) => resource.ref.name, scopeOf(envelope, "pools"), query);
  return { ...envelope, items: items.map(summarisePool), page };
}

export function poolDetail({ envelope, pools }: CapacitySnapshot, name: string): Unserved<PoolResponse> {
  requirePools(envelope);
  const pool = pools.find(({ resource }) => resource.ref.name === name);
  checkPool(envelope, name, pool !== undefined);
  return { ...envelope, pool: pool && { ...pool, coverage: envelope.coverage } };
}

export function memberList(index: CapacityIndex, name: string, query: MembersQuery): Unserved<MembersResponse> {
  const { envelope, inventory, membership } = index;
  requirePools(envelope);
  const members = membership.pools.get(name);
  checkPool(envelope, name, members !== undefined);

  const all = members ? listMembers(index, members, query.type) : [];
  const { items, page } = pageOf(
    all,
    ({ key }) => key,
    scopeOf(envelope, "members", name, query.type, query.sort),
    query,
    memberOrder(query.sort),
  );
  return {
    ...envelope,
    pool: members ? identityOf(inventory, nodePool, members.pool) : { ref: refOf(nodePool, { name }) },
    type: query.type,
    items: items.map((member) => member.describe()),
    page,
  };
}

export function nodeList(index: CapacityIndex, query: NodesQuery): Unserved<NodeListResponse> {
  const { envelope, inventory, membership } = index;
  const { group } = query;
  requireNodes(envelope);
  const all = observed(inventory, node);
  const nodes = group ? nodeGroupsOf(inventory, membership).groups.find(({ id }) => id === group)?.nodes : all;
  if (all && !nodes) throw notFound(`There is no group with the id "${group}".`);

  const scope = scopeOf(envelope, "nodes", group, query.sort);
  const { items, page } = pageOf(
    listNodes(index, nodes ?? []),
    ({ key }) => key,
    scope,
    query,
    memberOrder(query.sort),
  );
  return { ...envelope, items: items.map((member) => member.describe()), page };
}

export function demandList(index: CapacityIndex, query: DemandQuery): Unserved<DemandResponse> {
  const { envelope, membership } = index;
  const { state, pool, owner, pod: podName } = query;
  requirePools(envelope);
  if (pool) checkPool(envelope, pool, membership.pools.has(pool));

  const demand = envelope.state === "syncing" ? undefined : index.demand;
  const isAskedFor = ownedAsAsked(index, query);
  const daemonSets = demand && index.byWorkload(index.waitingDaemons ?? []).filter(isAskedFor);
  const matching = (demand ?? []).filter(isAskedFor).filter((group) => !state || group.state === state);
  const { items, page } = pageOf(matching, demandId, scopeOf(envelope, "demand", state, pool, owner, podName), query);
  return {
    ...envelope,
    summary: demand && summariseDemand(demand),
    pending: demand && index.pending,
    daemonSets: daemonSets?.slice(0, MOST_DAEMON_SETS).map((workload) => describeDaemonSet(index, workload)),
    items: items.map((group) => describeDemand(index, group, pool)),
    page,
  };
}

function ownedAsAsked({ inventory }: CapacityIndex, query: DemandQuery): (workload: Workload) => boolean {
  if (query.owner) {
    const [namespace, kind, name] = query.owner.split("/");
    return ({ owner }) =>
      owner.namespace === namespace && owner.name === name && owner.kind.toLowerCase() === kind?.toLowerCase();
  }
  if (!query.pod) return () => true;
  const [namespace, name = ""] = query.pod.split("/");
  const found = inventory.get(pod, name, namespace);
  const key = found && refKey(workloadOf(found, inventory));
  return ({ owner }) => refKey(owner) === key;
}
