import { type Config, hasDirectAccess } from "../config/config.ts";
import { workloadLink } from "../deployments/event.ts";
import type { LandingState } from "../deployments/model.ts";
import { abbreviated, hasRevision } from "../deployments/revisions.ts";
import { hasLabels, type Labels } from "../kubernetes/selectors.ts";
import { sortBy, unique } from "../lib/collections.ts";
import { invalidRequest } from "../lib/errors.ts";
import { iso, isStale, parseTime } from "../lib/time.ts";
import { type Kind, kindKey } from "../resources/kind.ts";
import { replicaSet } from "../resources/ownership.ts";
import { pod } from "../resources/pod.ts";
import type { ClusterReport } from "../status/observations.ts";
import type { StoredManager } from "./changes.ts";
import { APPLICATION_KINDS, revisionsOfWorkload, type WorkloadState } from "./workloads.ts";

export interface LandingVerdict {
  state: LandingState;
  reason?: string;
}

export interface ManagedWorkload extends WorkloadState {
  managers: StoredManager[];
}

/** How current the Journal's knowledge of each cluster is. */
export interface FleetReads {
  config: Config;
  reports: ReadonlyMap<string, ClusterReport>;
  /** False while the stored states of a cluster's workloads lag behind its latest report. */
  isCaughtUp(cluster: string): boolean;
  now: number;
}

const WORST_FIRST: LandingState[] = ["failed", "unknown", "pending", "landed"];

export const worstLanding = <V extends LandingVerdict>(verdicts: readonly V[]): V | undefined =>
  sortBy(verdicts, ({ state }) => WORST_FIRST.indexOf(state))[0];

const pending = (reason: string): LandingVerdict => ({ state: "pending", reason });
const unknown = (reason: string): LandingVerdict => ({ state: "unknown", reason });

const NEXT_READ = "Waiting for the next read of the cluster";
export const AWAITING_READ = pending(NEXT_READ);
export const isAwaitingRead = (reason = ""): boolean => reason.endsWith(NEXT_READ);

/** Why what is known of these kinds cannot be relied on, or was read before `since`. Undefined if it is good. */
export function doubtAbout(
  cluster: string,
  kinds: readonly Pick<Kind, "group" | "kind">[],
  { config, reports, isCaughtUp, now }: FleetReads,
  since = 0,
): LandingVerdict | undefined {
  const report = reports.get(cluster);
  if (!report) {
    const isDirect = config.clusters.some((each) => each.name === cluster && hasDirectAccess(each));
    return unknown(isDirect ? "The cluster has not been read yet" : "Fleetlamp does not read this cluster directly");
  }
  if (report.asOf === undefined) return unknown(report.error ?? "The cluster has not been read yet");
  if (!isCaughtUp(cluster)) return unknown(report.error ?? "The cluster's workloads have not been read yet");

  const wanted = new Set(kinds.map(kindKey));
  const doubts = report.coverage.flatMap((coverage) => {
    if (!wanted.has(kindKey(coverage))) return [];
    const asOf = parseTime(coverage.asOf);
    const error = report.error ?? coverage.error;
    if (coverage.state === "denied") return [unknown(`Listing ${coverage.kind}s is denied`)];
    if (asOf === undefined || isStale(asOf, { now, staleAfter: config.staleAfter }))
      return [unknown(error ?? `The cluster has not been read since ${iso(asOf ?? report.asOf)}`)];
    return asOf >= since ? [] : [error === undefined ? AWAITING_READ : unknown(error)];
  });
  return worstLanding(doubts);
}

interface Question {
  cluster: string;
  workloads: readonly ManagedWorkload[];
  /** Any one of these will do. Without them, whatever the workloads are meant to run. */
  revisions?: readonly string[];
  /** Accept only what was read from this time on. */
  since?: number;
}

/** Whether a revision has landed on an application's workloads in one cluster. */
export function landingIn(question: Question, freshness: FleetReads): LandingVerdict {
  const { cluster, since } = question;
  const workloads = serving(question.workloads);
  const kinds = workloads.length > 0 ? [...workloads.map(({ ref }) => ref), replicaSet, pod] : APPLICATION_KINDS;
  const doubt = doubtAbout(cluster, kinds, freshness, since);
  if (doubt) return doubt;

  const verdicts = workloads.map((workload) => {
    const { state, reason } = landingOf(workload, question, freshness);
    const { kind, namespace, name } = workload.ref;
    return { state, reason: reason && workloads.length > 1 ? `${kind} ${namespace}/${name}: ${reason}` : reason };
  });
  return worstLanding(verdicts) ?? pending("No workload of this application is there yet");
}

/** Workloads that are scaled to zero count only if all are. A Rollout's `workloadRef` is one such. */
export function serving<W extends WorkloadState>(workloads: readonly W[]): readonly W[] {
  const running = workloads.filter(({ scaledToZero }) => !scaledToZero);
  return running.length > 0 ? running : workloads;
}

function landingOf(workload: ManagedWorkload, { cluster, revisions, since }: Question, freshness: FleetReads) {
  if (!revisions) return workload;
  const hasIt = hasRevision([...revisionsOfWorkload(workload), ...workload.images], revisions);
  const verdicts = workload.managers.flatMap((manager): LandingVerdict[] => {
    const { ref, home, attempt, applied, drifted = [], changedAt } = manager;
    const name = `${ref.kind} ${ref.name}`;
    const doubt = doubtAbout(home, [ref], freshness, since);
    const isAttempted = hasRevision(attempt?.revisions ?? [], revisions);
    if (doubt) {
      const matters = !hasIt || (isAttempted && doubt.state === "pending");
      return matters ? [{ ...doubt, reason: `${name} in ${home}: ${doubt.reason}` }] : [];
    }
    if (isAttempted && attempt?.failure) return [{ state: "failed", reason: `${name}: ${attempt.failure}` }];
    if (isAttempted) return [pending(`${name} is syncing`)];
    if (hasIt || !hasRevision(applied, revisions)) return [];
    if (drifted.includes(workloadLink(workload.ref))) return [pending(`It is OutOfSync with ${name}`)];
    // Before a read that follows the sync, the workload's state is still that of the revision before.
    return [doubtAbout(cluster, [workload.ref], freshness, changedAt) ?? workload];
  });
  const current = [...revisionsOfWorkload(workload), ...workload.managers.flatMap(({ applied }) => applied)];
  const other = pending(`It still has ${unique(current.map(abbreviated)).slice(0, 4).join(", ")}`);
  return worstLanding(hasIt ? [workload, ...verdicts] : verdicts) ?? other;
}

/** The clusters that `env=prod,tier=web` or `prod-eu,prod-us` means. Labels must all match, and names any. */
export function selectClusters(selector: string, clusters: readonly { name: string; labels: Labels }[]): string[] {
  const terms = selector.split(",").map((term) => term.trim());
  const malformed = terms.find((term) => !/^[^=!]+(==?[^=!]*)?$/.test(term));
  if (malformed !== undefined)
    throw invalidRequest(`clusters: "${malformed}" is neither a label, like env=prod, nor a cluster's name.`);

  const names = terms.filter((term) => !term.includes("="));
  const missing = names.find((name) => !clusters.some((cluster) => cluster.name === name));
  if (missing !== undefined)
    throw invalidRequest(`clusters: there is no cluster "${missing}". GET /api/clusters lists them.`);

  const labels = terms.filter((term) => term.includes("=")).map((term) => term.split(/\s*==?\s*/));
  const chosen = clusters.filter(
    (cluster) =>
      (names.length === 0 || names.includes(cluster.name)) &&
      labels.every(([key = "", value = ""]) => hasLabels(cluster.labels, { [key]: value })),
  );
  if (chosen.length > 0) return chosen.map(({ name }) => name);
  throw invalidRequest(`clusters: no cluster matches "${selector}". GET /api/clusters lists them with their labels.`);
}
