import * as z from "zod";
import { workloadLink } from "../deployments/event.ts";
import type { DeploymentRecord } from "../deployments/fold.ts";
import { isFailure, isInProgress, LandingState } from "../deployments/model.ts";
import { abbreviated, hasRevision, isCommit } from "../deployments/revisions.ts";
import type { ResourceRef } from "../kubernetes/object.ts";
import { digest } from "../lib/hash.ts";
import { happenedBy } from "./changes.ts";
import {
  AWAITING_READ,
  doubtAbout,
  type FleetReads,
  isAwaitingRead,
  type LandingVerdict,
  landingIn,
  type ManagedWorkload,
  worstLanding,
} from "./landing.ts";
import { revisionsOfWorkload } from "./workloads.ts";

/** A deployment's landing, with what is needed to go on checking it. */
export const StoredLanding = z.object({
  state: LandingState,
  reason: z.string().optional(),
  /** When it was seen to land or fail. */
  at: z.number().optional(),
  /** When the sender's latest news of it arrived. */
  heardAt: z.number(),
  /** It was long over when Fleetlamp first heard of it. So it is no news, and the time of its landing is not known. */
  historic: z.boolean().optional(),
  /** The revisions of each workload that failed. If those change, someone has replaced this deployment. */
  failedOn: z.record(z.string(), z.string()).optional(),
  /** A later deployment of the same object ended the checking. */
  replaced: z.boolean().optional(),
  /** What receivers were last told. */
  announced: z.enum(["failed", "landed"]).optional(),
});
export type StoredLanding = z.infer<typeof StoredLanding>;

/** The stored workloads, as verifying needs them. */
export interface WorkloadLookup {
  /** By cluster. */
  ofApplication(name: string, cluster?: string): ReadonlyMap<string, ManagedWorkload[]>;
  withLinks(cluster: string, links: readonly string[]): ManagedWorkload[];
  linksManagedBy(cluster: string, manager: ResourceRef): string[];
}

const notVerified = (why: string): LandingVerdict => ({ state: "unknown", reason: `Not verified: ${why}` });

/**
 * Checks the latest deployment of an object against its workloads. `record` has the sender's own phase, and not that of
 * its child rollouts. A landing that is `final` is kept as it is from then on.
 */
export function verifyLanding(
  record: DeploymentRecord,
  before: StoredLanding,
  lookup: WorkloadLookup,
  freshness: FleetReads,
): { landing: StoredLanding; final: boolean } {
  const byCluster = workloadsOf(record, lookup);
  const workloads = [...byCluster].flatMap(([cluster, ofCluster]) =>
    ofCluster.map((each) => ({ ...each, key: `${cluster} ${workloadLink(each.ref)}` })),
  );
  const fingerprint = (workload: ManagedWorkload) => digest(revisionsOfWorkload(workload), 10);
  const isReplaced = Object.entries(before.failedOn ?? {}).some(([key, failed]) =>
    workloads.some((each) => each.key === key && fingerprint(each) !== failed),
  );
  if (isReplaced) return { landing: before, final: true };

  const { source, phase, startedAt, finishedAt = startedAt } = record;
  const isOurClock = source === "generic" || source === "kubernetes";
  // A change of source `kubernetes` was found by a read, so it has no later one to wait for.
  const since = source === "kubernetes" ? 0 : isOurClock ? finishedAt : happenedBy(finishedAt, before.heardAt);
  const verdicts = [...byCluster].map(([cluster, ofCluster]) => {
    const { state, reason } = verdictIn(record, { cluster, workloads: ofCluster, since }, freshness);
    // What runs now says nothing against a deployment that ended long ago. It may have been replaced by other means.
    if (state === "unknown" || (state === "pending" && before.historic)) return notVerified(`${cluster}: ${reason}`);
    return { state, reason: reason && `${cluster}: ${reason}` };
  });
  const verdict = worstLanding(verdicts) ?? notVerified("it is in no cluster that Fleetlamp reads");

  // A crash loop has quiet moments, and a cluster may be unreadable for a while. Neither undoes a failure.
  const holds = before.failedOn !== undefined && verdict.state !== "landed" && verdict.state !== "failed";
  if (holds) return { landing: before, final: false };
  const failed = verdict.state === "failed" ? workloads.filter(({ state }) => state === "failed").slice(0, 20) : [];
  const isDecided = verdict.state === "landed" || verdict.state === "failed";
  const landing: StoredLanding = {
    ...before,
    ...verdict,
    at: !isDecided || before.historic ? undefined : verdict.state === before.state ? before.at : freshness.now,
    failedOn:
      failed.length > 0 && !isSyncFailure(record)
        ? Object.fromEntries(failed.map((each) => [each.key, fingerprint(each)]))
        : undefined,
  };
  return { landing, final: verdict.state === "landed" && !isInProgress(phase) };
}

/** The landing that a deployment keeps once a later one has begun. */
export function landingWhenReplaced(before: StoredLanding): StoredLanding {
  const wasNeverRead = before.state === "pending" && isAwaitingRead(before.reason);
  return { ...before, ...(wasNeverRead && notVerified("it was replaced before its cluster was read")), replaced: true };
}

/** The landing that a deployment keeps when it has been checked for long enough. */
export function landingWhenExpired(before: StoredLanding, { phase }: DeploymentRecord, now: number): StoredLanding {
  if (before.state !== "pending" || phase !== "succeeded") return before;
  return { ...before, state: "failed", reason: `It never landed. ${before.reason}`, at: now };
}

function workloadsOf(record: DeploymentRecord, lookup: WorkloadLookup): ReadonlyMap<string, ManagedWorkload[]> {
  const { source, cluster, destination, application, ref, ties } = record;
  if (source !== "generic") {
    if (cluster === undefined) return new Map();
    const isSync = source === "argocd" || source === "flux";
    // A webhook names the workloads too, which serves when the cluster that holds the Application is not read.
    const managed = isSync ? lookup.linksManagedBy(cluster, ref) : [workloadLink(ref)];
    return new Map([[cluster, lookup.withLinks(cluster, managed.length > 0 ? managed : ties)]]);
  }
  if (destination !== undefined) return new Map();
  const found = [...lookup.ofApplication(application, cluster)]
    .map(
      ([name, all]) =>
        [name, all.filter((each) => (ref.namespace ?? each.ref.namespace) === each.ref.namespace)] as const,
    )
    .filter(([, workloads]) => workloads.length > 0);
  return new Map(found.length === 0 && cluster !== undefined ? [[cluster, []]] : found);
}

/** A pipeline can fail for reasons of its own after its revision has landed. A controller's failure is the landing's. */
export const isSyncFailure = ({ source, phase }: DeploymentRecord) =>
  isFailure(phase) && source !== "generic" && source !== "kubernetes";

function verdictIn(
  record: DeploymentRecord,
  question: { cluster: string; workloads: readonly ManagedWorkload[]; since: number },
  freshness: FleetReads,
): LandingVerdict {
  const { source, phase, message, covers = [] } = record;
  const { cluster, workloads } = question;
  const doubt = workloads.length === 0 ? doubtAbout(cluster, [], freshness) : undefined;
  if (doubt) return doubt;
  if (isSyncFailure(record)) {
    const cause = workloads.find(({ state }) => state === "failed");
    return { state: "failed", reason: (source === "rollouts" && cause?.reason) || message || `The sync ${phase}` };
  }
  if (workloads.length === 0) return { state: "unknown", reason: "No workload of it can be seen" };
  const observed = covers.flatMap(({ revisions }) => revisions.slice(0, 1));

  if (source === "generic") {
    const { revisions } = record;
    const known = workloads.flatMap((each) => [
      ...revisionsOfWorkload(each),
      ...each.managers.flatMap(({ applied, attempt }) => [...applied, ...(attempt?.revisions ?? [])]),
    ]);
    if (hasRevision(known, revisions)) return landingIn({ ...question, revisions }, freshness);
    // The change that was seen while the pipeline ran says what its commit became.
    if (observed.length > 0) return landingIn({ ...question, revisions: observed }, freshness);
    if (revisions.length === 0) return { state: "unknown", reason: "The pipeline named no revision" };
    if (revisions.every(isCommit) && !known.some((each) => /[\da-f]{7}/.test(each) && !each.startsWith("sha256:")))
      return {
        state: "unknown",
        reason: `No image tag or sync there holds a commit like ${abbreviated(revisions[0] ?? "")}`,
      };
    return landingIn({ ...question, revisions }, freshness);
  }

  const verdict = landingIn(question, freshness);
  if (source === "kubernetes" || verdict.state === "unknown") return verdict;
  if (source === "rollouts") {
    const isCurrent = workloads.every(({ template = "" }) => record.revisions.includes(template));
    return isCurrent ? verdict : AWAITING_READ;
  }
  if (phase === "succeeded") return verdict;
  // While a sync runs, a workload may still show the failure of the revision before.
  const changed = workloads.filter((each) => hasRevision(revisionsOfWorkload(each), observed));
  const early = changed.length > 0 ? landingIn({ ...question, workloads: changed }, freshness) : undefined;
  return early && early.state !== "landed" ? early : { state: "pending", reason: "The sync is running" };
}
