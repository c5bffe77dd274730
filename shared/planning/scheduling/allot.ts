import { groupBy, sortBy, sumBy, unique } from "../../lib/collections.ts";
import type { Host, Shape } from "./cluster.ts";
import type { Layout } from "./layout.ts";
import { type NodeRejection, nodeRefusal } from "./node-rules.ts";
import { replicasIn, takenPort, unitsOf } from "./room.ts";
import { domainOf, type Fence, type Spread, type TopologyRules, topologyFilter, topologyRulesOf } from "./topology.ts";

interface Slot extends NodeRejection {
  host: Host;
  replicas: number;
}

/** The nodes of one topology domain, and how many replicas they may take between them. */
interface Quota extends NodeRejection {
  slots: Slot[];
  replicas: number;
}

/** Each round narrows the bound that several keys set together. Later ones seldom change it. */
const ROUNDS = 3;

/**
 * How many replicas each node would take if the pod were scheduled until it failed.
 * The total is the same in every order while at most one topology key ties nodes together; with more it is a bound.
 */
export function allot(shape: Shape, layout: Layout, onePerNode = false) {
  const topology = topologyRulesOf(shape, layout);
  const slots = slotsOf(shape, layout, topology, onePerNode);
  const open = slots.filter(({ replicas }) => replicas > 0);
  const spreads = topology.spreads.filter(({ self }) => self);
  const fences = topology.fences.filter((fence) => fence.self && tiesNodes(fence, open));
  const keys = unique([...spreads, ...fences].map(({ key }) => key));
  const quotasOn = (key: string) => quotas(key, open, { spreads, fences });

  for (let round = 0; keys.length > 1 && round < ROUNDS; round++) {
    for (const key of keys) {
      for (const quota of quotasOn(key)) for (const slot of quota.slots) lower(slot, quota.replicas, quota);
    }
  }
  const [tightest = []] = sortBy(keys.map(quotasOn), total);
  for (const quota of tightest) shareOut(quota);
  return { slots, replicas: total(slots), severalKeys: keys.length > 1 };
}

const total = (parts: readonly { replicas: number }[]) => sumBy(parts, ({ replicas }) => replicas);

function slotsOf({ requests, placement }: Shape, layout: Layout, topology: TopologyRules, onePerNode: boolean): Slot[] {
  // A spread that counts the new replicas loosens as they arrive, so today's skew does not close a node.
  const topologyRefusal = topologyFilter(topology, ({ self }) => !self);
  const portLimit = ({ port, protocol }: { port: number; protocol: string }) => ({
    limitedBy: "host_port",
    detail: `${port}/${protocol}`,
  });

  return layout.remaining.map((host) => {
    const room = layout.roomOn(host);
    const port = takenPort(room, placement.hostPorts);
    const refusal = nodeRefusal(host.node, host.taints, placement) ?? (port ? portLimit(port) : topologyRefusal(host));
    if (refusal) return { host, replicas: 0, ...refusal };

    const slot = { host, ...replicasIn(room.free, unitsOf(requests)) };
    const fence = topology.fences.find(({ key, self }) => self && domainOf(host, key) !== undefined);
    if (onePerNode) lower(slot, 1, { limitedBy: "one_per_node" });
    if (placement.hostPorts?.[0]) lower(slot, 1, portLimit(placement.hostPorts[0]));
    if (fence) lower(slot, 1, { limitedBy: "pod_anti_affinity", detail: fence.key });
    return slot;
  });
}

function lower(target: Slot | Quota, replicas: number, { limitedBy, detail }: NodeRejection): void {
  if (replicas < target.replicas) Object.assign(target, { replicas, limitedBy, detail });
}

/** Anti-affinity by hostname is only a limit of one a node. */
function tiesNodes({ key }: Fence, open: Slot[]): boolean {
  const domains = open.flatMap(({ host }) => domainOf(host, key) ?? []);
  return unique(domains).length < domains.length;
}

function quotas(key: string, open: Slot[], { spreads, fences }: TopologyRules): Quota[] {
  const byDomain = new Map<string | undefined, Quota>();
  const fenced = fences.some((fence) => fence.key === key);
  for (const [domain, slots] of groupBy(open, ({ host }) => domainOf(host, key))) {
    const quota = { slots, replicas: total(slots), limitedBy: "pods" };
    if (fenced && domain !== undefined) lower(quota, 1, { limitedBy: "pod_anti_affinity", detail: key });
    byDomain.set(domain, quota);
  }
  for (const spread of spreads) if (spread.key === key) applySpread(spread, byDomain);
  return [...byDomain.values()];
}

/** Scheduling stops when the emptiest domain is full, and the others are `maxSkew` ahead of it. */
function applySpread(spread: Spread, byDomain: Map<string | undefined, Quota>): void {
  const held = (domain: string) => spread.counts.get(domain) ?? 0;
  const whenFull = [...spread.domains].map((domain) => held(domain) + (byDomain.get(domain)?.replicas ?? 0));
  const ceiling = (spread.tooFewDomains ? 0 : Math.min(...whenFull)) + spread.maxSkew;
  for (const [domain = "", quota] of byDomain) {
    lower(quota, Math.max(0, ceiling - held(domain)), { limitedBy: "topology_spread", detail: spread.key });
  }
}

/** The scheduler's scoring decides which nodes of a domain get its replicas. This deals them out evenly. */
function shareOut(quota: Quota): void {
  let left = quota.replicas;
  for (const [index, slot] of sortBy(quota.slots, ({ replicas }) => replicas).entries()) {
    lower(slot, Math.floor(left / (quota.slots.length - index)), quota);
    left -= slot.replicas;
  }
}
