import { formatQuantityOf } from "../../kubernetes/amount-words.ts";
import { findCondition } from "../../kubernetes/conditions.ts";
import { groupOf, type ResourceRef, refKey } from "../../kubernetes/object.ts";
import { groupBy } from "../../lib/collections.ts";
import { plural } from "../../lib/text.ts";
import { MINUTE, SECOND } from "../../lib/time.ts";
import { podsOfWorkload, workloadCauseOf } from "../../resources/answers/cause.ts";
import { rollout } from "../../resources/argo/rollout.ts";
import { horizontalAutoscaler } from "../../resources/autoscaling/horizontal.ts";
import { resourceQuota, usageReaching } from "../../resources/core/resource-quota.ts";
import { type Inventory, recordKey } from "../../resources/inventory.ts";
import { type Kind, refOf } from "../../resources/kind.ts";
import { workloadOf } from "../../resources/ownership.ts";
import { isFinished, type Pod, pod, withoutPreemption } from "../../resources/pod.ts";
import { daemonSet } from "../../resources/workloads/daemon-set.ts";
import { deployment } from "../../resources/workloads/deployment.ts";
import { statefulSet } from "../../resources/workloads/stateful-set.ts";
import { DEFAULT_THRESHOLDS, stateOfShare } from "../../status/availability.ts";
import type { AttentionRule } from "./rule.ts";

/** For this long, a new pod that shows no fault is taken to be starting. */
const STARTING_GRACE = 5 * MINUTE;
/** A pod that the scheduler has not tried yet is normal for this long. */
const SCHEDULING_GRACE = 30 * SECOND;

const named = (ref: ResourceRef) => `${ref.kind} ${recordKey(ref)}`;

const unavailable = (kind: Kind): AttentionRule => ({
  name: `unavailable/${kind.kind}`,
  code: "workload_unavailable",
  needs: [kind],
  noun: kind.kind,
  *find({ inventory, settings, now, recheckAt }) {
    const thresholds = { ...DEFAULT_THRESHOLDS, degradedBelow: settings.availableBelow };
    for (const record of inventory.marked(kind, "unavailable")) {
      const { desired = 0, available = 0, maxUnavailable = 0 } = kind.replicas?.(record) ?? {};
      if (record.deletedAt !== undefined) continue;

      const ref = refOf(kind, record);
      const unready = podsOfWorkload(ref, inventory).filter(
        (each) => !each.ready && !isFinished(each) && !each.deletedAt,
      );
      const isCrashing = unready.some((each) => each.stuck ?? each.stuckInit ?? each.hasCrashed);
      const starting = unready.filter((each) => !hasFault(each) && now < (each.createdAt ?? 0) + STARTING_GRACE);
      for (const { createdAt = 0 } of starting) recheckAt(createdAt + STARTING_GRACE);

      // Pods that are starting excuse a scale-up or a rollout, but not a workload that serves nothing.
      const expected = available === 0 ? 0 : available + starting.length;
      const isExcused = available > 0 && desired - expected <= maxUnavailable;
      const state = isExcused ? "up" : stateOfShare({ desired, available: expected }, thresholds);
      if (state === "up" && !isCrashing) continue;

      const cause = workloadCauseOf(ref, inventory)?.message ?? refusalOf(ref, inventory);
      yield {
        subject: refKey(ref),
        severity: state === "down" ? "critical" : "warning",
        message: `${named(ref)} has ${available} of ${plural(desired, "replica")} available${cause ? `. ${cause}` : ""}`,
        ref,
      };
    }
  },
});

const hasFault = ({ stuck, stuckInit, hasCrashed, unscheduled }: Pod) =>
  Boolean(stuck ?? stuckInit ?? hasCrashed ?? unscheduled);

/** Why the API server refuses to create a Deployment's pods. */
function refusalOf({ kind, namespace, name }: ResourceRef, inventory: Inventory): string | undefined {
  const found = kind === deployment.kind ? inventory.get(deployment, name, namespace) : undefined;
  return findCondition(found?.conditions, "ReplicaFailure")?.message;
}

const pendingPods: AttentionRule = {
  name: "pending",
  code: "pods_pending",
  needs: [pod],
  noun: "pod",
  *find({ inventory, settings, now, recheckAt }) {
    const overdue = [...inventory.marked(pod, "pending")].filter((each) => {
      // A gated pod is held on purpose.
      if (each.nodeName !== undefined || isFinished(each) || each.deletedAt || each.placement.gated) return false;
      const grace = Math.max(settings.pendingFor, each.unscheduled ? 0 : SCHEDULING_GRACE);
      const dueAt = grace === 0 ? now : (each.createdAt ?? 0) + grace;
      if (dueAt > now) recheckAt(dueAt);
      return dueAt <= now;
    });
    for (const [subject, pods] of groupBy(overdue, (each) => refKey(workloadOf(each, inventory)))) {
      const oldest = pods.reduce((a, b) => ((b.createdAt ?? now) < (a.createdAt ?? now) ? b : a));
      const ref = workloadOf(oldest, inventory);
      const what = ref.kind === pod.kind ? named(ref) : `${plural(pods.length, "pod")} of ${named(ref)}`;
      const cause = withoutPreemption(oldest.unscheduled?.message);
      yield {
        subject,
        severity: "warning",
        message: `${what} cannot be scheduled: ${cause ?? "no scheduler has tried yet"}`,
        ref,
        pod: recordKey(oldest),
        count: pods.length,
        since: oldest.createdAt,
      };
    }
  },
};

const pinnedAutoscalers: AttentionRule = {
  name: "autoscalers",
  code: "autoscaler_at_max",
  needs: [horizontalAutoscaler],
  noun: "autoscaler",
  *find({ inventory }) {
    for (const record of inventory.scan(horizontalAutoscaler)) {
      const { namespace, target, pinnedAtMaximum, phase, maxReplicas = 0 } = record;
      if (!pinnedAtMaximum || phase === "Disabled") continue;
      const ref = refOf(horizontalAutoscaler, record);
      const { apiVersion, kind = "", name = "" } = target ?? {};
      yield {
        subject: refKey(ref),
        severity: "warning",
        message: `Autoscaler ${recordKey(record)} is at its maximum of ${plural(maxReplicas, "replica")}`,
        ref,
        workload: { group: groupOf(apiVersion), kind, namespace, name },
      };
    }
  },
};

const fullQuotas: AttentionRule = {
  name: "quotas",
  code: "quota_exhausted",
  needs: [resourceQuota],
  noun: "quota",
  *find({ inventory, settings }) {
    const quotas = inventory.list(resourceQuota);
    const refused = quotas.length > 0 ? refusedByQuota(inventory) : undefined;
    for (const quota of quotas) {
      const spent = usageReaching(settings.quotaUsed, quota).map(
        ({ resource, used = "0", hard }) =>
          `${formatQuantityOf(resource, used)} of ${formatQuantityOf(resource, hard)} (${resource})`,
      );
      const victim = refused?.get(recordKey(quota));
      const facts = [
        ...(spent.length > 0 ? [`has used ${spent.join(", ")}`] : []),
        ...(victim ? [`refuses pods of Deployment ${victim}`] : []),
      ];
      if (facts.length === 0) continue;
      const ref = refOf(resourceQuota, quota);
      const message = `Quota ${recordKey(quota)} ${facts.join(" and ")}`;
      yield { subject: refKey(ref), severity: "warning", message, ref };
    }
  },
};

/** A quota refuses a pod that is larger than what is left, before it is used up. Gives a Deployment for each such quota. */
function refusedByQuota(inventory: Inventory): Map<string, string> {
  const refused = new Map<string, string>();
  for (const { namespace, name, conditions } of inventory.scan(deployment)) {
    const [, quota] = /exceeded quota: ([^,]+),/.exec(findCondition(conditions, "ReplicaFailure")?.message ?? "") ?? [];
    if (quota) refused.set(recordKey({ namespace, name: quota }), name);
  }
  return refused;
}

export const WORKLOAD_RULES: readonly AttentionRule[] = [
  ...[deployment, statefulSet, daemonSet, rollout].map(unavailable),
  pendingPods,
  pinnedAutoscalers,
  fullQuotas,
];
