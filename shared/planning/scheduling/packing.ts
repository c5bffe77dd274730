import { ZONE_LABEL } from "../../capacity/labels.ts";
import { groupBy, sortBy, sumBy } from "../../lib/collections.ts";
import { cached, memoize } from "../../lib/memoize.ts";
import type { Host, PodGroup } from "./cluster.ts";
import { nodeRefusal, nodeRulesKey } from "./node-rules.ts";
import { replicasIn, takenPort, unitsOf } from "./room.ts";
import type { Simulation } from "./simulation.ts";
import { domainOf, recordPlacement, type TopologyRules, topologyFilter, topologyRulesOf } from "./topology.ts";

export interface PodsToPlace {
  group: PodGroup;
  pods: number;
}

export interface UnplacedPods extends PodsToPlace {
  limitedBy: string;
}

/** The nodes of one zone that a pod may use. Each search goes round them, starting where the last one ended. */
interface ZoneNodes {
  hosts: Host[];
  at: number;
  /**
   * Requests that fitted on none of these nodes, with the resource that was lacking. Room only shrinks, so they are
   * not tried again.
   */
  tooBig: Map<string, string>;
}

/**
 * The nodes that a pod's tolerations and selectors allow, and the commonest reason for which the others are ruled out.
 */
interface AllowedNodes {
  zones: ZoneNodes[];
  size: number;
  limitedBy: string;
}

/** How many nodes a loose packing compares in all. Like the scheduler, it compares only a sample in a large cluster. */
const LOOSE_COMPARISONS = 200_000;

export const rulesKeyOf = memoize(nodeRulesKey);

/**
 * Places pods one by one under the scheduler's filters. A packing that it finds is valid; one that it misses may exist.
 * Gives up, with no answer, after `budget` steps.
 *
 * A `tight` packing takes the hardest pods first, and fills one node after another. A `loose` one is a bad order that
 * the scheduler could take: the easiest pods come first, and each goes to the emptiest node.
 */
export function pack(
  moves: PodsToPlace[],
  simulation: Simulation,
  budget: number,
  { manner = "tight", hosts = simulation.remaining }: { manner?: "tight" | "loose"; hosts?: Host[] } = {},
): UnplacedPods[] | undefined {
  const start = simulation.podIndex.steps;
  const isSpent = () => simulation.steps + 5 * (simulation.podIndex.steps - start) > budget;
  const allowedByRules = new Map<string, AllowedNodes>();
  const jobs = [];
  for (const move of moves) {
    if (isSpent()) return undefined;
    jobs.push({
      ...move,
      allowed: cached(allowedByRules, rulesKeyOf(move.group.placement), () => allowedNodesOf(move, hosts, simulation)),
    });
  }

  const leftovers: UnplacedPods[] = [];
  const weight = sizeRanker(simulation.remaining);
  const hardestFirst = sortBy(
    jobs.map((job) => ({ ...job, weight: weight(job.group) })),
    ({ allowed }) => allowed.size,
    ({ group: { placement } }) => ((placement.hostPorts ?? placement.podAntiAffinity ?? placement.spread) ? 0 : 1),
    ({ weight }) => -weight,
  );
  const candidates = Math.ceil(LOOSE_COMPARISONS / sumBy(moves, ({ pods }) => pods));
  for (const { group, pods, allowed } of manner === "tight" ? hardestFirst : hardestFirst.reverse()) {
    const topology = topologyRulesOf(group, simulation);
    for (let left = pods; left > 0; left--) {
      if (isSpent()) return undefined;
      const found = findHost(group, allowed, topology, simulation, manner === "loose" ? candidates : undefined);
      if (typeof found === "string") {
        leftovers.push({ group, pods: left, limitedBy: found });
        break;
      }
      simulation.place(group, found);
      recordPlacement(topology, found);
    }
  }
  return leftovers;
}

function allowedNodesOf({ group }: PodsToPlace, candidates: Host[], simulation: Simulation): AllowedNodes {
  simulation.steps += 10 * candidates.length;
  const byRefusal = groupBy(candidates, (host) => nodeRefusal(host.node, host.taints, group.placement)?.limitedBy);
  const hosts = byRefusal.get(undefined) ?? [];
  const zones = [...groupBy(hosts, (host) => domainOf(host, ZONE_LABEL)).values()];
  return {
    zones: zones.map((hosts) => ({ hosts, at: 0, tooBig: new Map() })),
    size: hosts.length,
    limitedBy: sortBy(byRefusal, ([, refused]) => -refused.length)[0]?.[0] ?? "not_ready",
  };
}

/** A pod's share of all the cores plus its share of all the memory. */
export function sizeRanker(hosts: Host[]): (group: PodGroup) => number {
  const totals = ["cpu", "memory"].map((resource) => ({
    resource,
    total: hosts.reduce((sum, { node }) => sum + (unitsOf(node.allocatable).get(resource) ?? 0), 1),
  }));
  return ({ requests }) =>
    totals.reduce((sum, { resource, total }) => sum + (unitsOf(requests).get(resource) ?? 0) / total, 0);
}

/** A node for one pod, or else what stands in its way. It is the first that is found, or the emptiest of `candidates`. */
function findHost(
  group: PodGroup,
  allowed: AllowedNodes,
  topology: TopologyRules,
  simulation: Simulation,
  candidates?: number,
): Host | string {
  const topologyRefusal = topologyFilter(topology);
  for (const { counts, domains } of topology.spreads)
    if (counts.size === domains.size) simulation.steps += counts.size / 10;
  let obstacle: string | undefined;
  let best: Host | undefined;
  for (const zone of allowed.zones) {
    const search = () => searchZone(zone, group, topologyRefusal, simulation);
    const found = search();
    if (typeof found !== "string") {
      if (candidates === undefined) return found;
      let next: Host | string = found;
      for (let seen = 1; typeof next !== "string"; seen += 1) {
        if (!best || freeShare(next, simulation) > freeShare(best, simulation)) best = next;
        zone.at = (zone.at + 1) % zone.hosts.length;
        if (seen * allowed.zones.length >= candidates) break;
        next = search();
        if (next === found) break;
      }
      continue;
    }
    // When zones refuse the pod for different reasons, a scheduling rule is more useful to report than a lack of room.
    if (obstacle === undefined || !unitsOf(group.requests).has(found)) obstacle = found;
  }
  return best ?? obstacle ?? allowed.limitedBy;
}

/** The scheduler's default score: the free share of a node's cores plus that of its memory. */
function freeShare(host: Host, simulation: Simulation): number {
  const { free } = simulation.roomOn(host);
  const all = unitsOf(host.node.allocatable);
  return (free.get("cpu") ?? 0) / (all.get("cpu") ?? 1) + (free.get("memory") ?? 0) / (all.get("memory") ?? 1);
}

const requestsKeyOf = memoize((requests: PodGroup["requests"]) => JSON.stringify(requests));

function searchZone(
  zone: ZoneNodes,
  group: PodGroup,
  refusalOf: ReturnType<typeof topologyFilter>,
  simulation: Simulation,
) {
  simulation.steps++;
  const known = zone.tooBig.get(requestsKeyOf(group.requests));
  if (known) return known;

  const needs = unitsOf(group.requests);
  const lacking = new Map<string, number>();
  let rule: string | undefined;
  for (let tried = 0; tried < zone.hosts.length; tried++, zone.at = (zone.at + 1) % zone.hosts.length) {
    const host = zone.hosts[zone.at];
    if (!host) break;
    simulation.steps++;
    const room = simulation.roomOn(host);
    const { replicas, limitedBy } = replicasIn(room.free, needs);
    if (replicas === 0) {
      lacking.set(limitedBy, (lacking.get(limitedBy) ?? 0) + 1);
      continue;
    }
    const refusal = refusalOf(host);
    if (!refusal && !takenPort(room, group.placement.hostPorts)) return host;
    rule = refusal?.limitedBy ?? "host_port";
    if (refusal?.detail === ZONE_LABEL) break;
  }
  if (rule) return rule;
  const resource = sortBy(lacking, ([, nodes]) => -nodes)[0]?.[0] ?? "pods";
  zone.tooBig.set(requestsKeyOf(group.requests), resource);
  return resource;
}
