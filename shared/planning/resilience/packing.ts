import { ZONE_LABEL } from "../../capacity/labels.ts";
import { cached, memoize } from "../../capacity/memoize.ts";
import { groupBy, sortBy } from "../../lib/collections.ts";
import type { Cohort, Host } from "../scheduling/cluster.ts";
import type { Layout } from "../scheduling/layout.ts";
import { nodeRefusal, nodeRulesKey } from "../scheduling/node-rules.ts";
import { replicasIn, takenPort, unitsOf } from "../scheduling/room.ts";
import {
  domainOf,
  recordPlacement,
  type TopologyRules,
  topologyFilter,
  topologyRulesOf,
} from "../scheduling/topology.ts";

export interface Move {
  cohort: Cohort;
  pods: number;
}

export interface Leftover extends Move {
  limitedBy: string;
}

/** The nodes of one zone that a pod may use. A search starts where the last one ended. */
interface Ring {
  hosts: Host[];
  at: number;
  /** Room only shrinks, so requests that once fitted nowhere are not tried again. Holds what was lacking. */
  tooBig: Map<string, string>;
}

/** The nodes that taints and selectors leave to a pod, and what most often rules the others out. */
interface Reach {
  rings: Ring[];
  size: number;
  limitedBy: string;
}

const rulesKeyOf = memoize(nodeRulesKey);

/**
 * Places pods one by one under the scheduler's filters, the hardest first. A packing that it finds is valid;
 * one that it misses may exist. Gives up, with no answer, after `budget` steps.
 */
export function pack(moves: Move[], layout: Layout, budget: number): Leftover[] | undefined {
  const start = layout.neighbours.steps;
  const isSpent = () => layout.steps + 5 * (layout.neighbours.steps - start) > budget;
  const reaches = new Map<string, Reach>();
  const jobs = [];
  for (const move of moves) {
    if (isSpent()) return undefined;
    jobs.push({ ...move, reach: cached(reaches, rulesKeyOf(move.cohort.placement), () => reachOf(move, layout)) });
  }

  const leftovers: Leftover[] = [];
  const weight = weigher(layout.remaining);
  const hardestFirst = sortBy(
    jobs.map((job) => ({ ...job, weight: weight(job.cohort) })),
    ({ reach }) => reach.size,
    ({ cohort: { placement } }) => ((placement.hostPorts ?? placement.podAntiAffinity ?? placement.spread) ? 0 : 1),
    ({ weight }) => -weight,
  );
  for (const { cohort, pods, reach } of hardestFirst) {
    const topology = topologyRulesOf(cohort, layout);
    for (let left = pods; left > 0; left--) {
      if (isSpent()) return undefined;
      const found = findHost(cohort, reach, topology, layout);
      if (typeof found === "string") {
        leftovers.push({ cohort, pods: left, limitedBy: found });
        break;
      }
      layout.place(cohort, found);
      recordPlacement(topology, found);
    }
  }
  return leftovers;
}

function reachOf({ cohort }: Move, layout: Layout): Reach {
  layout.steps += 10 * layout.remaining.length;
  const byRefusal = groupBy(
    layout.remaining,
    (host) => nodeRefusal(host.node, host.taints, cohort.placement)?.limitedBy,
  );
  const hosts = byRefusal.get(undefined) ?? [];
  const zones = [...groupBy(hosts, (host) => domainOf(host, ZONE_LABEL)).values()];
  return {
    rings: zones.map((hosts) => ({ hosts, at: 0, tooBig: new Map() })),
    size: hosts.length,
    limitedBy: sortBy(byRefusal, ([, refused]) => -refused.length)[0]?.[0] ?? "not_ready",
  };
}

/** A pod's share of all the cores plus its share of all the memory. */
export function weigher(hosts: Host[]): (cohort: Cohort) => number {
  const totals = ["cpu", "memory"].map((resource) => ({
    resource,
    total: hosts.reduce((sum, { node }) => sum + (unitsOf(node.allocatable).get(resource) ?? 0), 1),
  }));
  return ({ requests }) =>
    totals.reduce((sum, { resource, total }) => sum + (unitsOf(requests).get(resource) ?? 0) / total, 0);
}

/** A node for one pod, or else what stands in its way. */
function findHost(cohort: Cohort, reach: Reach, topology: TopologyRules, layout: Layout): Host | string {
  const topologyRefusal = topologyFilter(topology);
  for (const { counts, domains } of topology.spreads)
    if (counts.size === domains.size) layout.steps += counts.size / 10;
  let obstacle: string | undefined;
  for (const ring of reach.rings) {
    const found = searchRing(ring, cohort, topologyRefusal, layout);
    if (typeof found !== "string") return found;
    // A rule that closes a zone says more than a full zone does.
    if (obstacle === undefined || !unitsOf(cohort.requests).has(found)) obstacle = found;
  }
  return obstacle ?? reach.limitedBy;
}

const requestsKeyOf = memoize((requests: Cohort["requests"]) => JSON.stringify(requests));

function searchRing(ring: Ring, cohort: Cohort, refusalOf: ReturnType<typeof topologyFilter>, layout: Layout) {
  layout.steps++;
  const known = ring.tooBig.get(requestsKeyOf(cohort.requests));
  if (known) return known;

  const needs = unitsOf(cohort.requests);
  const lacking = new Map<string, number>();
  let rule: string | undefined;
  for (let tried = 0; tried < ring.hosts.length; tried++, ring.at = (ring.at + 1) % ring.hosts.length) {
    const host = ring.hosts[ring.at];
    if (!host) break;
    layout.steps++;
    const room = layout.roomOn(host);
    const { replicas, limitedBy } = replicasIn(room.free, needs);
    if (replicas === 0) {
      lacking.set(limitedBy, (lacking.get(limitedBy) ?? 0) + 1);
      continue;
    }
    const refusal = refusalOf(host);
    if (!refusal && !takenPort(room, cohort.placement.hostPorts)) return host;
    rule = refusal?.limitedBy ?? "host_port";
    if (refusal?.detail === ZONE_LABEL) break;
  }
  if (rule) return rule;
  const resource = sortBy(lacking, ([, nodes]) => -nodes)[0]?.[0] ?? "pods";
  ring.tooBig.set(requestsKeyOf(cohort.requests), resource);
  return resource;
}
