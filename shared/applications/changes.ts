import { applicationLink, type DeploymentEvent, managerLink, workloadLink } from "../deployments/event.ts";
import type { ResourceRef } from "../kubernetes/object.ts";
import { unique } from "../lib/collections.ts";
import { MINUTE } from "../lib/time.ts";
import type { ManagerState } from "./managers.ts";
import { revisionsOfWorkload, type WorkloadState } from "./workloads.ts";

/** A workload as the Journal keeps it. */
export interface StoredWorkload extends WorkloadState {
  /** The deployment that its last change began, until that has landed. */
  change?: { startedAt: number; failed?: true };
}

/** A manager as the Journal keeps it. Its workloads are in a table of their own. */
export interface StoredManager extends Omit<ManagerState, "workloads" | "changedAt"> {
  /** The cluster that holds the object. */
  home: string;
  /** A read of the destination that began before this may not show what was applied. */
  changedAt: number;
}

/** How far a cluster's clock may be behind ours. */
const CLOCK_SKEW = MINUTE;

/** The time, by our clock, when something had surely happened that a cluster dates `stated` and we heard of at `now`. */
export const happenedBy = (stated: number | undefined, now: number): number =>
  Math.min(now, (stated ?? now) + CLOCK_SKEW);

interface WorkloadRead {
  cluster: string;
  now: number;
  /** When the cluster was read before. */
  previousAt: number | undefined;
  managers(): ResourceRef[];
}

/** A workload's next stored state, and what that means for the deployments of source `kubernetes`. */
export function trackWorkload(before: StoredWorkload | undefined, after: WorkloadState, read: WorkloadRead) {
  const events: DeploymentEvent[] = [];
  if (!before) return { stored: after, events };

  const { cluster, now } = read;
  const sameImages = JSON.stringify(before.images) === JSON.stringify(after.images);
  const sameRevision = sameImages && before.chart === after.chart;
  // While the controller has not named the template, the last name is kept to compare with, unless it is known to change.
  const comparable = sameRevision && before.restartedAt === after.restartedAt ? before.template : undefined;
  const template = after.template ?? comparable;
  const hasChanged = !sameRevision || (comparable !== undefined && template !== comparable);

  let change = before.change;
  let details: Partial<DeploymentEvent> | undefined;
  const report = (phase: DeploymentEvent["phase"], startedAt: number, more?: Partial<DeploymentEvent>) =>
    events.push({ ...eventOf(after, cluster, startedAt), phase, at: now, ...details, ...more });
  // A Rollout's updates are deployments of source `rollouts` already.
  if (hasChanged && after.ref.kind !== "Rollout" && !after.scaledToZero) {
    change = { startedAt: now };
    const ties = [
      workloadLink(after.ref),
      ...unique([after.application, after.ref.name]).map(applicationLink),
      ...read.managers().map(({ kind, name }) => managerLink(kind, name)),
    ];
    const replaced = before.state === "landed" ? revisionsOfWorkload(before) : undefined;
    details = { images: after.images, replaced, notBefore: read.previousAt, ties };
    // A rollout that began and ended between two reads has no known start, and so no duration.
    if (after.state === "pending") report("running", now);
  }
  if (change && after.state === "landed") {
    report("succeeded", change.startedAt);
    change = undefined;
  } else if (change && after.state === "failed" && !change.failed) {
    report("failed", change.startedAt, { message: after.reason });
    change = { ...change, failed: true };
  }

  const changedAt = sameImages ? (before.changedAt ?? after.changedAt) : now;
  const stored: StoredWorkload = { ...after, template, changedAt, change };
  return { stored, events };
}

/** Ends the deployment that was still running on a workload that has been deleted. */
export function eventsOfDeletion(workload: StoredWorkload, cluster: string, now: number): DeploymentEvent[] {
  const { change, ref } = workload;
  if (!change || change.failed) return [];
  const message = `The ${ref.kind} was deleted`;
  return [{ ...eventOf(workload, cluster, change.startedAt), phase: "aborted", at: now, message }];
}

const eventOf = (workload: WorkloadState, cluster: string, startedAt: number) => ({
  source: "kubernetes" as const,
  ref: workload.ref,
  application: workload.application,
  cluster,
  operation: String(startedAt),
  revisions: revisionsOfWorkload(workload),
});
