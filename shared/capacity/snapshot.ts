import { sumResources } from "../kubernetes/amounts.ts";
import { sortBy } from "../lib/collections.ts";
import { countStages } from "../resources/karpenter/claim-stage.ts";
import { nodeClaim, nodePool } from "../resources/karpenter/kinds.ts";
import { type Node, node } from "../resources/node.ts";
import type { NodeLoad } from "../resources/node-loads.ts";
import { observed } from "../resources/observed.ts";
import { pendingPartOf } from "../resources/pending.ts";
import type { Pod } from "../resources/pod.ts";
import { requireNodes } from "./access.ts";
import { actionsOf } from "./actions.ts";
import { type CapacityIndex, loadsOn } from "./capacity-index.ts";
import { certaintyOf } from "./certainty.ts";
import { autoscalerCoverage } from "./coverage.ts";
import { type NodeGroups, nodeGroupsOf } from "./groups/node-groups.ts";
import { managersOf, summariseGroup } from "./groups/summaries.ts";
import { largestWorkloadsOf } from "./karpenter/pool-workloads.ts";
import { describePool, summarisePool } from "./karpenter/pools.ts";
import {
  allocatableOf,
  deviceLedgerOf,
  inFlightOf,
  negativePriorityRequestsOf,
  observe,
  requestsOf,
  unusableRoomOf,
  usageOf,
} from "./ledger.ts";
import type { CapacityEnvelope, SourceCoverage, Unserved } from "./model/envelope.ts";
import type { Scheduling } from "./model/ledger.ts";
import type { AutoscalerGroup, GroupSummary, OverviewResponse, OverviewSummary } from "./model/overview.ts";
import type { PoolDetail } from "./model/pools.ts";
import { bounded } from "./wire.ts";

/** What is computed on each refresh. Its size follows the number of pools and groups, not of nodes or pods. */
export interface CapacitySnapshot {
  envelope: Unserved<CapacityEnvelope>;
  autoscaler: SourceCoverage;
  summary: OverviewSummary;
  /** By name. */
  pools: PoolDetail[];
  groups: GroupSummary[];
  orphans: AutoscalerGroup[];
}

export function snapshotOf(index: CapacityIndex): CapacitySnapshot {
  const { envelope, inventory, membership } = index;
  const nodeGroups = nodeGroupsOf(inventory, membership);
  const autoscaler = autoscalerCoverage(inventory, nodeGroups.report);
  if (envelope.state === "syncing") {
    return { envelope, autoscaler, summary: { actions: [], managers: [] }, pools: [], groups: [], orphans: [] };
  }

  const workloads = largestWorkloadsOf(index);
  const pools = [...membership.pools.values()].map((members) => describePool(index, members, workloads));
  // Without the nodes, every group would read as empty and every child as an orphan.
  const { groups = [], orphans = [] } = observed(inventory, node) ? nodeGroups : {};
  return {
    envelope,
    autoscaler,
    summary: summaryOf(index, pools, nodeGroups),
    pools,
    groups: groups.map((group) => summariseGroup(index, group, autoscaler)),
    orphans,
  };
}

function summaryOf(index: CapacityIndex, details: PoolDetail[], nodeGroups: NodeGroups): OverviewSummary {
  const { inventory, membership, demand } = index;
  const nodes = observed(inventory, node);
  const claims = observed(inventory, nodeClaim);
  const pools = observed(inventory, nodePool) && [...membership.pools.values()];
  const pooled = pools?.flatMap((pool) => pool.nodes) ?? [];
  const pooledNames = pools?.flatMap((pool) => pool.nodeNames) ?? [];
  const unscheduled = demand?.flatMap(({ pods }) => pods.filter((each) => pendingPartOf(each) === "unscheduled"));

  const inFlightCapacity = inFlightOf(index, pools ? pools.flatMap((pool) => pool.claims) : (claims ?? []));
  const scheduling = (members: readonly Node[], loads: NodeLoad[] | undefined): Scheduling => ({
    scheduledRequests: requestsOf(index, loads),
    allocatable: allocatableOf(index, members),
    inFlightCapacity,
    negativePriorityRequests: negativePriorityRequestsOf(index, loads),
    actualUsage: usageOf(index, members),
    unusableRoom: unusableRoomOf(index, members),
    devices: deviceLedgerOf(index, members, members === nodes),
  });

  return {
    actions: actionsOf(details, demand),
    aggregateDemand: unscheduled && aggregateDemand(index, unscheduled),
    scheduling: pools && scheduling(pooled, loadsOn(index, pooledNames)),
    clusterScheduling: nodes?.length ? scheduling(nodes, loadsOn(index, index.loads?.keys() ?? [])) : undefined,
    claimStages: claims && countStages(claims),
    poolCount: pools?.length,
    claimCount: claims?.length,
    nodeCount: nodes?.length,
    pendingPodCount: unscheduled?.length,
    pending: index.pending,
    orphanedClaimCount: pools && claims && membership.orphanedClaims.length,
    unpooledNodeCount: pools && nodes && nodes.length - pooled.length,
    unattributedNodeCount: nodes && nodeGroups.unattributed.length,
    managers: managersOf(nodeGroups),
  };
}

function aggregateDemand(index: CapacityIndex, pending: readonly Pod[]) {
  const sum = sumResources(pending.map(({ requests }) => requests));
  const certainty = certaintyOf(index.envelope.coverage.pods);
  return observe(index, sum, certainty, ["pods.spec.resources"], "aggregate_not_binpacked");
}

const MOST_POOLS = 100;

export function overviewOf(snapshot: CapacitySnapshot): Unserved<OverviewResponse> {
  const { envelope, autoscaler, summary, groups, orphans } = snapshot;
  requireNodes(envelope);
  const worstFirst = sortBy(
    snapshot.pools,
    ({ ready }) => [false, undefined, true].indexOf(ready),
    ({ ledger }) => -Math.max(0, ...ledger.limitPressure.map(({ percent = 0 }) => percent)),
  );
  const [pools, { truncated }] = bounded(worstFirst, MOST_POOLS);
  return {
    ...envelope,
    coverage: { ...envelope.coverage, autoscalerStatus: autoscaler },
    summary,
    pools: pools.map(summarisePool),
    poolsTruncated: truncated,
    groups,
    orphanAutoscalerGroups: orphans,
    orphanAutoscalerGroupsMeta: bounded(orphans, orphans.length)[1],
  };
}
