import { devicesOn } from "../../capacity/devices.ts";
import { type Ceiling, ceilingsOf, mayGrow } from "../../capacity/groups/ceilings.ts";
import { type Amounts, parseAmounts, sumResources } from "../../kubernetes/amounts.ts";
import { toNumber } from "../../kubernetes/quantity.ts";
import { isDefined, sumBy } from "../../lib/collections.ts";
import type { Inventory } from "../../resources/inventory.ts";
import { isCapacity, isReady, isVirtual, type Node, node } from "../../resources/node.ts";
import { nodeLoadsOf } from "../../resources/node-loads.ts";
import { nodeMetrics } from "../../resources/node-metrics.ts";
import { isObserved, observed } from "../../resources/observed.ts";
import { pod } from "../../resources/pod.ts";
import type { Level, Levels } from "../model.ts";
import { COMMON_RESOURCES, levelsFor } from "./levels.ts";

/** A node has no sample in its first minutes. With more missing, the sum would understate usage. */
const SAMPLED_SHARE = 0.9;
/** Some device plugins name a resource after each device, which would make every row of history large. */
const MOST_ACCELERATORS = 32;

/** The cluster's totals now. Nothing without nodes, and no requests or usage unless those were observed. */
export function sampleLevels(inventory: Inventory): Levels | undefined {
  const nodes = observed(inventory, node)?.filter(isCapacity);
  if (!nodes) return undefined;
  const names = new Set(nodes.map(({ name }) => name));
  const loads = isObserved(inventory, pod) ? nodeLoadsOf(inventory).filter((one) => names.has(one.node)) : undefined;
  const requests = loads && sumResources(loads.map((one) => one.requests));
  const samples = observed(inventory, nodeMetrics)?.filter(({ name }) => names.has(name)) ?? [];
  const sampled = samples.length > 0 && samples.length >= SAMPLED_SHARE * nodes.filter(isReady).length;
  const usage = sampled ? sumResources(samples.map((sample) => sample.usage)) : undefined;
  const allocatable = sumAllocatable(nodes);

  const growing = ceilingsOf(inventory).filter(mayGrow);
  const devices = devicesOn(inventory, nodes, true);
  const accelerators = [...allocatable.keys(), ...devices.counts.keys()].filter((name) => name.includes("/"));
  const resources = [...COMMON_RESOURCES, ...accelerators.sort().slice(0, MOST_ACCELERATORS)];

  return levelsFor(resources, growing.length > 0, (resource) => {
    const counted = devices.counts.get(resource);
    const total = counted?.total ?? totalOf(resource, allocatable) ?? 0;
    if (total === 0 && isAccelerator(resource)) return undefined;
    const held = (members: readonly Node[]) =>
      counted ? devicesOn(inventory, members).counts.get(resource)?.total : totalOf(resource, sumAllocatable(members));
    const requested = requests && (totalOf(resource, requests) ?? 0);
    return {
      allocatable: total,
      requests: counted ? (devices.hasClaims ? counted.allocated : undefined) : requested,
      usage: usage && totalOf(resource, usage),
      ...ceilingOf(total, growing, (group) => spareIn(group, resource, held)),
    };
  });
}

const isAccelerator = (resource: string) => resource === "gpu" || resource.includes("/");

const sumAllocatable = (nodes: readonly Node[]) => sumResources(nodes.map(({ allocatable }) => allocatable));

/** `gpu` adds up the GPUs of every vendor. */
function totalOf(resource: string, amounts: Amounts = new Map()): number | undefined {
  const matching = [...amounts].filter(([name]) => (resource === "gpu" ? name.endsWith("/gpu") : name === resource));
  return matching.length > 0 ? sumBy(matching, ([, quantity]) => toNumber(quantity)) : undefined;
}

/** If only some groups have a known limit, the ceiling is a lower bound. If a group is unlimited, there is none. */
function ceilingOf(
  allocatable: number,
  growing: Ceiling[],
  spareOf: (group: Ceiling) => number | undefined,
): Partial<Level> {
  const spares = growing.map(spareOf);
  const known = spares.filter(isDefined);
  if (known.length === 0) return {};
  const amount = allocatable + sumBy(known, Number);
  if (known.length === spares.length) return { ceiling: amount };
  return growing.some(({ growth }) => growth === "unlimited") ? {} : { ceilingAtLeast: amount };
}

function spareIn(
  { nodes: members, pool, spareNodes, headroom }: Ceiling,
  resource: string,
  heldBy: (nodes: readonly Node[]) => number | undefined,
) {
  const nodes = members.filter((member) => !isVirtual(member));
  const held = heldBy(nodes) ?? 0;
  const declared = totalOf(resource, parseAmounts(pool?.limits));
  const hasNone = isAccelerator(resource) && !held && !declared && (pool !== undefined || nodes.length > 0);
  if (spareNodes === 0 || hasNone) return 0;

  const byNodes = spareNodes !== undefined && nodes.length > 0 ? (spareNodes * held) / nodes.length : undefined;
  const bounds = [totalOf(resource, headroom), byNodes].filter(isDefined);
  return bounds.length > 0 ? Math.min(...bounds) : undefined;
}
