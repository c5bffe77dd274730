import * as z from "zod";
import { sumBy } from "../collections.ts";
import { findCondition, isTrue } from "../kubernetes/conditions.ts";
import { Metadata } from "../kubernetes/object.ts";
import { placementOf } from "../kubernetes/placement.ts";
import { type Container, type ContainerStatus, isSidecar, PodSpec, PodStatus } from "../kubernetes/pod-spec.ts";
import { podRequests } from "../kubernetes/requests.ts";
import { parseTime } from "../time.ts";
import { degraded, healthy, progressing, unknown } from "./health.ts";
import { defineKind, type RecordOf } from "./kind.ts";

/** There may be 150,000 of these: what differs between replicas is flat, and the rest is shared. */
export const pod = defineKind({
  group: "",
  kind: "Pod",
  plural: "pods",
  versions: ["v1"],
  namespaced: true,
  schema: z.object({ metadata: Metadata, spec: PodSpec.optional(), status: PodStatus.optional() }),
  reduce({ metadata, spec = {}, status = {} }) {
    const statuses = status.containerStatuses ?? [];
    const scheduled = findCondition(status.conditions, "PodScheduled");
    return {
      nodeName: spec.nodeName || undefined,
      nominatedNodeName: status.nominatedNodeName || undefined,
      phase: status.phase,
      message: status.message ?? status.reason,
      ready: isTrue(status.conditions, "Ready"),
      restarts: sumBy(statuses, (container) => container.restartCount ?? 0),
      hasCrashed: statuses.some((container) => container.lastState?.terminated) || undefined,
      runsOnce: (spec.restartPolicy ?? "Always") !== "Always" || undefined,
      isStatic: metadata.annotations?.["kubernetes.io/config.mirror"] !== undefined || undefined,
      stuck: stuckContainer(statuses),
      stuckInit: stuckContainer(status.initContainerStatuses ?? []),
      unscheduled:
        scheduled?.status === "False"
          ? { reason: scheduled.reason, message: scheduled.message, since: parseTime(scheduled.lastTransitionTime) }
          : undefined,
      requests: podRequests(spec, status),
      placement: placementOf(spec),
      containers: containersOf(spec),
    };
  },
  health({ phase, stuck, runsOnce, ready, hasCrashed, message, unscheduled }) {
    if (stuck && !runsOnce) return degraded(stuck.message ?? stuck.reason);
    if (phase === "Pending") return progressing(unscheduled?.message ?? message);
    if (phase === "Succeeded") return healthy(message);
    if (phase === "Failed") return degraded(message);
    if (phase !== "Running") return unknown(message);
    if (runsOnce) return progressing(message);
    if (ready) return healthy(message);
    return hasCrashed ? degraded(message ?? "A container has crashed") : progressing(message);
  },
  detail: ({ phase, nodeName, ready, restarts, requests, containers }) => ({
    phase,
    nodeName,
    ready,
    restarts,
    requests,
    containers,
  }),
});
export type Pod = RecordOf<typeof pod>;

function stuckContainer(statuses: ContainerStatus[]) {
  const stuck = statuses.find(({ state }) => /^Err|Error$|BackOff$/.test(state?.waiting?.reason ?? ""));
  return stuck && { container: stuck.name, ...stuck.state?.waiting };
}

function containersOf({ initContainers = [], containers = [], ephemeralContainers = [] }: PodSpec) {
  const summary = ({ name, image }: Container, role: string) => ({ name, image, role });
  return [
    ...initContainers.map((container) => summary(container, isSidecar(container) ? "sidecar" : "init")),
    ...containers.map((container) => summary(container, "app")),
    ...ephemeralContainers.map((container) => summary(container, "ephemeral")),
  ];
}

export const isFinished = ({ phase }: Pod): boolean => phase === "Succeeded" || phase === "Failed";

/** Holds room on a node, even while it starts or terminates. */
export const isScheduled = (pod: Pod): boolean => pod.nodeName !== undefined && !isFinished(pod);

export const isDaemon = ({ owner }: Pod): boolean =>
  owner?.controller === true && owner.group === "apps" && owner.kind === "DaemonSet";

/** Waits for room. A gated pod waits for something else, and more nodes do not help a DaemonSet's. */
export const isPending = (pod: Pod): boolean =>
  pod.nodeName === undefined && !isFinished(pod) && !pod.deletedAt && !isDaemon(pod) && !pod.placement.gated;
