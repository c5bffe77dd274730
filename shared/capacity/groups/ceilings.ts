import { type Amounts, parseAmounts, subtractAmounts } from "../../kubernetes/amounts.ts";
import { larger, toNumber, ZERO } from "../../kubernetes/quantity.ts";
import type { Inventory } from "../../resources/inventory.ts";
import type { NodePool } from "../../resources/karpenter/kinds.ts";
import type { Node } from "../../resources/node.ts";
import { childTotal, managerOf, type NodeGroup, nodeGroupsOf } from "./node-groups.ts";

/** How far one pool or group may grow. */
export interface Ceiling {
  id: string;
  name: string;
  /** Its nodes today, which show what a new one would be like. An autoscaler's group may have none. */
  nodes: readonly Node[];
  pool?: NodePool;
  /** `fixed`: nothing is known to add nodes. `unknown`: something does, but its limits could not be read. */
  growth: "fixed" | "limited" | "unlimited" | "unknown";
  /** How many more nodes it may have, where their number is limited. */
  spareNodes?: number;
  /** What a pool's limits leave, in node capacity rather than allocatable. A resource left out is not limited. */
  headroom?: Amounts;
}

export function ceilingsOf(inventory: Inventory): Ceiling[] {
  const { groups, orphans } = nodeGroupsOf(inventory);
  return [
    ...groups.map((group) => {
      const { id, name, nodes, pool } = group;
      return { id, name, nodes, pool, ...(pool ? poolGrowth(pool) : groupGrowth(group)) };
    }),
    ...orphans.map(({ id, name, maxSize, totalNodes = 0 }) => ({ id, name, nodes: [], ...upTo(maxSize, totalNodes) })),
  ];
}

export const mayGrow = ({ growth }: Ceiling): boolean => growth !== "fixed";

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

const groupGrowth = (group: NodeGroup): Growth =>
  managerOf(group) ? upTo(childTotal(group, "maxSize"), group.nodes.length) : { growth: "fixed" };

const upTo = (most: number | undefined, nodes: number): Growth =>
  most === undefined ? { growth: "unknown" } : { growth: "limited", spareNodes: Math.max(0, most - nodes) };
