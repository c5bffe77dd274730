import { cached, memoize } from "../../capacity/memoize.ts";
import type { Placement } from "../../kubernetes/placement.ts";
import type { PodAffinityTerm, SpreadConstraint } from "../../kubernetes/pod-spec.ts";
import { type LabelSelector, type Labels, labelOf, matchesSelector } from "../../kubernetes/selectors.ts";
import type { Cohort, Host, Shape } from "./cluster.ts";
import type { Layout } from "./layout.ts";
import { requirementsOf } from "./neighbours.ts";
import { type NodeRejection, nodeRulesKey, selectorRefusal, taintRefusal } from "./node-rules.ts";

/** Anti-affinity on one topology key. `self`: the pod also repels its own replicas. */
export interface Fence {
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

/** The rules that tie one pod to where others are. */
export interface TopologyRules {
  fences: Fence[];
  spreads: Spread[];
}

export const domainOf = (host: Host, key: string): string | undefined => labelOf(host.node.labels, key);

export const topologyRulesOf = (shape: Shape, layout: Layout): TopologyRules => ({
  fences: fencesOf(shape, layout),
  spreads: (shape.placement.spread ?? []).map((constraint) => spreadOf(constraint, shape, layout)),
});

/** Answers for any number of nodes, until a pod is next placed. */
export function topologyFilter({ fences, spreads }: TopologyRules, only = (_: Spread) => true) {
  const ceilings = spreads.map((spread) => (only(spread) ? fewest(spread) + spread.maxSkew : Infinity));
  return (host: Host): NodeRejection | undefined => {
    const skewed = spreads.find(({ key, counts, self }, index) => {
      const domain = domainOf(host, key);
      return domain === undefined || (counts.get(domain) ?? 0) + Number(self) > (ceilings[index] ?? 0);
    });
    if (skewed) return { limitedBy: "topology_spread", detail: skewed.key };
    const fence = fences.find(({ key, taken }) => {
      const domain = domainOf(host, key);
      return domain !== undefined && taken.has(domain);
    });
    return fence && { limitedBy: "pod_anti_affinity", detail: fence.key };
  };
}

export function recordPlacement({ fences, spreads }: TopologyRules, host: Host): void {
  for (const fence of fences) if (fence.self) take(fence, host);
  for (const spread of spreads) if (spread.self) tally(spread, host);
}

function take({ key, taken }: Fence, host: Host): void {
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

/** Anti-affinity works both ways, and a terminating pod still repels. */
function fencesOf(shape: Shape, layout: Layout): Fence[] {
  const { neighbours } = layout;
  const fences = new Map<string, Fence>();
  const fenceOn = (key: string) => cached(fences, key, () => ({ key, taken: new Set<string>(), self: false }));
  const avoid = (cohort: Cohort, fence: Fence) => {
    for (const host of layout.hostsOf(cohort)) take(fence, host);
  };

  for (const term of shape.placement.podAntiAffinity ?? []) {
    const selector = selectorOf(term, shape.labels);
    const fence = fenceOn(term.topologyKey);
    const covers = ({ namespace }: Shape) => neighbours.covers(term, shape.namespace, namespace);
    for (const cohort of neighbours.matching(selector).filter(covers)) avoid(cohort, fence);
    fence.self ||= matchesSelector(shape.labels, selector) && covers(shape);
  }
  for (const { cohort, term } of neighbours.repelling(shape)) avoid(cohort, fenceOn(term.topologyKey));
  return [...fences.values()];
}

function spreadOf(constraint: SpreadConstraint, shape: Shape, layout: Layout): Spread {
  const { topologyKey: key, maxSkew, minDomains = 1 } = constraint;
  const { hosts, domains } = eligibleFor(constraint, shape.placement, layout);
  const self = matchesSelector(shape.labels, countingSelector(constraint, shape));
  const spread = { key, maxSkew, domains, tooFewDomains: domains.size < minDomains, counts: new Map(), self };
  for (const cohort of countedBy(constraint, shape, layout)) {
    for (const host of layout.hostsOf(cohort)) if (hosts.has(host)) tally(spread, host);
  }
  return spread;
}

/** A spread counts pods of its own namespace, and not those that are terminating. */
export const countedBy = (constraint: SpreadConstraint, shape: Shape, { neighbours }: Layout): Cohort[] =>
  neighbours
    .matching(countingSelector(constraint, shape))
    .filter(({ namespace, sample }) => namespace === shape.namespace && sample.deletedAt === undefined);

/** Unlike anywhere else, an empty selector counts no pod. */
function countingSelector(constraint: SpreadConstraint, { labels }: Shape): LabelSelector | undefined {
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

const eligibleIn = memoize((_: Layout) => new Map<string, { hosts: Set<Host>; domains: Set<string> }>());

/** The nodes whose pods and domains a constraint counts. A full or cordoned node is one of them. */
function eligibleFor(constraint: SpreadConstraint, placement: Placement, layout: Layout) {
  const { topologyKey, nodeAffinityPolicy, nodeTaintsPolicy } = constraint;
  const keys = (placement.spread ?? []).map((rule) => rule.topologyKey);
  const identity = JSON.stringify([topologyKey, keys, nodeAffinityPolicy, nodeTaintsPolicy, nodeRulesKey(placement)]);
  return cached(eligibleIn(layout), identity, () => {
    layout.steps += 10 * layout.cluster.hosts.length;
    const hosts = layout.cluster.hosts.filter(
      (host) =>
        keys.every((key) => domainOf(host, key) !== undefined) &&
        (nodeAffinityPolicy === "Ignore" || !selectorRefusal(host.node, placement)) &&
        (nodeTaintsPolicy !== "Honor" || !taintRefusal(layout.taintsOn(host), placement)),
    );
    return { hosts: new Set(hosts), domains: new Set(hosts.map((host) => domainOf(host, topologyKey) ?? "")) };
  });
}
