import type { LandingState } from "../deployments/model.ts";
import { revisionsOfImage } from "../deployments/revisions.ts";
import { findCondition } from "../kubernetes/conditions.ts";
import type { ResourceRef } from "../kubernetes/object.ts";
import { isDefined, sortBy, unique } from "../lib/collections.ts";
import { plural } from "../lib/text.ts";
import { podsOfWorkload } from "../resources/answers/cause.ts";
import { rollout } from "../resources/argo/rollout.ts";
import type { Inventory } from "../resources/inventory.ts";
import { type Kind, type RecordOf, type ResourceRecord, refOf } from "../resources/kind.ts";
import { replicaSet } from "../resources/ownership.ts";
import { isFinished, type Pod } from "../resources/pod.ts";
import type { ContainerSummary } from "../resources/pod-template.ts";
import { NOT_SEEN } from "../resources/verdicts.ts";
import { daemonSet } from "../resources/workloads/daemon-set.ts";
import { deployment } from "../resources/workloads/deployment.ts";
import { statefulSet } from "../resources/workloads/stateful-set.ts";

/** What one workload is meant to run, and how far its rollout has come. */
export interface WorkloadState {
  ref: ResourceRef;
  application: string;
  /** The main container's comes first. */
  images: string[];
  /** The version of the Helm chart that it came from. */
  chart?: string;
  /** The controller's name for the pod template. Absent until the controller has acted on that template. */
  template?: string;
  /** What `kubectl rollout restart` last wrote. */
  restartedAt?: string;
  scaledToZero?: true;
  state: Exclude<LandingState, "unknown">;
  reason?: string;
  /** When it changed to these images. A Collector estimates this, and the Journal keeps it. */
  changedAt?: number;
}

export const APPLICATION_KINDS: readonly Kind[] = [deployment, statefulSet, daemonSet, rollout];

export const revisionsOfWorkload = ({ images, chart }: WorkloadState): string[] =>
  unique([...images.flatMap(revisionsOfImage), chart].filter(isDefined));

/** A workload's progress as its controller reports it, in the same terms for every kind. */
interface Progress {
  kind: Kind;
  record: ResourceRecord & { application?: string; restartedAt?: string; observed: boolean; desired: number };
  containers: readonly ContainerSummary[];
  template: string | undefined;
  /** Every wanted replica is updated and available. */
  complete: boolean;
  /** Why the controller has given up. */
  failure?: string;
  /** Why the controller is not going on. */
  obstacle?: string;
}

interface PodCounts {
  ready: number;
  old: number;
  /** Why a new pod cannot start. */
  failure?: string;
  /** Why a new pod has not started yet. */
  obstacle?: string;
  createdAt?: number;
}

/** Reads one workload and its pods at a time. `only` has the links of those wanted. */
export function* workloadStatesOf(inventory: Inventory, only?: ReadonlySet<string>): Generator<WorkloadState> {
  for (const progress of progressIn(inventory, only)) {
    const counts: PodCounts = { ready: 0, old: 0 };
    let set: RecordOf<typeof replicaSet> | undefined;
    for (const each of podsOfWorkload(refOf(progress.kind, progress.record), inventory)) {
      const { owner, namespace } = each;
      if (owner?.kind !== "ReplicaSet") set = undefined;
      else if (owner.name !== set?.name) set = inventory.get(replicaSet, owner.name, namespace);
      if (!isFinished(each)) count(each, set, progress, counts);
    }
    yield stateOf(progress, counts);
  }
}

/** The objects of a kind that have one of these links, or all of them. */
export function* recordsAmong<R extends ResourceRecord>(
  kind: Kind<R>,
  inventory: Inventory,
  links?: ReadonlySet<string>,
): Generator<R> {
  if (!links) return yield* inventory.scan(kind);
  for (const link of [...links].filter((each) => each.startsWith(`${kind.kind}/`)).sort()) {
    const [, namespace, name = ""] = link.split("/");
    const record = inventory.get(kind, name, namespace);
    if (record) yield record;
  }
}

function* progressIn(inventory: Inventory, only: ReadonlySet<string> | undefined): Generator<Progress> {
  function* list<R extends ResourceRecord>(kind: Kind<R>) {
    for (const record of recordsAmong(kind, inventory, only)) if (record.deletedAt === undefined) yield record;
  }
  for (const record of list(deployment)) {
    const { containers, desired, current, updated, available, paused, progress, conditions } = record;
    yield {
      kind: deployment,
      record,
      containers,
      // A paused or Recreate rollout keeps the old revision's number until it has made its new ReplicaSet.
      template: updated > 0 ? record.revision : undefined,
      complete: updated >= desired && current <= updated && available >= desired,
      failure: progress === "ProgressDeadlineExceeded" ? progress : undefined,
      obstacle: paused ? "DeploymentPaused" : findCondition(conditions, "ReplicaFailure")?.reason,
    };
  }
  for (const kind of [statefulSet, daemonSet]) {
    for (const record of kind === statefulSet ? list(statefulSet) : list(daemonSet)) {
      const { containers, desired, current, updated, available, revision, strategy } = record;
      const isHeld = strategy.type === "OnDelete" ? "OnDelete" : strategy.rollingUpdate?.partition && "a partition";
      yield {
        kind,
        record,
        containers,
        template: revision,
        complete: updated >= desired && current <= desired && available >= desired,
        obstacle: isHeld && updated < desired ? `held by ${isHeld}` : undefined,
      };
    }
  }
  for (const record of list(rollout)) {
    const { workloadRef, namespace, status } = record;
    const { health, message } = rollout.health(record);
    const source = workloadRef?.name ? inventory.get(deployment, workloadRef.name, namespace) : undefined;
    yield {
      kind: rollout,
      record,
      containers: (source ?? record).containers,
      template: status.currentPodHash,
      complete: health === "Healthy",
      failure: health === "Degraded" ? (message ?? health) : status.abort ? "RolloutAborted" : undefined,
      obstacle: health === "Suspended" ? message : undefined,
    };
  }
}

function count(each: Pod, set: { revision?: string; createdAt?: number } | undefined, of: Progress, counts: PodCounts) {
  const { labels = {}, deletedAt, createdAt, ready, stuck = each.stuckInit } = each;
  const template =
    of.kind === deployment
      ? set?.revision
      : (labels["rollouts-pod-template-hash"] ??
        labels["pod-template-generation"] ??
        labels["controller-revision-hash"]);
  const isOld =
    of.kind === deployment && of.template === undefined
      ? template !== undefined
      : template !== undefined && of.template !== undefined && template !== of.template;
  // A DaemonSet that is rolled back keeps the pods that it had not replaced yet, with their old generation.
  if (isOld && (of.kind !== daemonSet || deletedAt !== undefined)) counts.old++;
  if (isOld || deletedAt !== undefined) return;

  const since = set?.createdAt ?? createdAt;
  if (since !== undefined) counts.createdAt = Math.min(since, counts.createdAt ?? since);
  if (ready) counts.ready++;
  // The first failed pull is often a passing one. The kubelet reports ImagePullBackOff when it has to try again.
  else if (stuck?.reason === "ErrImagePull") counts.obstacle = stuck.reason;
  else if (stuck) counts.failure ??= stuck.reason;
  // Between two back-offs a crashing container runs for a moment, and no reason is reported.
  else if (each.restarts >= 3) counts.failure ??= "CrashLoopBackOff";
  else counts.obstacle ??= each.unscheduled?.reason;
}

function stateOf(progress: Progress, pods: PodCounts): WorkloadState {
  const { kind, record, containers, template } = progress;
  const { name, labels = {}, observed, desired, restartedAt } = record;
  const application = record.application || labels["app.kubernetes.io/name"] || name;
  const mainFirst = sortBy(containers, (container) =>
    Number(container.name !== name && container.name !== application),
  );
  return {
    ref: refOf(kind, record),
    application,
    images: unique(mainFirst.map(({ image }) => image).filter(isDefined)),
    // Helm writes `name-version`, with an underscore for the plus sign that a label cannot hold.
    chart: /-(v?\d+\.\d+\.\d.*)$/.exec(labels["helm.sh/chart"] ?? "")?.[1]?.replace("_", "+"),
    template: observed ? template : undefined,
    restartedAt,
    scaledToZero: desired === 0 || undefined,
    ...verdictOf(progress, pods),
    changedAt: pods.createdAt,
  };
}

function verdictOf(progress: Progress, pods: PodCounts): Pick<WorkloadState, "state" | "reason"> {
  const { kind, record, complete, failure } = progress;
  if (!record.observed) return { state: "pending", reason: NOT_SEEN.message };
  if (complete && !failure) {
    if (pods.old === 0) return { state: "landed" };
    return { state: "pending", reason: `${plural(pods.old, "old pod has", "old pods have")} yet to stop` };
  }
  const ready = `${pods.ready} of ${plural(record.desired, "new pod")} ready`;
  const causes = [pods.failure ?? pods.obstacle, progress.obstacle, failure].filter(isDefined);
  if (causes.length === 0 && pods.ready >= record.desired) causes.push(kind.health(record).message ?? "");
  const reason = [ready, ...causes].filter(Boolean).join(", ").slice(0, 500);
  return { state: failure || pods.failure ? "failed" : "pending", reason };
}
