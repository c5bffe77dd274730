import { isSidecar, type PodSpec } from "./pod-spec.ts";
import { type Labels, meetsRequirement } from "./selectors.ts";

const nonEmpty = <T>(list: T[] | undefined) => (list?.length ? list : undefined);

/** The hard constraints on where a pod may run. Preferences never stop a pod, so they are dropped. */
export function placementOf(spec: PodSpec) {
  const { nodeAffinity, podAffinity, podAntiAffinity } = spec.affinity ?? {};
  return {
    nodeSelector: spec.nodeSelector,
    nodeAffinity: nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms,
    podAffinity: nonEmpty(podAffinity?.requiredDuringSchedulingIgnoredDuringExecution),
    podAntiAffinity: nonEmpty(podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution),
    spread: nonEmpty(spec.topologySpreadConstraints?.filter((rule) => rule.whenUnsatisfiable === "DoNotSchedule")),
    tolerations: nonEmpty(spec.tolerations),
    hostPorts: nonEmpty(hostPortsOf(spec)),
    priority: spec.priority || undefined,
    scheduler: spec.schedulerName === "default-scheduler" ? undefined : spec.schedulerName,
    runtimeClass: spec.runtimeClassName,
    gated: nonEmpty(spec.schedulingGates) && true,
    usesDevices: nonEmpty(spec.resourceClaims) && true,
    usesVolumes: spec.volumes?.some((volume) => Object.values(volume).some(Boolean)) || undefined,
  };
}
export type Placement = ReturnType<typeof placementOf>;
export type HostPort = NonNullable<Placement["hostPorts"]>[number];

function hostPortsOf({ containers = [], initContainers = [], hostNetwork }: PodSpec) {
  return [...containers, ...initContainers.filter(isSidecar)]
    .flatMap((container) => container.ports ?? [])
    .flatMap(({ hostPort, containerPort, hostIP, protocol }) => {
      const port = hostPort || (hostNetwork ? containerPort : undefined);
      return port ? [{ port, protocol: protocol || "TCP", ip: hostIP || "0.0.0.0" }] : [];
    });
}

/** The terms are alternatives, so any one is enough. An empty term matches no node. */
export const matchesNodeAffinity = (
  node: { name: string; labels?: Labels },
  { nodeAffinity }: Pick<Placement, "nodeAffinity">,
): boolean =>
  !nodeAffinity ||
  nodeAffinity.some(
    ({ matchExpressions = [], matchFields = [] }) =>
      matchExpressions.length + matchFields.length > 0 &&
      matchExpressions.every((requirement) => meetsRequirement(node.labels, requirement)) &&
      matchFields.every((requirement) => meetsRequirement({ "metadata.name": node.name }, requirement)),
  );
