import { makeNode } from "../../cli/demo/objects.ts";
import { demandList, memberList, poolDetail } from "../../shared/capacity/answers.ts";
import { indexCapacity } from "../../shared/capacity/capacity-index.ts";
import { DemandResponse } from "../../shared/capacity/model/demand.ts";
import { MembersResponse } from "../../shared/capacity/model/members.ts";
import { OverviewResponse } from "../../shared/capacity/model/overview.ts";
import { PoolResponse } from "../../shared/capacity/model/pools.ts";
import { DemandQuery, MembersQuery } from "../../shared/capacity/model/queries.ts";
import { overviewOf, snapshotOf } from "../../shared/capacity/snapshot.ts";
import { inventoryOf } from "./inventory.ts";

export const NOW = Date.parse("2027-03-01T12:00:00Z");

/** A response as raw JSON, so that an omitted key is really absent. It must fit its model. */
export function served(model, response) {
  const body = JSON.parse(JSON.stringify({ ...response, stale: false }));
  model.parse(body);
  return body;
}

/** The capacity answers for a cluster of these manifests. */
export function capacityOf(
  objects,
  { coverage = {}, namespaces = undefined, cluster = "prod", kinds = undefined } = {},
) {
  const index = indexCapacity(
    { cluster, inventory: inventoryOf(objects.flat(), coverage, kinds), at: NOW },
    namespaces,
  );
  const snapshot = snapshotOf(index);
  return {
    snapshot,
    overview: () => served(OverviewResponse, overviewOf(snapshot)),
    pool: (name) => served(PoolResponse, poolDetail(snapshot, name)).pool,
    members: (name, query) => served(MembersResponse, memberList(index, name, MembersQuery.parse(query))),
    demand: (query = {}) => served(DemandResponse, demandList(index, DemandQuery.parse(query))),
  };
}

export const poolNode = (name, pool, options = {}) =>
  makeNode(name, { ...options, labels: { "karpenter.sh/nodepool": pool, ...options.labels } });

export const NO_CPU = "0/3 nodes are available: 3 Insufficient cpu.";
