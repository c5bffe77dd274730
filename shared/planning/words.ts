import { formatQuantityOf } from "../kubernetes/amount-words.ts";
import type { ResourceList } from "../kubernetes/quantity.ts";
import type { FitReport, LossVerdict, NoForecast, Unmodelled } from "./model.ts";

export const UNMODELLED_WORDS: Record<Unmodelled, string> = {
  volumes: "Volumes may bind a pod to a zone or node, or run into an attachment limit.",
  dynamic_resources: "Some devices claimed through dynamic resource allocation could not be counted exactly.",
  pod_affinity: "Required pod affinity is not applied.",
  several_topology_keys: "Rules on several topology keys apply at once, so the scheduler's order matters.",
  namespace_selector: "An anti-affinity term selects namespaces by label, and namespaces could not be read.",
  revision: "A rule counts pods of the same revision, and the manifest may or may not be the one that is running.",
  quotas: "A ResourceQuota may also limit objects, storage or a class of pods, or quotas could not be read.",
  limit_ranges: "The namespace has a LimitRange, or those could not be read.",
  pending_pods: "Pods that are already waiting may take the room first.",
  unread_pods: "Some pods could not be read, so the room that they hold looks free.",
  runtime_class: "A RuntimeClass may add overhead, a node selector and tolerations.",
  scheduler: "The default scheduler does not choose this pod's node.",
  scheduling_gates: "The pod waits until its scheduling gates are removed.",
  unknown_fields: "The manifest has fields that are not in Fleetlamp's copy of the Kubernetes schema.",
  autoscalers: "HorizontalPodAutoscalers could not be read, so their maximums are not applied.",
  pod_template: "A workload has no pod to copy, so only its containers' requests are known.",
};

/** The one verdict that the page and the terminal give for a fit. */
export function fitVerdictOf({ refusals, stale, replicas, fits, certainty }: FitReport) {
  if (refusals.length > 0) return { code: "invalid", words: "Invalid" } as const;
  if (stale) return { code: "stale", words: "Out of date" } as const;
  if (!fits)
    return replicas === 0
      ? ({ code: "no_room", words: "No room" } as const)
      : ({ code: "too_few", words: "Too few" } as const);
  return certainty === "exact"
    ? ({ code: "fits", words: "Fits" } as const)
    : ({ code: "may_fit", words: "May fit" } as const);
}

export const VERDICT_WORDS: Record<LossVerdict, string> = {
  survives: "Survives",
  likely: "Likely survives",
  unknown: "Not known",
  at_risk: "At risk",
  fails: "Does not fit",
};

export const NO_FORECAST_WORDS: Record<NoForecast, string> = {
  too_short: "A forecast needs 14 days of observed requests.",
  no_recent_data: "Requests have not been observed in the last three days.",
  no_trend: "Requests are not growing steadily.",
  no_ceiling: "Requests are growing, but the autoscaler has no known limit.",
  distant: "At this rate there is room for more than two years.",
};

/** "10 cores, 14.4 GiB of memory, 3 pod slots". */
export const shortfallInWords = (shortfall: ResourceList): string =>
  Object.entries(shortfall)
    .map(([resource, quantity]) => {
      const amount = formatQuantityOf(resource, quantity);
      if (resource === "pods") return `${amount} pod ${amount === "1" ? "slot" : "slots"}`;
      return resource === "cpu" ? amount : `${amount} of ${resource}`;
    })
    .join(", ");
