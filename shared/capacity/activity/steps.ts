import { type Condition, findCondition } from "../../kubernetes/conditions.ts";
import { isDefined } from "../../lib/collections.ts";
import { parseTime } from "../../lib/time.ts";
import { LONGEST_MESSAGE } from "../../resources/cluster-event.ts";
import type { Change } from "../../resources/inventory.ts";
import { failedCondition, hasFailureReason } from "../../resources/karpenter/claim-stage.ts";
import type { NodeClaim, NodePool } from "../../resources/karpenter/kinds.ts";
import type { ResourceRecord } from "../../resources/kind.ts";
import type { ActivityRecord, Meaning } from "./entry.ts";
import { READY, STEP_FAILURES } from "./events.ts";

/** Something that happened to one object. `tag` distinguishes it from the object's other steps. */
export type LifecycleStep = Meaning & Pick<ActivityRecord, "at" | "since" | "reason" | "message"> & { tag?: string };

const CREATED: Meaning = { type: "provision", state: "open", code: "nodeclaim_created" };
const NOT_READY: Meaning = { type: "provision", state: "failed", code: "nodeclaim_not_ready" };
const ABANDONED: Meaning = { type: "provision", state: "ended", code: "nodeclaim_deleted_cause_unknown" };

export function claimSteps({ before, after }: Change<NodeClaim>, now: number): LifecycleStep[] {
  if (!after) return before ? claimDeletion(before, now) : [];
  const [was, is] = [before && outcomeOf(before, now), outcomeOf(after, now)];
  const isNews = was?.code !== is?.code || was?.tag !== is?.tag;
  return [before ? undefined : { ...CREATED, at: after.createdAt ?? now }, isNews ? is : undefined].filter(isDefined);
}

function outcomeOf(claim: NodeClaim, now: number): LifecycleStep | undefined {
  const step = (meaning: Meaning, { reason, message, lastTransitionTime }: Condition, tag?: string): LifecycleStep => ({
    ...meaning,
    tag,
    at: parseTime(lastTransitionTime) ?? now,
    reason,
    message: message?.slice(0, LONGEST_MESSAGE) || undefined,
  });
  const ready = findCondition(claim.conditions, "Ready");
  if (ready?.status === "True") return step(READY, ready);

  const failed = failedCondition(claim);
  if (!failed) return undefined;
  const [, meaning] = Object.entries(STEP_FAILURES).find(([type]) => type === failed.type) ?? [];
  return meaning || hasFailureReason(failed) ? step(meaning ?? NOT_READY, failed, failed.reason) : undefined;
}

function claimDeletion(claim: NodeClaim, now: number): LifecycleStep[] {
  const gone = deletion(claim, "nodeclaim_deleted", now);
  return outcomeOf(claim, now) ? [gone] : [{ ...ABANDONED, at: now }, gone];
}

/** Kubernetes does not record when a deletion finished, so it gets the time of the refresh that noticed it. */
export const deletion = ({ deletedAt }: ResourceRecord, code: string, now: number): LifecycleStep => ({
  type: "termination",
  state: "completed",
  code,
  at: now,
  since: deletedAt,
});

export function poolSteps({ before, after }: Change<NodePool>, now: number): LifecycleStep[] {
  if (!before || !after) return [];
  const [old, current] = [settingsOf(before), settingsOf(after)];
  const changed = [...current].filter(([name, value]) => old.get(name) !== value).map(([name]) => name);
  const dropped = [...old.keys()].filter((name) => !current.has(name));
  const names = [...changed, ...dropped].sort();
  if (names.length === 0 && before.generation === after.generation) return [];

  const message = names.length > 0 ? `Changed: ${names.join(", ")}` : undefined;
  const tag = String(after.generation ?? now);
  return [{ type: "config_change", state: "completed", code: "nodepool_spec_changed", tag, at: now, message }];
}

function settingsOf({ configuration, limits, disruption, nodeClass }: NodePool) {
  const settings = Object.entries({ ...configuration, limits, disruption, nodeClassRef: nodeClass });
  return new Map(
    settings.filter(([, value]) => isDefined(value)).map(([name, value]) => [name, JSON.stringify(value)]),
  );
}
