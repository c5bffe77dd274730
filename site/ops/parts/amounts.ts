import type { Certainty } from "../../../shared/capacity/model/common.ts";
import { parseQuantity, type ResourceList, toNumber } from "../../../shared/kubernetes/quantity.ts";
import { sortBy, unique } from "../../../shared/lib/collections.ts";

const NAMES = new Map([
  ["cpu", "CPU"],
  ["memory", "Memory"],
  ["pods", "Pods"],
  ["gpu", "GPUs"],
]);
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
const BOUNDS: Record<Certainty, string> = {
  exact: "",
  lower_bound: "at least ",
  upper_bound: "at most ",
  unknown: "about ",
};

const threeFigures = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const rounded = (value: number) =>
  Math.abs(value) >= 100 ? Math.round(value).toLocaleString("en") : threeFigures.format(value);

export const resourceName = (resource: string): string => NAMES.get(resource) ?? resource;

/** The familiar resources first, each once. */
export function inOrder(resources: string[]): string[] {
  const rank = (resource: string) => [...NAMES.keys(), resource].indexOf(resource);
  return sortBy(unique(resources), rank, String);
}

/** Quotas put a prefix before the resource, as in `requests.memory`. */
export const isBytes = (resource: string): boolean => /(^|[.-])(memory|storage|hugepages-\w+)$/.test(resource);

export const byteScale = (bytes: number): number => Math.max(0, Math.floor(Math.log2(Math.abs(bytes)) / 10));

/** Cores, bytes or a count, to three figures: "24.1 cores", "161 GiB". */
export function formatAmount(resource: string, amount: number): string {
  if (isBytes(resource)) return `${rounded(amount / 1024 ** byteScale(amount))} ${BYTE_UNITS[byteScale(amount)]}`;
  return /(^|\.)cpu$/.test(resource) ? `${rounded(amount)} ${amount === 1 ? "core" : "cores"}` : rounded(amount);
}

export function amountOf(quantity: string | undefined): number | undefined {
  const parsed = quantity === undefined ? undefined : parseQuantity(quantity);
  return parsed && toNumber(parsed);
}

export function formatQuantityOf(resource: string, quantity: string): string {
  const amount = amountOf(quantity);
  return amount === undefined ? quantity : formatAmount(resource, amount);
}

/** "2 cores, 4 GiB, 1 nvidia.com/gpu". The pod's own slot goes without saying. */
export const formatResources = (resources: ResourceList): string =>
  inOrder(Object.keys(resources))
    .filter((resource) => resource !== "pods")
    .map((resource) => {
      const amount = formatQuantityOf(resource, resources[resource] ?? "");
      return resource === "cpu" || resource === "memory" ? amount : `${amount} ${resource}`;
    })
    .join(", ");

export const withBoundSign = (certainty: Certainty, text: string | number): string => `${BOUNDS[certainty]}${text}`;

/** Only nothing reads 0%, and only all of it 100%. */
export function formatPercent(percent: number): string {
  if (percent > 0 && percent < 1) return "<1%";
  return `${percent < 100 ? Math.min(99, Math.round(percent)) : Math.round(percent)}%`;
}
