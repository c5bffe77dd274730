import { type Amounts, parseAmounts, subtractAmounts } from "../../kubernetes/amounts.ts";
import { larger, toNumber, ZERO } from "../../kubernetes/quantity.ts";
import type { Inventory } from "../../resources/inventory.ts";
import type { NodePool } from "../../resources/karpenter.ts";
import type { Node } from "../../resources/node.ts";
import type { AutoscalerGroup } from "../model/overview.ts";
import { childTotal, managerOf, type NodeGroup, nodeGroupsOf } from "./node-groups.ts";

/** How far one pool or group may grow. */
export interface Ceiling {
  id: string;
  name: string;
  /** Its nodes today, which show what a new one would be like. */
  nodes: readonly Node[];
  pool?: NodePool;
  /** `fixed`: nothing is known to add nodes. `unknown`: something does, but its limits could not be read. */
  growth: "fixed" | "limited" | "unlimited" | "unknown";
  /** How many more nodes it may have, where their number is limited. */
  spareNodes?: number;
  /** What a pool's limits leave, in node capacity rather than allocatable. A resource left out is not limited. */
  headroom?: Amounts;
}

export interface Ceilings {
  groups: Ceiling[];
  /** Nodes in no group. */
  unattributed: readonly Node[];
  /** The autoscaler's groups that have no recognisable node, so that the size of their nodes is unknown. */
  unsized: readonly AutoscalerGroup[];
}

export function ceilingsOf(inventory: Inventory): Ceilings {
  const { groups, unattributed, orphans } = nodeGroupsOf(inventory);
  return {
    groups: groups.map((group) => {
      const { id, name, nodes, pool } = group;
      return { id, name, nodes, pool, ...(pool ? poolGrowth(pool) : groupGrowth(group)) };
    }),
    unattributed,
    unsized: orphans,
  };
}

type Growth = Pick<Ceiling, "growth" | "spareNodes" | "headroom">;

/** Limit less provisioned, for each limited resource. Negative when the pool is over its limit. */
export function limitHeadroom({ limits, provisioned }: NodePool): Amounts | undefined {
  if (!provisioned || Object.keys(limits).length === 0) return undefined;
  const left = subtractAmounts(parseAmounts(limits), parseAmounts(provisioned));
  return new Map([...left].filter(([resource]) => Object.hasOwn(limits, resource)));
}

function poolGrowth(pool: NodePool): Growth {
  if (pool.configuration.replicas !== undefined) return { growth: "fixed" };
  if (Object.keys(pool.limits).length === 0) return { growth: "unlimited" };
  const left = limitHeadroom(pool);
  if (!left) return { growth: "unknown" };

  const headroom = new Map([...left].map(([resource, quantity]) => [resource, larger(quantity, ZERO)]));
  const nodes = headroom.get("nodes");
  headroom.delete("nodes");
  return { growth: "limited", headroom, spareNodes: nodes && Math.floor(toNumber(nodes)) };
}

function groupGrowth(group: NodeGroup): Growth {
  if (!managerOf(group)) return { growth: "fixed" };
  const most = childTotal(group, "maxSize");
  if (most === undefined) return { growth: "unknown" };
  return { growth: "limited", spareNodes: Math.max(0, most - group.nodes.length) };
}
