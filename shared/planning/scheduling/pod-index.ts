import type { PodAffinityTerm } from "../../kubernetes/pod-spec.ts";
import { type LabelSelector, labelOf, matchesSelector } from "../../kubernetes/selectors.ts";
import { groupBy, unique } from "../../lib/collections.ts";
import { cached } from "../../lib/memoize.ts";
import { namespace as namespaceKind } from "../../resources/core/namespace.ts";
import { isObserved } from "../../resources/observed.ts";
import type { PodGroup, PodProfile, SchedulingCluster } from "./cluster.ts";

const NAME_LABEL = "kubernetes.io/metadata.name";

/** Finds the pods that a rule concerns, through an index of their labels. */
export class PodIndex {
  /** How many candidates were looked at, for callers that bound their work. */
  steps = 0;
  /** A namespace selector could not be evaluated, and was taken not to match. */
  guessed = false;
  readonly #cluster: SchedulingCluster;
  readonly #byLabel = new Map<string, Map<string | undefined, PodGroup[]>>();
  readonly #termsByLabel = new Map<string | undefined, { group: PodGroup; term: PodAffinityTerm }[]>();

  constructor(cluster: SchedulingCluster) {
    this.#cluster = cluster;
    for (const group of cluster.groups) {
      for (const term of group.placement.podAntiAffinity ?? []) {
        const needed = term.labelSelector && neededLabel(term.labelSelector);
        for (const label of needed?.values.map((value) => `${needed.key}=${value}`) ?? [undefined]) {
          cached(this.#termsByLabel, label, () => []).push({ group, term });
        }
      }
    }
  }

  /** The pods that match the selector, in any namespace. */
  matching(selector: LabelSelector | undefined): PodGroup[] {
    if (!selector) return [];
    const needed = neededLabel(selector);
    const candidates = needed?.values.flatMap((value) => this.#index(needed.key).get(value) ?? []);
    this.steps += (candidates ?? this.#cluster.groups).length;
    return (candidates ?? this.#cluster.groups).filter(({ labels }) => matchesSelector(labels, selector));
  }

  /** The anti-affinity terms of scheduled pods that are aimed at this one. */
  termsAgainst({ namespace, labels = {} }: PodProfile) {
    const pairs = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
    const candidates = [undefined, ...pairs].flatMap((label) => this.#termsByLabel.get(label) ?? []);
    this.steps += candidates.length;
    return candidates.filter(
      ({ group, term }) => this.covers(term, group.namespace, namespace) && matchesSelector(labels, term.labelSelector),
    );
  }

  /** Whether the term of a pod in `home` applies to pods in `other`. */
  covers({ namespaces, namespaceSelector }: PodAffinityTerm, home: string, other: string): boolean {
    if (namespaces?.includes(other)) return true;
    if (!namespaceSelector) return !namespaces?.length && home === other;

    const { inventory } = this.#cluster;
    const needsLabels = requirementsOf(namespaceSelector).some(({ key }) => key !== NAME_LABEL);
    if (needsLabels && !isObserved(inventory, namespaceKind)) {
      this.guessed = true;
      return false;
    }
    return matchesSelector({ ...inventory.get(namespaceKind, other)?.labels, [NAME_LABEL]: other }, namespaceSelector);
  }

  #index(key: string) {
    return cached(this.#byLabel, key, () => {
      this.steps += this.#cluster.groups.length / 10;
      return groupBy(this.#cluster.groups, ({ labels }) => labelOf(labels, key));
    });
  }
}

export const requirementsOf = ({ matchLabels = {}, matchExpressions = [] }: LabelSelector) => [
  ...Object.entries(matchLabels).map(([key, value]) => ({ key, operator: "In", values: [value] })),
  ...matchExpressions,
];

/** A label that every matching pod has, to look up in the index. `component` comes last, as many workloads share it. */
function neededLabel(selector: LabelSelector) {
  const needed = requirementsOf(selector).filter(({ operator }) => operator === "In");
  const best = needed.find(({ key }) => !key.endsWith("component")) ?? needed[0];
  return best && { key: best.key, values: unique(best.values ?? []) };
}
