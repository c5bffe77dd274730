import { groupBy, sortBy, sumBy, unique } from "../../lib/collections.ts";
import type { Host, PodProfile } from "./cluster.ts";
import { type NodeRejection, nodeRefusal } from "./node-rules.ts";
import { replicasIn, takenPort, unitsOf } from "./room.ts";
import type { Simulation } from "./simulation.ts";
import {
  type AntiAffinity,
  domainOf,
  type Spread,
  type TopologyRules,
  topologyFilter,
  topologyRulesOf,
} from "./topology.ts";

/** At most how many replicas a node may take, and why. */
export interface NodeLimit extends NodeRejection {
  replicas: number;
}

interface NodeShare extends NodeLimit {
  host: Host;
}

/** The nodes of one topology domain, and how many replicas they may take between them. */
interface DomainLimit extends NodeRejection {
  shares: NodeShare[];
  replicas: number;
}

/** With rules on several topology keys, each pass over them tightens the upper bound. More passes seldom change it. */
const ROUNDS = 3;

/**
 * How many replicas each node would take if the pod were scheduled until it failed.
 * The total is the same in every order if at most one topology key spans several nodes. With more, it is an upper bound.
 */
export function countReplicas(
  profile: PodProfile,
  simulation: Simulation,
  onePerNode = false,
  limitOn?: (host: Host) => NodeLimit,
) {
  const topology = topologyRulesOf(profile, simulation);
  const shares = sharesOf(profile, simulation, topology, onePerNode);
  for (const share of shares) {
    const limit = limitOn?.(share.host);
    if (limit) lower(share, limit.replicas, limit);
  }
  const open = shares.filter(({ replicas }) => replicas > 0);
  const spreads = topology.spreads.filter(({ self }) => self);
  const antiAffinities = topology.antiAffinities.filter(
    (antiAffinity) => antiAffinity.self && spansNodes(antiAffinity, open),
  );
  const keys = unique([...spreads, ...antiAffinities].map(({ key }) => key));
  const limitsOn = (key: string) => domainLimits(key, open, { spreads, antiAffinities });

  for (let round = 0; keys.length > 1 && round < ROUNDS; round++) {
    for (const key of keys) {
      for (const limit of limitsOn(key)) for (const share of limit.shares) lower(share, limit.replicas, limit);
    }
  }
  const [tightest = []] = sortBy(keys.map(limitsOn), total);
  for (const limit of tightest) shareOut(limit);
  return { shares, replicas: total(shares), severalKeys: keys.length > 1 };
}

const total = (parts: readonly { replicas: number }[]) => sumBy(parts, ({ replicas }) => replicas);

function sharesOf(
  { requests, placement }: PodProfile,
  simulation: Simulation,
  topology: TopologyRules,
  onePerNode: boolean,
): NodeShare[] {
  // New replicas can even out a spread that counts them, so today's skew does not rule a node out.
  const topologyRefusal = topologyFilter(topology, ({ self }) => !self);
  const portLimit = ({ port, protocol }: { port: number; protocol: string }) => ({
    limitedBy: "host_port",
    detail: `${port}/${protocol}`,
  });

  return simulation.remaining.map((host) => {
    const room = simulation.roomOn(host);
    const port = takenPort(room, placement.hostPorts);
    const refusal = nodeRefusal(host.node, host.taints, placement) ?? (port ? portLimit(port) : topologyRefusal(host));
    if (refusal) return { host, replicas: 0, ...refusal };

    const share = { host, ...replicasIn(room.free, unitsOf(requests)) };
    const antiAffinity = topology.antiAffinities.find(({ key, self }) => self && domainOf(host, key) !== undefined);
    if (onePerNode) lower(share, 1, { limitedBy: "one_per_node" });
    if (placement.hostPorts?.[0]) lower(share, 1, portLimit(placement.hostPorts[0]));
    if (antiAffinity) lower(share, 1, { limitedBy: "pod_anti_affinity", detail: antiAffinity.key });
    return share;
  });
}

function lower(target: NodeShare | DomainLimit, replicas: number, { limitedBy, detail }: NodeRejection): void {
  if (replicas < target.replicas) Object.assign(target, { replicas, limitedBy, detail });
}

/** False for a key such as the hostname, where anti-affinity only limits each node to one replica. */
function spansNodes({ key }: AntiAffinity, open: NodeShare[]): boolean {
  const domains = open.flatMap(({ host }) => domainOf(host, key) ?? []);
  return unique(domains).length < domains.length;
}

function domainLimits(key: string, open: NodeShare[], { spreads, antiAffinities }: TopologyRules): DomainLimit[] {
  const byDomain = new Map<string | undefined, DomainLimit>();
  const isExclusive = antiAffinities.some((antiAffinity) => antiAffinity.key === key);
  for (const [domain, shares] of groupBy(open, ({ host }) => domainOf(host, key))) {
    const limit = { shares, replicas: total(shares), limitedBy: "pods" };
    if (isExclusive && domain !== undefined) lower(limit, 1, { limitedBy: "pod_anti_affinity", detail: key });
    byDomain.set(domain, limit);
  }
  for (const spread of spreads) if (spread.key === key) applySpread(spread, byDomain);
  return [...byDomain.values()];
}

/** Scheduling stops when the emptiest domain is full, and the others are `maxSkew` ahead of it. */
function applySpread(spread: Spread, byDomain: Map<string | undefined, DomainLimit>): void {
  const held = (domain: string) => spread.counts.get(domain) ?? 0;
  const whenFull = [...spread.domains].map((domain) => held(domain) + (byDomain.get(domain)?.replicas ?? 0));
  const ceiling = (spread.tooFewDomains ? 0 : Math.min(...whenFull)) + spread.maxSkew;
  for (const [domain = "", limit] of byDomain) {
    lower(limit, Math.max(0, ceiling - held(domain)), { limitedBy: "topology_spread", detail: spread.key });
  }
}

/** The scheduler's scoring decides which nodes of a domain get its replicas. This deals them out evenly. */
function shareOut(limit: DomainLimit): void {
  let left = limit.replicas;
  for (const [index, share] of sortBy(limit.shares, ({ replicas }) => replicas).entries()) {
    lower(share, Math.floor(left / (limit.shares.length - index)), limit);
    left -= share.replicas;
  }
}
