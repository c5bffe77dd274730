import { ApiError } from "../api/errors.ts";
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
