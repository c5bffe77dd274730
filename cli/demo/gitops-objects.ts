import { digest } from "../../shared/lib/hash.ts";
import { timestamp } from "./kubernetes/manifest.ts";
import { condition, type Meta, ownerMetadata, podSpec } from "./objects.ts";

const at = (time: number | undefined) => (time === undefined ? undefined : timestamp(time));

/** A made-up commit hash, which is the same for the same parts. */
export const commit = (...parts: unknown[]): string => digest(parts, 40);

export interface Sync {
  /** More than one makes it a multi-source application. */
  revisions: string[];
  startedAt: number;
  /** Absent while the sync is running. */
  finishedAt?: number;
  phase?: "Running" | "Succeeded" | "Failed" | "Error";
  message?: string;
  username?: string;
}

interface ApplicationOptions extends Meta {
  destination?: { name?: string; server?: string; namespace?: string };
  /** Oldest first. The last is the operation state, and those that succeeded are the history. */
  syncs?: Sync[];
  health?: string;
  synced?: boolean;
  resources?: { group: string; kind: string; namespace: string; name: string }[];
}

const phaseOf = ({ phase, finishedAt }: Sync) => phase ?? (finishedAt === undefined ? "Running" : "Succeeded");

export function application(name: string, options: ApplicationOptions = {}) {
  const { syncs = [], resources = [], health = "Healthy", synced = true } = options;
  const { destination = { server: "https://kubernetes.default.svc", namespace: name } } = options;
  const last = syncs.at(-1);
  const source = (path: string) => ({ repoURL: `https://git.example.com/${path}.git`, targetRevision: "main" });
  const isMultiSource = (last?.revisions.length ?? 1) > 1;
  const sources = isMultiSource
    ? { sources: last?.revisions.map((_, index) => source(index === 0 ? name : `${name}-values-${index}`)) }
    : { source: { ...source(name), path: "deploy" } };
  const revised = ({ revisions }: Sync) => (isMultiSource ? { revisions } : { revision: revisions[0] });
  const initiatedBy = ({ username }: Sync) => (username ? { username } : { automated: true });
  const history = syncs
    .filter((sync) => phaseOf(sync) === "Succeeded")
    .map((sync, id) => ({
      id,
      ...revised(sync),
      ...sources,
      deployStartedAt: at(sync.startedAt),
      deployedAt: at(sync.finishedAt),
      initiatedBy: initiatedBy(sync),
    }));
  const applied = resources.map((resource) => ({ ...resource, status: "Synced" }));
  return {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: ownerMetadata("Application", name, { namespace: "argocd", ...options }),
    spec: { project: "default", destination, ...sources, syncPolicy: { automated: { prune: true } } },
    status: {
      health: { status: health },
      sync: { status: synced ? "Synced" : "OutOfSync", ...(last && revised(last)) },
      resources: applied,
      history: history.slice(-10),
      operationState: last && {
        phase: phaseOf(last),
        message: last.message ?? (phaseOf(last) === "Succeeded" ? "successfully synced (all tasks run)" : undefined),
        startedAt: at(last.startedAt),
        finishedAt: at(last.finishedAt),
        operation: { initiatedBy: initiatedBy(last), sync: revised(last) },
        syncResult: { revision: "", ...revised(last), ...sources, resources: applied },
      },
    },
  };
}

export interface CanaryOptions extends Meta {
  revision: number;
  state: "progressing" | "paused" | "healthy" | "aborted";
  startedAt: number;
  /** When it entered `state`. */
  changedAt?: number;
  /** The Argo CD Application that manages it. */
  application?: string;
  image?: string;
}

const CANARY_STATES = {
  progressing: { phase: "Progressing", reason: "ReplicaSetUpdated", step: 0, updated: 1, message: undefined },
  paused: { phase: "Paused", reason: "RolloutPaused", step: 1, updated: 1, message: "CanaryPauseStep" },
  healthy: { phase: "Healthy", reason: "NewReplicaSetAvailable", step: 2, updated: 4, message: undefined },
  aborted: {
    phase: "Degraded",
    reason: "RolloutAborted",
    step: 0,
    updated: 0,
    message: 'RolloutAborted: Metric "error-rate" assessed Failed due to failed (3) > failureLimit (2)',
  },
};

export function canary(name: string, options: CanaryOptions) {
  const { namespace = "default", revision, state, startedAt, changedAt = startedAt } = options;
  const { phase, reason, step, updated, message } = CANARY_STATES[state];
  const isDone = state === "healthy";
  const podHash = (of: number) => digest([name, of], 10);
  const labels = { "app.kubernetes.io/name": name };
  const annotations = {
    "rollout.argoproj.io/revision": String(revision),
    ...(options.application && {
      "argocd.argoproj.io/tracking-id": `${options.application}:argoproj.io/Rollout:${namespace}/${name}`,
    }),
  };
  const since = (time: number) => ({ lastTransitionTime: at(time), lastUpdateTime: at(time) });
  return {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Rollout",
    metadata: ownerMetadata("Rollout", name, { ...options, namespace, annotations }),
    spec: {
      replicas: 4,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: podSpec(name, options) },
      strategy: { canary: { steps: [{ setWeight: 25 }, { pause: { duration: "5m" } }] } },
    },
    status: {
      phase,
      message,
      observedGeneration: "1",
      replicas: 4,
      updatedReplicas: updated,
      readyReplicas: 4,
      availableReplicas: 4,
      currentStepIndex: step,
      currentPodHash: podHash(revision),
      stableRS: podHash(isDone ? revision : revision - 1),
      ...(state === "aborted" && { abort: true, abortedAt: at(changedAt) }),
      ...(state === "paused" && { pauseConditions: [{ reason: "CanaryPauseStep", startTime: at(changedAt) }] }),
      conditions: [
        { ...condition("Completed", isDone, "RolloutCompleted", ""), ...since(isDone ? changedAt : startedAt) },
        { ...condition("Progressing", state !== "aborted", reason, message ?? ""), ...since(changedAt) },
      ],
    },
  };
}

interface KustomizationOptions extends Meta {
  revision: string;
  reconciledAt: number;
  /** The revision that is still applied, and why `revision` is not. */
  failure?: { applied: string; message: string };
}

export function makeKustomization(name: string, { revision, reconciledAt, failure, ...meta }: KustomizationOptions) {
  const ready = failure
    ? condition("Ready", false, "HealthCheckFailed", failure.message)
    : condition("Ready", true, "ReconciliationSucceeded", `Applied revision: ${revision}`);
  return {
    apiVersion: "kustomize.toolkit.fluxcd.io/v1",
    kind: "Kustomization",
    metadata: ownerMetadata("Kustomization", name, { namespace: "flux-system", ...meta }),
    spec: { interval: "10m", path: `./${name}`, prune: true, sourceRef: { kind: "GitRepository", name: "fleet" } },
    status: {
      observedGeneration: 1,
      lastAppliedRevision: failure?.applied ?? revision,
      lastAttemptedRevision: revision,
      conditions: [{ ...ready, observedGeneration: 1, lastTransitionTime: at(reconciledAt) }],
    },
  };
}

interface HelmReleaseOptions extends Meta {
  /** Oldest first. */
  releases: { chartVersion: string; deployedAt: number; failed?: boolean }[];
}

export function makeHelmRelease(name: string, { releases, ...meta }: HelmReleaseOptions) {
  const last = releases.at(-1);
  const metadata = ownerMetadata("HelmRelease", name, { namespace: "flux-system", ...meta });
  const history = releases.map((release, index) => ({
    name,
    namespace: metadata.namespace,
    version: index + 1,
    chartName: name,
    chartVersion: release.chartVersion,
    digest: `sha256:${digest(release, 64)}`,
    configDigest: `sha256:${digest(name, 64)}`,
    firstDeployed: at(releases[0]?.deployedAt),
    lastDeployed: at(release.deployedAt),
    status: release.failed ? "failed" : release === last ? "deployed" : "superseded",
  }));
  const [reason, outcome] = last?.failed ? ["UpgradeFailed", "failed"] : ["UpgradeSucceeded", "succeeded"];
  const ready = condition("Ready", !last?.failed, reason, `Helm upgrade ${outcome}`);
  return {
    apiVersion: "helm.toolkit.fluxcd.io/v2",
    kind: "HelmRelease",
    metadata,
    spec: { interval: "30m", chart: { spec: { chart: name, sourceRef: { kind: "HelmRepository", name: "charts" } } } },
    status: {
      observedGeneration: 1,
      lastAttemptedRevision: last?.chartVersion,
      history: history.toReversed().slice(0, 5),
      conditions: [{ ...ready, observedGeneration: 1, lastTransitionTime: at(last?.deployedAt) }],
    },
  };
}

interface FluxNews {
  reason: string;
  revision?: string;
  at: number;
  message?: string;
}

/** What Flux's notification controller posts about an object. */
export function fluxEvent(object: ReturnType<typeof makeKustomization | typeof makeHelmRelease>, news: FluxNews) {
  const { apiVersion, kind, metadata } = object;
  const { reason, revision, message = reason } = news;
  return {
    involvedObject: { kind, namespace: metadata.namespace, name: metadata.name, uid: metadata.uid, apiVersion },
    severity: reason.endsWith("Failed") ? "error" : "info",
    timestamp: at(news.at),
    message,
    reason,
    metadata: { revision },
    reportingController: kind === "HelmRelease" ? "helm-controller" : "kustomize-controller",
  };
}
