import type { Certainty } from "../../../shared/capacity/model/common.ts";
import { formatQuantityOf } from "../../../shared/kubernetes/amount-words.ts";
import type { ResourceList } from "../../../shared/kubernetes/quantity.ts";
import { sortBy, unique } from "../../../shared/lib/collections.ts";

export * from "../../../shared/kubernetes/amount-words.ts";

const NAMES = new Map([
  ["cpu", "CPU"],
  ["memory", "Memory"],
  ["pods", "Pods"],
  ["gpu", "GPUs"],
]);
const BOUNDS: Record<Certainty, string> = {
  exact: "",
  lower_bound: "at least ",
  upper_bound: "at most ",
  unknown: "about ",
};

export const resourceName = (resource: string): string => NAMES.get(resource) ?? resource;

/** The familiar resources first, each once. */
export function inDisplayOrder(resources: string[]): string[] {
  const rank = (resource: string) => [...NAMES.keys(), resource].indexOf(resource);
  return sortBy(unique(resources), rank, String);
}

/** As in "2 cores, 4 GiB, 1 nvidia.com/gpu". The `pods` resource is left out. */
export const formatResources = (resources: ResourceList): string =>
  inDisplayOrder(Object.keys(resources))
    .filter((resource) => resource !== "pods")
    .map((resource) => {
      const amount = formatQuantityOf(resource, resources[resource] ?? "");
      return resource === "cpu" || resource === "memory" ? amount : `${amount} ${resource}`;
    })
    .join(", ");

export const withBoundSign = (certainty: Certainty, text: string | number): string => `${BOUNDS[certainty]}${text}`;

/** Rounds so that only exactly nothing reads 0%, and only exactly everything reads 100%. */
export function formatPercent(percent: number): string {
  if (percent > 0 && percent < 1) return "<1%";
  return `${percent < 100 ? Math.min(99, Math.round(percent)) : Math.round(percent)}%`;
}
