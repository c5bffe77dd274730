import { DomainError } from "../lib/errors.ts";
import { type Inventory, OUTSIDE_NAMESPACES } from "../resources/inventory.ts";
import type { Kind } from "../resources/kind.ts";
import type { CapacityEnvelope, Unserved } from "./model/envelope.ts";

const denied = (what: string, reason?: string) =>
  new DomainError(
    "upstream_denied",
    reason === OUTSIDE_NAMESPACES
      ? `This needs the ${what}. ${reason}`
      : `Fleetlamp's role may not list ${what}. Apply \`fleetlamp manifest rbac\`.`,
  );

export function requireNodes({ coverage }: Unserved<CapacityEnvelope>): void {
  if (coverage.nodes.status === "denied") throw denied("nodes", coverage.nodes.reason);
}

export function requirePools(envelope: Unserved<CapacityEnvelope>): void {
  requireNodes(envelope);
  if (envelope.state === "denied") throw denied("Karpenter's NodePools");
}

export function requireObserved(inventory: Inventory, kind: Kind): void {
  const { state, error } = inventory.coverage(kind);
  if (state === "denied") throw denied(kind.plural, error);
  if (state !== "available") {
    throw new DomainError("not_observed", `The cluster's ${kind.plural} have not been read. Try again later.`);
  }
}
