import { ApiError } from "../api/errors.ts";
import type { Inventory } from "../resources/inventory.ts";
import type { Kind } from "../resources/kind.ts";
import type { Envelope, Unserved } from "./model/envelope.ts";

const denied = (what: string) =>
  new ApiError(403, "upstream_denied", `Fleetlamp's role may not list ${what}. Apply \`fleetlamp manifest rbac\`.`);

export function requireNodes({ coverage }: Unserved<Envelope>): void {
  if (coverage.nodes.status === "denied") throw denied("nodes");
}

export function requirePools(envelope: Unserved<Envelope>): void {
  requireNodes(envelope);
  if (envelope.state === "denied") throw denied("Karpenter's NodePools");
}

export function requireObserved(inventory: Inventory, kind: Kind): void {
  const { state } = inventory.coverage(kind);
  if (state === "denied") throw denied(kind.plural);
  if (state !== "available") {
    throw new ApiError(503, "not_observed", `The cluster's ${kind.plural} have not been read. Try again later.`);
  }
}
