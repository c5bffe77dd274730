import { isDefined, unique } from "../lib/collections.ts";
import { iso } from "../lib/time.ts";
import type { Inventory } from "../resources/inventory.ts";
import { nodeClaim, nodePool } from "../resources/karpenter/kinds.ts";
import { kindKey } from "../resources/kind.ts";
import { observed } from "../resources/observed.ts";
import { coverageOf } from "./coverage.ts";
import { findClass, installedClassKinds, mayBeServed } from "./karpenter/classes.ts";
import type { CapacityEnvelope, Coverage, Provider, Unserved } from "./model/envelope.ts";

/** One cluster, as it was read at one time. */
export interface ClusterSnapshot {
  cluster: string;
  inventory: Inventory;
  at: number;
}

const STATES = {
  available: "available",
  // Karpenter is there. Coverage says that its pools could not be listed.
  error: "available",
  absent: "not_detected",
  denied: "denied",
  syncing: "syncing",
} as const;

export function envelopeOf({ cluster, inventory, at }: ClusterSnapshot): Unserved<CapacityEnvelope> {
  const coverage = coverageOf(inventory, at);
  return {
    schemaVersion: "v1alpha1",
    generatedAt: iso(at),
    clusterContext: { contextName: cluster, clusterName: cluster },
    provider: providerOf(inventory, coverage),
    coverage,
    state: STATES[inventory.coverage(nodePool).state],
  };
}

function providerOf(inventory: Inventory, coverage: Coverage): Provider {
  const pools = observed(inventory, nodePool) ?? [];
  const referrers = pools.length > 0 ? pools : (observed(inventory, nodeClaim) ?? []);
  const isAuto = referrers.some(({ nodeClass }) => nodeClass?.group === "eks.amazonaws.com");

  const referenced = pools.map((pool) => findClass(inventory, pool).kind).filter(isDefined);
  const classKinds = unique([...installedClassKinds(inventory), ...referenced]);
  const served = [nodePool, nodeClaim, ...classKinds]
    .filter((kind) => mayBeServed(inventory, kind))
    .map((kind) => ({ kind, versions: [inventory.coverage(kind).version].filter(isDefined) }));

  return {
    type: "karpenter",
    controllerMode: isAuto ? "eks_auto" : pools.length > 0 ? "self_managed" : "unknown",
    apiVersionsByKind: Object.fromEntries(served.map(({ kind, versions }) => [kindKey(kind), versions])),
    nodeClassKinds: served
      .filter(({ kind }) => classKinds.includes(kind))
      .map(({ kind: { group, kind, plural }, versions }) => ({ group, kind, resource: plural, versions })),
    features: {
      staticCapacity:
        coverage.nodePools.itemCount === undefined
          ? undefined
          : pools.some(({ configuration }) => configuration.replicas !== undefined),
      metrics: coverage.nodeMetrics.itemCount !== undefined || undefined,
    },
  };
}
