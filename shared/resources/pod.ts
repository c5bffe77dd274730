import * as z from "zod";
import { findCondition, isTrue } from "../kubernetes/conditions.ts";
import { Metadata } from "../kubernetes/object.ts";
import { placementOf } from "../kubernetes/placement.ts";
import { Container, type ContainerStatus, isSidecar, PodSpec, PodStatus } from "../kubernetes/pod-spec.ts";
import { podLimits, podRequests } from "../kubernetes/requests.ts";
import { sumBy } from "../lib/collections.ts";
import { iso, parseTime } from "../lib/time.ts";
import { degraded, healthy, progressing, unknown } from "./health.ts";
import { defineKind, type RecordOf } from "./kind.ts";
import { optionalText, rows } from "./wire.ts";

const Spec = PodSpec.extend({ ephemeralContainers: rows({ ...Container.shape, targetContainerName: optionalText }) });
type Spec = z.infer<typeof Spec>;

/**
 * A cluster may have 150,000 pods. Fields that differ between replicas are scalars, and nested ones are equal, so that
 * replicas can share them in memory.
 */
export const pod = defineKind({
  group: "",
  kind: "Pod",
  plural: "pods",
  versions: ["v1"],
  namespaced: true,
  schema: z.object({ metadata: Metadata, spec: Spec.optional(), status: PodStatus.optional() }),
  reduce({ metadata, spec = {}, status = {} }) {
    const statuses = status.containerStatuses ?? [];
    const scheduled = findCondition(status.conditions, "PodScheduled");
    const lastExit = lastExitOf(status);
    return {
      nodeName: spec.nodeName || undefined,
      nominatedNodeName: status.nominatedNodeName || undefined,
      phase: status.phase,
      message:
        status.message ??
        status.reason ??
        (lastExit && !hasRecovered(status, lastExit) ? exitInWords(lastExit) : undefined),
      lastExit,
      evicted: status.reason === "Evicted" || undefined,
      ready: isTrue(status.conditions, "Ready"),
      restarts: sumBy(statuses, (container) => container.restartCount ?? 0),
      hasCrashed: statuses.some((container) => container.lastState?.terminated) || undefined,
      runsOnce: runsOnce(metadata, spec) || undefined,
      isStatic: metadata.annotations?.["kubernetes.io/config.mirror"] !== undefined || undefined,
      stuck: stuckContainer(statuses),
      stuckInit: stuckContainer(status.initContainerStatuses ?? []),
      unscheduled:
        scheduled?.status === "False"
          ? { reason: scheduled.reason, message: scheduled.message, since: parseTime(scheduled.lastTransitionTime) }
          : undefined,
      waitsOn: spec.nodeName ? undefined : prerequisitesOf(spec),
      requests: podRequests(spec, status),
      limits: podLimits(spec),
      placement: placementOf(spec),
      containers: containersOf(spec, status),
    };
  },
  health({ phase, stuck, stuckInit, runsOnce, ready, hasCrashed, message, unscheduled, lastExit }) {
    const waiting = stuck ?? stuckInit;
    // The kubelet's message for a crash loop only gives the back-off, so the exit is shown in its place.
    const crash = waiting?.reason === "CrashLoopBackOff" && lastExit ? exitInWords(lastExit) : undefined;
    const obstacle = waiting && `${waiting.reason}: ${crash ?? waiting.message ?? `container ${waiting.container}`}`;
    if (stuck && !runsOnce) return degraded(obstacle);
    if (phase === "Pending") return progressing(obstacle ?? unscheduled?.message ?? message ?? "It has not started");
    if (phase === "Succeeded") return healthy("It completed");
    if (phase === "Failed") return degraded(message ?? "It failed");
    if (phase !== "Running") return unknown(message ?? "Its node does not report on it");
    if (runsOnce) return progressing(obstacle ?? "It has not finished");
    if (ready) return healthy();
    return hasCrashed ? degraded(message ?? "A container has crashed") : progressing(message ?? "It is not ready");
  },
  detail: ({
    phase,
    nodeName,
    ready,
    restarts,
    requests,
    containers,
    stuck,
    stuckInit,
    lastExit,
    owner,
    createdAt,
  }) => ({
    phase,
    nodeName,
    ready,
    restarts,
    requests,
    containers,
    waiting: stuck ?? stuckInit,
    lastExit,
    owner: owner && { group: owner.group, kind: owner.kind, name: owner.name },
    createdAt: iso(createdAt),
  }),
});
export type Pod = RecordOf<typeof pod>;

/**
 * Whether the pod is meant to finish. Argo CD's `ignore-restart-policy` annotation marks one that is meant to keep
 * running despite its policy.
 */
function runsOnce({ annotations = {} }: Metadata, { restartPolicy = "Always" }: Spec): boolean {
  const isHook = "argocd.argoproj.io/hook" in annotations || "helm.sh/hook" in annotations;
  return restartPolicy !== "Always" && (isHook || annotations["argocd.argoproj.io/ignore-restart-policy"] !== "true");
}

function stuckContainer(statuses: ContainerStatus[]) {
  const stuck = statuses.find(({ state }) => /^Err|Error$|BackOff$/.test(state?.waiting?.reason ?? ""));
  return stuck && { container: stuck.name, ...stuck.state?.waiting };
}

export interface ContainerExit {
  container?: string;
  exitCode: number;
  reason: string;
  finishedAt?: string;
}

/**
 * The latest failed exit, preferring a container that has not recovered from it. The termination message is left out,
 * because it may be the tail of the container's log.
 */
function lastExitOf({ initContainerStatuses = [], containerStatuses = [] }: PodStatus): ContainerExit | undefined {
  let recovered: ContainerExit | undefined;
  for (const { name, ready, state, lastState } of [...initContainerStatuses, ...containerStatuses]) {
    const { exitCode, reason = "Error", finishedAt } = state?.terminated ?? lastState?.terminated ?? {};
    if (!exitCode) continue;
    const exit = { container: name, exitCode, reason, finishedAt };
    if (!ready) return exit;
    if (!recovered || (finishedAt ?? "") > (recovered.finishedAt ?? "")) recovered = exit;
  }
  return recovered;
}

export const exitInWords = ({ container, exitCode, reason }: ContainerExit): string =>
  `Container ${container} exited with code ${exitCode} (${reason})`;

const hasRecovered = ({ initContainerStatuses = [], containerStatuses = [] }: PodStatus, exit: ContainerExit) =>
  [...initContainerStatuses, ...containerStatuses].some(({ name, ready }) => ready && name === exit.container);

const prerequisitesOf = ({ schedulingGates = [], volumes = [] }: Spec) => ({
  gates: schedulingGates.map(({ name = "" }) => name),
  claims: volumes.flatMap((volume) => volume.persistentVolumeClaim?.claimName ?? []),
});

function containersOf({ initContainers = [], containers = [], ephemeralContainers = [] }: Spec, status: PodStatus) {
  const summary = ({ name, image }: Container, role: string) => ({ name, image, role });
  const stateOf = ({ name }: Container) =>
    Object.keys(status.ephemeralContainerStatuses?.find((entry) => entry.name === name)?.state ?? {})[0];
  return [
    ...initContainers.map((container) => summary(container, isSidecar(container) ? "sidecar" : "init")),
    ...containers.map((container) => summary(container, "app")),
    ...ephemeralContainers.map((container) => ({
      ...summary(container, "ephemeral"),
      target: container.targetContainerName,
      state: stateOf(container),
    })),
  ];
}

export const isFinished = ({ phase }: Pod): boolean => phase === "Succeeded" || phase === "Failed";

/** Whether the pod's requests count against a node. They do while it starts and while it terminates. */
export const isScheduled = (pod: Pod): boolean => pod.nodeName !== undefined && !isFinished(pod);

export const isDaemon = ({ owner }: Pod): boolean =>
  owner?.controller === true && owner.group === "apps" && owner.kind === "DaemonSet";

/** Leaves out the scheduler's report on preemption, which is long and seldom the cause. */
export const withoutPreemption = (message: string | undefined): string | undefined =>
  message?.replace(/( no new claims to deallocate,)? preemption:.*/s, "");
