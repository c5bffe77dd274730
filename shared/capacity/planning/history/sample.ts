import { isDefined, sumBy } from "../../../collections.ts";
import { type Amounts, parseAmounts, sumResources } from "../../../kubernetes/amounts.ts";
import { toNumber } from "../../../kubernetes/quantity.ts";
import type { Inventory } from "../../../resources/inventory.ts";
import { isReady, type Node, node } from "../../../resources/node.ts";
import { nodeMetrics } from "../../../resources/node-metrics.ts";
import { isScheduled, pod } from "../../../resources/pod.ts";
import { type Ceiling, type Ceilings, ceilingsOf } from "../../groups/ceilings.ts";
import { observed } from "../../observed.ts";
import { isAutoscaled } from "../autoscaling.ts";
import { type Levels, TrackedResource } from "../model.ts";

/** A node has no sample in its first minutes. With more missing, the sum would understate usage. */
const SAMPLED_SHARE = 0.9;

/** The cluster's totals now. Nothing without nodes, and no requests or usage unless those were observed. */
export function sampleLevels(inventory: Inventory): Levels | undefined {
  const nodes = observed(inventory, node);
  if (!nodes) return undefined;
  const names = new Set(nodes.map(({ name }) => name));
  const pods = observed(inventory, pod)?.filter((one) => isScheduled(one) && names.has(one.nodeName ?? ""));
  const requests = pods && sumResources(pods.map((one) => one.requests));
  const samples = observed(inventory, nodeMetrics)?.filter(({ name }) => names.has(name)) ?? [];
  const sampled = samples.length > 0 && samples.length >= SAMPLED_SHARE * nodes.filter(isReady).length;
  const usage = sampled ? sumResources(samples.map((sample) => sample.usage)) : undefined;
  const allocatable = allocatableOf(nodes);

  const ceilings = ceilingsOf(inventory);
  const levels: Levels = { autoscaled: isAutoscaled(ceilings) };
  for (const resource of TrackedResource.options) {
    const total = amountOf(resource, allocatable) ?? 0;
    if (resource === "gpu" && total === 0) continue;
    const spare = levels.autoscaled ? spareOf(resource, ceilings) : undefined;
    levels[resource] = {
      allocatable: total,
      requests: requests && (amountOf(resource, requests) ?? 0),
      usage: usage && amountOf(resource, usage),
      ceiling: spare === undefined ? undefined : total + spare,
    };
  }
  return levels;
}

const allocatableOf = (nodes: readonly Node[]) => sumResources(nodes.map(({ allocatable }) => allocatable));

/** `gpu` is every vendor's. */
function amountOf(resource: TrackedResource, amounts: Amounts = new Map()): number | undefined {
  const matching = [...amounts].filter(([name]) => (resource === "gpu" ? name.endsWith("/gpu") : name === resource));
  return matching.length > 0 ? sumBy(matching, ([, quantity]) => toNumber(quantity)) : undefined;
}

/** Known only if it is for every group. */
function spareOf(resource: TrackedResource, { groups, unsized }: Ceilings): number | undefined {
  const spares = groups.map((group) => spareIn(group, resource));
  const known = spares.every(isDefined) && unsized.every(({ maxSize }) => maxSize === 0);
  return known ? sumBy(spares, Number) : undefined;
}

function spareIn({ growth, nodes, pool, spareNodes, headroom }: Ceiling, resource: TrackedResource) {
  const held = amountOf(resource, allocatableOf(nodes)) ?? 0;
  const declared = amountOf(resource, parseAmounts(pool?.limits));
  if (growth === "fixed" || spareNodes === 0 || (resource === "gpu" && !held && !declared)) return 0;

  const byNodes = spareNodes !== undefined && nodes.length > 0 ? (spareNodes * held) / nodes.length : undefined;
  const bounds = [amountOf(resource, headroom), byNodes].filter(isDefined);
  return bounds.length > 0 ? Math.min(...bounds) : undefined;
}
