import { type Ceiling, ceilingsOf, mayGrow } from "../../capacity/groups/ceilings.ts";
import { observed } from "../../capacity/observed.ts";
import { type Amounts, parseAmounts, sumResources } from "../../kubernetes/amounts.ts";
import { toNumber } from "../../kubernetes/quantity.ts";
import { isDefined, sumBy } from "../../lib/collections.ts";
import type { Inventory } from "../../resources/inventory.ts";
import { isCapacity, isReady, isVirtual, type Node, node } from "../../resources/node.ts";
import { nodeMetrics } from "../../resources/node-metrics.ts";
import { isScheduled, pod } from "../../resources/pod.ts";
import { type Level, type Levels, TrackedResource } from "../model.ts";

/** A node has no sample in its first minutes. With more missing, the sum would understate usage. */
const SAMPLED_SHARE = 0.9;

/** The cluster's totals now. Nothing without nodes, and no requests or usage unless those were observed. */
export function sampleLevels(inventory: Inventory): Levels | undefined {
  const nodes = observed(inventory, node)?.filter(isCapacity);
  if (!nodes) return undefined;
  const names = new Set(nodes.map(({ name }) => name));
  const pods = observed(inventory, pod)?.filter((one) => isScheduled(one) && names.has(one.nodeName ?? ""));
  const requests = pods && sumResources(pods.map((one) => one.requests));
  const samples = observed(inventory, nodeMetrics)?.filter(({ name }) => names.has(name)) ?? [];
  const sampled = samples.length > 0 && samples.length >= SAMPLED_SHARE * nodes.filter(isReady).length;
  const usage = sampled ? sumResources(samples.map((sample) => sample.usage)) : undefined;
  const allocatable = allocatableOf(nodes);

  const growing = ceilingsOf(inventory).filter(mayGrow);
  const levels: Levels = { autoscaled: growing.length > 0 };
  for (const resource of TrackedResource.options) {
    const total = amountOf(resource, allocatable) ?? 0;
    if (resource === "gpu" && total === 0) continue;
    levels[resource] = {
      allocatable: total,
      requests: requests && (amountOf(resource, requests) ?? 0),
      usage: usage && amountOf(resource, usage),
      ...ceilingOf(resource, total, growing),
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

/** Where only some groups have a known limit, theirs are a lower bound. One with no limits at all leaves none. */
function ceilingOf(resource: TrackedResource, allocatable: number, growing: Ceiling[]): Partial<Level> {
  const spares = growing.map((group) => spareIn(group, resource));
  const known = spares.filter(isDefined);
  if (known.length === 0) return {};
  const amount = allocatable + sumBy(known, Number);
  if (known.length === spares.length) return { ceiling: amount };
  return growing.some(({ growth }) => growth === "unlimited") ? {} : { ceilingAtLeast: amount };
}

function spareIn({ nodes: members, pool, spareNodes, headroom }: Ceiling, resource: TrackedResource) {
  const nodes = members.filter((member) => !isVirtual(member));
  const held = amountOf(resource, allocatableOf(nodes)) ?? 0;
  const declared = amountOf(resource, parseAmounts(pool?.limits));
  const lacksGpus = resource === "gpu" && !held && !declared && (pool !== undefined || nodes.length > 0);
  if (spareNodes === 0 || lacksGpus) return 0;

  const byNodes = spareNodes !== undefined && nodes.length > 0 ? (spareNodes * held) / nodes.length : undefined;
  const bounds = [amountOf(resource, headroom), byNodes].filter(isDefined);
  return bounds.length > 0 ? Math.min(...bounds) : undefined;
}
