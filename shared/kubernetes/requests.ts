import { type Amounts, addAmounts, formatAmounts, largestAmounts, parseAmounts } from "./amounts.ts";
import { findCondition } from "./conditions.ts";
import type { WireResourceList } from "./object.ts";
import { type Container, type ContainerStatus, isSidecar, type PodSpec, type PodStatus } from "./pod-spec.ts";
import type { ResourceList } from "./quantity.ts";

const ONE_POD = parseAmounts({ pods: 1 });

const isPodLevel = (resource: string) =>
  resource === "cpu" || resource === "memory" || resource.startsWith("hugepages-");

/** What the scheduler reserves for a pod, its own slot (`pods: 1`) included. */
export function podRequests(spec: PodSpec, status: PodStatus = {}): ResourceList {
  const infeasible = findCondition(status.conditions, "PodResizePending")?.reason === "Infeasible";
  const claims = (status.nodeAllocatableResourceClaimStatuses ?? []).map((claim) => parseAmounts(claim.resources));
  const requests = new Map(addAmounts(containerRequests(spec, status, infeasible), ...claims));

  if (spec.resources?.requests) {
    for (const [resource, quantity] of held(spec.resources.requests, status, infeasible)) {
      if (isPodLevel(resource)) requests.set(resource, quantity);
    }
  }
  return formatAmounts(addAmounts(requests, parseAmounts(spec.overhead), ONE_POD));
}

/** A pod's limits, added up as a ResourceQuota counts them. Undefined if it has none. */
export function podLimits({ containers = [], initContainers = [], resources }: PodSpec): ResourceList | undefined {
  if (![...containers, ...initContainers].some((one) => one.resources?.limits) && !resources?.limits) return undefined;
  const asRequests = ({ restartPolicy, resources }: Container) => ({
    restartPolicy,
    resources: { requests: resources?.limits },
  });
  const spec = { containers: containers.map(asRequests), initContainers: initContainers.map(asRequests) };
  return formatAmounts(new Map([...containerRequests(spec, {}, false), ...parseAmounts(resources?.limits)]));
}

function containerRequests(spec: PodSpec, status: PodStatus, infeasible: boolean): Amounts {
  const running = (container: Container, statuses: ContainerStatus[] | undefined) =>
    held(
      container.resources?.requests,
      statuses?.find(({ name }) => name === container.name),
      infeasible,
    );

  let sidecars: Amounts = new Map();
  let startup: Amounts = new Map();
  for (const container of spec.initContainers ?? []) {
    if (isSidecar(container)) sidecars = addAmounts(sidecars, running(container, status.initContainerStatuses));
    else startup = largestAmounts(startup, addAmounts(parseAmounts(container.resources?.requests), sidecars));
  }
  const containers = (spec.containers ?? []).map((container) => running(container, status.containerStatuses));
  return largestAmounts(addAmounts(...containers, sidecars), startup);
}

/** During a resize the node holds the larger of old and new, unless the new size can never be granted. */
function held(
  wanted: WireResourceList | undefined,
  status: Pick<ContainerStatus, "resources" | "allocatedResources"> | undefined,
  infeasible: boolean,
): Amounts {
  if (!status?.resources) return parseAmounts(wanted);
  const granted = largestAmounts(parseAmounts(status.resources.requests), parseAmounts(status.allocatedResources));
  return infeasible ? granted : largestAmounts(parseAmounts(wanted), granted);
}
