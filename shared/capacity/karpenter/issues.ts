import type { Condition } from "../../kubernetes/conditions.ts";
import { isDefined, sortBy } from "../../lib/collections.ts";
import { digest } from "../../lib/hash.ts";
import { plural } from "../../lib/text.ts";
import { iso, parseTime } from "../../lib/time.ts";
import { claimStage, failedCondition } from "../../resources/karpenter/claim-stage.ts";
import {
  currentCondition,
  type NodeClaim,
  type NodePool,
  nodeClaim,
  nodePool,
} from "../../resources/karpenter/kinds.ts";
import { refOf } from "../../resources/kind.ts";
import type { Issue, SubjectRef } from "../model/common.ts";
import { bounded, subjectRefOf } from "../wire.ts";
import { type ClassLookup, classReference } from "./classes.ts";
import type { PoolMembers } from "./membership.ts";

export const POOL_ISSUES = {
  NodePoolNotReady: {
    code: "pool_not_ready",
    advice: "Read the pool's conditions. It launches no nodes until it is ready.",
  },
  NodePoolNodeRegistrationUnhealthy: {
    code: "node_registration_unhealthy",
    advice: "Machines start but do not join. Check the node role, the network path to the API server and the image.",
  },
  NodeClassNotReady: {
    code: "nodeclass_not_ready",
    advice: "Read the class's conditions. Its subnets, security groups, image or role may not resolve.",
  },
  NodeClassNotFound: { code: "nodeclass_not_found", advice: "Create the class, or correct the pool's nodeClassRef." },
  NodeClassKindNotInstalled: {
    code: "nodeclass_kind_not_installed",
    advice: "Install the provider's definitions, or correct the group and kind in the pool's nodeClassRef.",
  },
  NodeClaimProvisioningFailed: {
    code: "nodeclaim_provisioning_failed",
    advice: "Check the provider's quotas and stock, or let the pool use more instance types and zones.",
  },
};
type Reason = keyof typeof POOL_ISSUES;

interface PoolProblem {
  reason: Reason;
  message: string;
  since?: string;
  members?: SubjectRef[];
}

const IN_PROGRESS = /^(Progressing|Reconciling|AwaitingReconciliation|Pending|Creating|Updating|Initializing)$/;

const MOST_ISSUE_MEMBERS = 10;

export function poolIssues({ pool, claims }: PoolMembers, nodeClass: ClassLookup, now: number): Issue[] {
  const problems = [
    fromCondition("NodePoolNotReady", currentCondition(pool, "Ready")),
    fromCondition("NodePoolNodeRegistrationUnhealthy", currentCondition(pool, "NodeRegistrationHealthy")),
    classProblem(pool, nodeClass),
    claimProblem(claims),
  ];
  return problems.filter(isDefined).map((problem) => toIssue(pool, problem, now));
}

function fromCondition(reason: Reason, condition: Condition | undefined, lead = ""): PoolProblem | undefined {
  if (condition?.status !== "False" || IN_PROGRESS.test(condition.reason ?? "")) return undefined;
  return { reason, message: lead + explain(condition), since: condition.lastTransitionTime };
}

const explain = ({ type, status, reason, message }: Condition) => message || reason || `${type} is ${status}`;

function classProblem(pool: NodePool, lookup: ClassLookup): PoolProblem | undefined {
  const { state, record } = lookup;
  const reference = classReference(pool, lookup);
  if (!reference) return undefined;
  const { group, kind, name } = reference;
  if (record) return fromCondition("NodeClassNotReady", currentCondition(record, "Ready"), `${kind} ${name}: `);
  if (state === "missing") return { reason: "NodeClassNotFound", message: `${kind} ${name} does not exist` };
  if (state !== "not_installed") return undefined;
  return { reason: "NodeClassKindNotInstalled", message: `The cluster does not serve ${kind}.${group}` };
}

function claimProblem(claims: readonly NodeClaim[]): PoolProblem | undefined {
  const failed = claims.filter((claim) => claimStage(claim) === "failed");
  const conditions = failed.map(failedCondition).filter(isDefined);
  const [first] = sortBy(conditions, ({ lastTransitionTime = "" }) => lastTransitionTime);
  return (
    first && {
      reason: "NodeClaimProvisioningFailed",
      message: `${plural(failed.length, "claim")} failed: ${explain(first)}`,
      since: first.lastTransitionTime,
      members: failed.map((claim) => subjectRefOf(refOf(nodeClaim, claim))),
    }
  );
}

function toIssue(pool: NodePool, { reason, message, since, members }: PoolProblem, now: number): Issue {
  const onset = iso(parseTime(since));
  return {
    id: digest([pool.name, reason]),
    severity: "warning",
    source: "condition",
    category: "node_provisioning_failed",
    category_group: "control_plane",
    grouping_scope: "unknown",
    ...subjectRefOf(refOf(nodePool, pool)),
    reason,
    message,
    action: POOL_ISSUES[reason].advice,
    first_seen: onset,
    last_seen: iso(now),
    onset_unknown: onset === undefined || undefined,
    ...(members && issueMembers(members)),
  };
}

export function issueMembers(all: readonly SubjectRef[]): Pick<Issue, "count" | "members" | "members_truncated"> {
  const [members, { total, truncated }] = bounded(all, MOST_ISSUE_MEMBERS);
  return { count: total, members, members_truncated: truncated || undefined };
}
