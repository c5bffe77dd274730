import type { Placement } from "../../kubernetes/placement.ts";
import type { PodAffinityTerm, SpreadConstraint } from "../../kubernetes/pod-spec.ts";
import { type LabelSelector, type Labels, labelOf, matchesSelector } from "../../kubernetes/selectors.ts";
import { cached, memoize } from "../../lib/memoize.ts";
import type { Host, PodGroup, PodProfile } from "./cluster.ts";
import { type NodeRejection, nodeRulesKey, selectorRefusal, taintRefusal } from "./node-rules.ts";
import { requirementsOf } from "./pod-index.ts";
import type { Simulation } from "./simulation.ts";

/**
 * The domains of one topology key that anti-affinity closes to a pod. `self`: it also excludes the pod's own replicas.
 */
export interface AntiAffinity {
  key: string;
  taken: Set<string>;
  self: boolean;
}

/** One DoNotSchedule constraint. `self`: the pod's own replicas count. */
export interface Spread {
  key: string;
  maxSkew: number;
  domains: ReadonlySet<string>;
  /** With too few domains, the emptiest is taken to hold nothing. */
  tooFewDomains: boolean;
  /** Only of the domains that hold a matching pod. */
  counts: Map<string, number>;
  self: boolean;
}

/** The rules that make a pod's placement depend on where other pods run. */
export interface TopologyRules {
  antiAffinities: AntiAffinity[];
  spreads: Spread[];
}

export const domainOf = (host: Host, key: string): string | undefined => labelOf(host.node.labels, key);

export const topologyRulesOf = (profile: PodProfile, simulation: Simulation): TopologyRules => ({
  antiAffinities: antiAffinitiesOf(profile, simulation),
  spreads: (profile.placement.spread ?? []).map((constraint) => spreadOf(constraint, profile, simulation)),
});

/** Tells why the rules keep the pod off a node. Make a new filter after each placement. */
export function topologyFilter({ antiAffinities, spreads }: TopologyRules, only = (_: Spread) => true) {
  const ceilings = spreads.map((spread) => (only(spread) ? fewest(spread) + spread.maxSkew : Infinity));
  return (host: Host): NodeRejection | undefined => {
    const skewed = spreads.find(({ key, counts, self }, index) => {
      const domain = domainOf(host, key);
      return domain === undefined || (counts.get(domain) ?? 0) + Number(self) > (ceilings[index] ?? 0);
    });
    if (skewed) return { limitedBy: "topology_spread", detail: skewed.key };
    const antiAffinity = antiAffinities.find(({ key, taken }) => {
      const domain = domainOf(host, key);
      return domain !== undefined && taken.has(domain);
    });
    return antiAffinity && { limitedBy: "pod_anti_affinity", detail: antiAffinity.key };
  };
}

export function recordPlacement({ antiAffinities, spreads }: TopologyRules, host: Host): void {
  for (const antiAffinity of antiAffinities) if (antiAffinity.self) take(antiAffinity, host);
  for (const spread of spreads) if (spread.self) tally(spread, host);
}

function take({ key, taken }: AntiAffinity, host: Host): void {
  const domain = domainOf(host, key);
  if (domain !== undefined) taken.add(domain);
}

function tally({ key, counts }: Spread, host: Host): void {
  const domain = domainOf(host, key);
  if (domain !== undefined) counts.set(domain, (counts.get(domain) ?? 0) + 1);
}

function fewest({ domains, tooFewDomains, counts }: Spread): number {
  return tooFewDomains || counts.size < domains.size ? 0 : Math.min(...counts.values());
}

/** Anti-affinity applies in both directions: the pod's own terms, and those of running or terminating pods. */
function antiAffinitiesOf(profile: PodProfile, simulation: Simulation): AntiAffinity[] {
  const { podIndex } = simulation;
  const antiAffinities = new Map<string, AntiAffinity>();
  const antiAffinityOn = (key: string) =>
    cached(antiAffinities, key, () => ({ key, taken: new Set<string>(), self: false }));
  const avoid = (group: PodGroup, antiAffinity: AntiAffinity) => {
    for (const host of simulation.hostsOf(group)) take(antiAffinity, host);
  };

  for (const term of profile.placement.podAntiAffinity ?? []) {
    const selector = selectorOf(term, profile.labels);
    const antiAffinity = antiAffinityOn(term.topologyKey);
    const covers = ({ namespace }: PodProfile) => podIndex.covers(term, profile.namespace, namespace);
    for (const group of podIndex.matching(selector).filter(covers)) avoid(group, antiAffinity);
    antiAffinity.self ||= matchesSelector(profile.labels, selector) && covers(profile);
  }
  for (const { group, term } of podIndex.termsAgainst(profile)) avoid(group, antiAffinityOn(term.topologyKey));
  return [...antiAffinities.values()];
}

function spreadOf(constraint: SpreadConstraint, profile: PodProfile, simulation: Simulation): Spread {
  const { topologyKey: key, maxSkew, minDomains = 1 } = constraint;
  const { hosts, domains } = eligibleFor(constraint, profile.placement, simulation);
  const self = matchesSelector(profile.labels, countingSelector(constraint, profile));
  const spread = { key, maxSkew, domains, tooFewDomains: domains.size < minDomains, counts: new Map(), self };
  for (const group of countedBy(constraint, profile, simulation)) {
    for (const host of simulation.hostsOf(group)) if (hosts.has(host)) tally(spread, host);
  }
  return spread;
}

/** A spread counts pods of its own namespace, and not those that are terminating. */
export const countedBy = (constraint: SpreadConstraint, profile: PodProfile, { podIndex }: Simulation): PodGroup[] =>
  podIndex
    .matching(countingSelector(constraint, profile))
    .filter(({ namespace, sample }) => namespace === profile.namespace && sample.deletedAt === undefined);

/** Unlike anywhere else, an empty selector counts no pod. */
function countingSelector(constraint: SpreadConstraint, { labels }: PodProfile): LabelSelector | undefined {
  const selector = selectorOf(constraint, labels);
  return selector && requirementsOf(selector).length > 0 ? selector : undefined;
}

/** `matchLabelKeys` and `mismatchLabelKeys` narrow a selector by the pod's own labels. */
function selectorOf(rule: Omit<PodAffinityTerm, "topologyKey">, labels: Labels | undefined): LabelSelector | undefined {
  const { labelSelector, matchLabelKeys = [], mismatchLabelKeys = [] } = rule;
  const narrow = (operator: string) => (key: string) => {
    const value = labelOf(labels, key);
    return value === undefined ? [] : [{ key, operator, values: [value] }];
  };
  const own = [...matchLabelKeys.flatMap(narrow("In")), ...mismatchLabelKeys.flatMap(narrow("NotIn"))];
  return labelSelector && { ...labelSelector, matchExpressions: [...(labelSelector.matchExpressions ?? []), ...own] };
}

const eligibleIn = memoize((_: Simulation) => new Map<string, { hosts: Set<Host>; domains: Set<string> }>());

/** The nodes whose pods and domains a constraint counts. A full or cordoned node is one of them. */
function eligibleFor(constraint: SpreadConstraint, placement: Placement, simulation: Simulation) {
  const { topologyKey, nodeAffinityPolicy, nodeTaintsPolicy } = constraint;
  const keys = (placement.spread ?? []).map((rule) => rule.topologyKey);
  const identity = JSON.stringify([topologyKey, keys, nodeAffinityPolicy, nodeTaintsPolicy, nodeRulesKey(placement)]);
  return cached(eligibleIn(simulation), identity, () => {
    simulation.steps += 10 * simulation.cluster.hosts.length;
    const hosts = simulation.cluster.hosts.filter(
      (host) =>
        keys.every((key) => domainOf(host, key) !== undefined) &&
        (nodeAffinityPolicy === "Ignore" || !selectorRefusal(host.node, placement)) &&
        (nodeTaintsPolicy !== "Honor" || !taintRefusal(simulation.taintsOn(host), placement)),
    );
    return { hosts: new Set(hosts), domains: new Set(hosts.map((host) => domainOf(host, topologyKey) ?? "")) };
  });
}
