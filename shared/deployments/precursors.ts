import type { Precursor } from "../incidents/model.ts";
import { refKey } from "../kubernetes/object.ts";
import { iso } from "../lib/time.ts";
import type { TargetReport } from "../status/model.ts";
import { workloadLink } from "./event.ts";
import type { DeploymentRecord } from "./fold.ts";
import { isFailure } from "./model.ts";
import { abbreviated } from "./revisions.ts";
import type { Deployed } from "./summary.ts";

/** The deployments that touched one of the targets. A Rollout or a duplicate is left out if the one that stands for it is there. */
export function precursorsAmong(records: readonly DeploymentRecord[], targets: readonly TargetReport[]): Precursor[] {
  const found = records.filter((record) => targets.some((target) => touches(record, target)));
  return found
    .filter(({ parentId, duplicateOf }) => !found.some(({ id }) => id === (parentId ?? duplicateOf)))
    .map((record) => ({
      type: "deployment",
      id: record.id,
      cluster: record.cluster,
      at: iso(record.startedAt),
      summary:
        summaryOf(record) +
        (record.landing?.state === "failed" && !isFailure(record.phase) ? ", but did not land" : ""),
    }));
}

export function touches(record: Deployed, { ref, cluster }: TargetReport): boolean {
  if (!ref) return false;
  // An Application is a target on its hub, and deploys to its destination.
  if (record.source === "argocd" && refKey(record.ref) === refKey(ref)) return true;
  const isElsewhere = cluster !== undefined && record.cluster !== undefined && record.cluster !== cluster;
  return !isElsewhere && (record.application === ref.name || record.ties.includes(workloadLink(ref)));
}

/** Like `shop 4f2a9c1 succeeded`. */
export function summaryOf({ ref, revisions, phase }: Pick<DeploymentRecord, "ref" | "revisions" | "phase">): string {
  const short = revisions.map(abbreviated);
  return [ref.name, short.join(", ").slice(0, 200), phase].filter(Boolean).join(" ");
}
