import { groupBy } from "../../lib/collections.ts";
import type { Inventory } from "../../resources/inventory.ts";
import { type NodeClaim, type NodePool, nodeClaim, nodePool } from "../../resources/karpenter/kinds.ts";
import type { ResourceRecord } from "../../resources/kind.ts";
import { type Node, node } from "../../resources/node.ts";
import { observed } from "../../resources/observed.ts";
import { POOL_LABEL } from "../labels.ts";

export interface PoolMembers {
  pool: NodePool;
  claims: NodeClaim[];
  nodes: Node[];
  /** Also the nodes that are known only from a claim, since pods may be bound to those. */
  nodeNames: string[];
}

export interface Membership {
  /** By name, and in that order. */
  pools: ReadonlyMap<string, PoolMembers>;
  orphanedClaims: NodeClaim[];
  nodeOf(claim: NodeClaim): Node | undefined;
}

/** The pool that a claim or a node says it belongs to. Only an owner reference has the pool's UID. */
export function declaredPool({ owner, labels }: ResourceRecord): { name: string; uid?: string } | undefined {
  if (owner?.group === nodePool.group && owner.kind === nodePool.kind) return { name: owner.name, uid: owner.uid };
  const name = labels?.[POOL_LABEL];
  return name ? { name } : undefined;
}

export function membershipOf(inventory: Inventory): Membership {
  const pools = new Map((observed(inventory, nodePool) ?? []).map((pool) => [pool.name, pool]));
  const claims = observed(inventory, nodeClaim) ?? [];
  const nodes = observed(inventory, node) ?? [];
  const nodeOf = nodeFinder(nodes);

  // A pool that was recreated under its old name must not adopt the claims of the old one.
  function poolOf(record: ResourceRecord): NodePool | undefined {
    const declared = declaredPool(record);
    const pool = declared && pools.get(declared.name);
    return declared?.uid && pool?.uid && declared.uid !== pool.uid ? undefined : pool;
  }

  const poolByNode = new Map(nodes.map((member) => [member.name, poolOf(member)]));
  const claimsByPool = groupBy(claims, poolOf);
  const orphanedClaims = claimsByPool.get(undefined) ?? [];
  // A node's pool comes from its claim before its label, and from a claim with a pool before an orphaned one.
  for (const claim of [...orphanedClaims, ...claims.filter(poolOf)]) {
    const name = nodeOf(claim)?.name ?? claim.nodeName;
    if (name) poolByNode.set(name, poolOf(claim));
  }

  const nodesByPool = groupBy(nodes, ({ name }) => poolByNode.get(name));
  const namesByPool = groupBy(poolByNode.keys(), (name) => poolByNode.get(name));
  const membersOf = (pool: NodePool): PoolMembers => ({
    pool,
    claims: claimsByPool.get(pool) ?? [],
    nodes: nodesByPool.get(pool) ?? [],
    nodeNames: namesByPool.get(pool) ?? [],
  });
  return { pools: new Map([...pools].map(([name, pool]) => [name, membersOf(pool)])), orphanedClaims, nodeOf };
}

function nodeFinder(nodes: readonly Node[]) {
  const byName = new Map(nodes.map((member) => [member.name, member]));
  const byProvider = new Map(nodes.map((member) => [member.providerID, member]));
  return ({ nodeName = "", providerID }: NodeClaim) =>
    byName.get(nodeName) ?? (providerID ? byProvider.get(providerID) : undefined);
}
