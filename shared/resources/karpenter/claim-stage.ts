import { type Condition, findCondition, isTrue } from "../../kubernetes/conditions.ts";

type ClaimStage = "pending" | "launched" | "registered" | "initialized" | "ready" | "failed" | "terminating";

interface Claim {
  version?: string;
  deletedAt?: number;
  conditions: readonly Condition[];
}

/** The failures whose names contain neither "fail" nor "error". */
const FAILURE_REASONS = new Set([
  "NodeClassNotReady",
  "MultipleNodesFound",
  "UnregisteredTaintMissing",
  "Unauthorized",
  "LaunchTemplateNotFound",
  "SecurityGroupSubnetVPCMismatch",
  "InstanceProfileNameInvalid",
  "RequestLimitExceeded",
  "VCPULimitExceeded",
  "InsufficientInstanceCapacity",
  "InsufficientFreeAddressesInSubnet",
  "InvalidAMIID",
  "AMINotFound",
  "FreeTierIneligible",
  "FleetQuotaExceeded",
  "AccountPendingVerification",
  "SpotQuotaExceeded",
]);

export const hasFailureReason = ({ reason = "" }: Condition): boolean =>
  /fail|error/i.test(reason) || FAILURE_REASONS.has(reason);

/** A failing step stays Unknown while Karpenter retries it. In v1beta1, False can also mean not started. */
function isFailing(condition: Condition, version: string | undefined): boolean {
  if (condition.status === "True") return false;
  return hasFailureReason(condition) || (condition.status === "False" && version !== "v1beta1");
}

/** The earliest step that fails. */
export const failedCondition = ({ conditions, version }: Claim): Condition | undefined =>
  ["Launched", "Registered", "Initialized", "Ready"]
    .map((type) => findCondition(conditions, type))
    .find((condition) => condition && isFailing(condition, version));

export function claimStage(claim: Claim): ClaimStage {
  if (claim.deletedAt !== undefined) return "terminating";
  if (isTrue(claim.conditions, "Ready")) return "ready";
  if (failedCondition(claim)) return "failed";
  if (isTrue(claim.conditions, "Initialized")) return "initialized";
  if (isTrue(claim.conditions, "Registered")) return "registered";
  return isTrue(claim.conditions, "Launched") ? "launched" : "pending";
}

export function countStages(claims: readonly Claim[]): Record<ClaimStage | "total", number> {
  const counts = { pending: 0, launched: 0, registered: 0, initialized: 0, ready: 0, failed: 0, terminating: 0 };
  for (const claim of claims) counts[claimStage(claim)]++;
  return { total: claims.length, ...counts };
}
