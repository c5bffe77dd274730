import { RpcTarget } from "cloudflare:workers";
import { version } from "../../package.json";
import { activityRecordsOf } from "../../shared/capacity/activity/entries.ts";
import { activityList } from "../../shared/capacity/activity/listing.ts";
import { precursorsIn } from "../../shared/capacity/activity/precursors.ts";
import { demandList, memberList, nodeList } from "../../shared/capacity/answers.ts";
import { indexCapacity } from "../../shared/capacity/capacity-index.ts";
import type { ClusterSnapshot } from "../../shared/capacity/envelope.ts";
import {
  type ActivityQuery,
  type DemandQuery,
  type MembersQuery,
  type NodesQuery,
  namespacesOf,
  type ScopeQuery,
} from "../../shared/capacity/model/queries.ts";
import { type CapacitySnapshot, snapshotOf } from "../../shared/capacity/snapshot.ts";
import type { Precursor } from "../../shared/incidents/model.ts";
import type { Interval } from "../../shared/lib/time.ts";
import { nodeClaim, nodePool } from "../../shared/resources/karpenter/kinds.ts";
import { ActivityStore } from "./activity-store.ts";
import type { CollectorContext, Observed, Refresh } from "./context.ts";

export { ACTIVITY_SCHEMA as CAPACITY_SCHEMA } from "./activity-store.ts";

/** KV outlives a deploy, and another release's snapshot may have another shape. */
export interface CachedCapacity {
  release: string;
  snapshot: CapacitySnapshot;
}

const clusterSnapshot = ({ cluster }: CollectorContext, { inventory, asOf }: Observed): ClusterSnapshot => ({
  cluster: cluster.name,
  inventory,
  at: asOf,
});

/** Runs in the transaction that stores a refresh. What it returns goes to KV. */
export function recordCapacity(context: CollectorContext, refresh: Refresh): CachedCapacity {
  const { inventory, changes, asOf } = refresh;
  const activity = new ActivityStore(context.sql);
  if (inventory.coverage(nodePool).state === "absent") activity.prune(asOf);
  else {
    const interrupted = ["initial", "relisted"].includes(changes.continuity(nodeClaim));
    activity.append(activityRecordsOf(inventory, changes, asOf), interrupted, asOf);
  }
  return { release: version, snapshot: snapshotOf(indexCapacity(clusterSnapshot(context, refresh))) };
}

/** Answers from the stored records: what is too large for KV, narrowed to namespaces, or missing from KV. */
export class Capacity extends RpcTarget {
  constructor(private readonly context: CollectorContext) {
    super();
  }

  lastReadAt(): number {
    return this.context.observed().asOf;
  }

  snapshot(scope: ScopeQuery): CapacitySnapshot {
    return snapshotOf(this.index(scope));
  }

  members(pool: string, query: MembersQuery) {
    return memberList(this.index(query), pool, query);
  }

  nodes(query: NodesQuery) {
    return nodeList(this.index(query), query);
  }

  demand(query: DemandQuery) {
    return demandList(this.index(query), query);
  }

  activity(query: ActivityQuery) {
    const cluster = clusterSnapshot(this.context, this.context.observed());
    return activityList(cluster, new ActivityStore(this.context.sql).read(cluster.at), query);
  }

  /** The capacity events of a period, for an incident that began at its end. */
  precursors(period: Interval): Precursor[] {
    const { sql, cluster } = this.context;
    return precursorsIn(new ActivityStore(sql).read(period.end).entries, period, cluster.name);
  }

  private index(scope: ScopeQuery) {
    return indexCapacity(clusterSnapshot(this.context, this.context.observed()), namespacesOf(scope));
  }
}
