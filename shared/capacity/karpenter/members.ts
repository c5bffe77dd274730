import { parseAmounts } from "../../kubernetes/amounts.ts";
import { findCondition } from "../../kubernetes/conditions.ts";
import { unique } from "../../lib/collections.ts";
import { claimStage } from "../../resources/karpenter/claim-stage.ts";
import { type NodeClaim, nodeClaim } from "../../resources/karpenter/kinds.ts";
import { type Node, node } from "../../resources/node.ts";
import { type CapacityIndex, loadsOn } from "../capacity-index.ts";
import { allocatableOf, observe, requestsOf, usageOf } from "../ledger.ts";
import type { SortableMember } from "../member-order.ts";
import type { Observation } from "../model/common.ts";
import type { MemberType, PoolMember } from "../model/members.ts";
import { bounded, conditionsOf, identityOf, subjectRefOf } from "../wire.ts";
import type { PoolMembers } from "./membership.ts";
import { type WorkloadLoad, workloadsOn } from "./pool-workloads.ts";
import { attributionOf, traitsOf } from "./pools.ts";

const MOST_WORKLOAD_NODES = 50;

/** A pool may have thousands of members, so only those on the page asked for are described. */
interface ListedMember extends SortableMember {
  describe(): PoolMember;
}

export const listNodes = (index: CapacityIndex, nodes: readonly Node[]): ListedMember[] =>
  nodes.map((each) => ({
    key: each.name,
    load: index.loads && (index.loads.get(each.name) ?? { pods: 0, requests: {} }),
    allocatable: each.allocatable,
    describe: () => nodeMember(index, each),
  }));

export function listMembers(
  index: CapacityIndex,
  { pool, nodes, claims, nodeNames }: PoolMembers,
  type: MemberType,
): ListedMember[] {
  if (type === "node") return listNodes(index, nodes);
  if (type === "claim") return claims.map((each) => ({ key: each.name, describe: () => claimMember(index, each) }));
  const found = index.loads ? [...workloadsOn(index, [[pool.name, nodeNames]])] : [];
  return found
    .flatMap(({ workloads }) => workloads)
    .map((workload) => ({
      // A space sorts before any character of a name, so this orders by each field in turn.
      key: [workload.owner.group, workload.owner.kind, workload.owner.namespace, workload.owner.name].join(" "),
      load: workload,
      describe: () => workloadMember(index, workload),
    }));
}

const perNode = (observation: Observation): Observation => ({ ...observation, granularity: "per_node" });

function nodeMember(index: CapacityIndex, member: Node): PoolMember {
  const ready = findCondition(member.conditions, "Ready")?.status;
  const loads = loadsOn(index, [member.name]);
  const allocatable = allocatableOf(index, [member]);
  const requests = requestsOf(index, loads);
  const usage = usageOf(index, [member]);
  return {
    type: "node",
    resource: identityOf(index.inventory, node, member),
    node: {
      ready: ready === "True" || ready === "False" ? ready === "True" : undefined,
      cordoned: member.cordoned,
      conditions: conditionsOf(member.conditions),
      ...traitsOf(member),
      allocatable: allocatable && { ...perNode(allocatable), sources: ["node.status.allocatable"] },
      scheduledRequests: requests && perNode(requests),
      actualUsage: usage && {
        ...usage,
        quantity: perNode(usage.quantity),
        coveredAllocatable: perNode(usage.coveredAllocatable),
      },
      podCount: loads && (loads[0]?.pods ?? 0),
    },
  };
}

function claimMember(index: CapacityIndex, claim: NodeClaim): PoolMember {
  const machine = index.membership.nodeOf(claim);
  const capacity = parseAmounts(claim.capacity);
  return {
    type: "claim",
    resource: identityOf(index.inventory, nodeClaim, claim),
    claim: {
      stage: claimStage(claim),
      conditions: conditionsOf(claim.conditions),
      nodeName: claim.nodeName,
      node: machine && identityOf(index.inventory, node, machine),
      capacity: capacity.size > 0 ? observe(index, capacity, "exact", ["nodeclaims.status.capacity"]) : undefined,
    },
  };
}

function workloadMember(index: CapacityIndex, workload: WorkloadLoad): PoolMember {
  const { inventory } = index;
  const names = unique(workload.nodeNames).sort();
  const [shown, nodesMeta] = bounded(names, MOST_WORKLOAD_NODES);
  const nodes = shown.map((name) => identityOf(inventory, node, inventory.get(node, name) ?? { name }));
  return {
    type: "workload",
    resource: { ref: subjectRefOf(workload.owner) },
    workload: { ...attributionOf(index, workload), nodes, nodesMeta },
  };
}
