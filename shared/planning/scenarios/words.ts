import { sumBy } from "../../lib/collections.ts";
import { plural } from "../../lib/text.ts";
import { shortfallInWords } from "../words.ts";
import type { CappedWorkload, ClusterScenario, LostCluster, NewNodes, ScenarioVerdict } from "./model.ts";

export const SCENARIO_WORDS: Record<ScenarioVerdict, string> = {
  fits: "Fits",
  fits_with_growth: "Fits with new nodes",
  unknown: "Not known",
  at_risk: "At risk",
  fails: "Does not fit",
};

export const LOST_CLUSTER_WORDS: Record<ScenarioVerdict, string> = {
  ...SCENARIO_WORDS,
  fits: "All taken over",
  at_risk: "Partly taken over",
  fails: "Not taken over",
};

const listed = (parts: string[]) => new Intl.ListFormat("en-GB").format(parts);

export const capInWords = ({ wanted, max, by, name }: CappedWorkload): string =>
  `wants ${plural(wanted, "replica")}, and the ${by} ${name} allows ${max.toLocaleString("en")}`;

function newNodesInWords(newNodes: NewNodes[]): string {
  const nodes = listed(newNodes.map(({ pool, nodes }) => `${plural(nodes, "more node")} of ${pool}`));
  const automatic = sumBy(newNodes, ({ withinLimit }) => withinLimit);
  const all = automatic === sumBy(newNodes, ({ nodes }) => nodes);
  const share = all ? "within the autoscalers' limits" : `and autoscalers may add ${automatic || "none"} of them`;
  return `${nodes} would close the gap, ${share}.`;
}

export function clusterSummary(
  answer: Omit<ClusterScenario, "cluster" | "summary">,
  { orderMatters, gaveUp }: { orderMatters?: boolean; gaveUp: boolean },
): string {
  const { verdict, added = 0, placed, shortfall, newNodes, cappedWorkloads, unmodelled } = answer;
  const pods = plural(added, "pod");
  const left = added - (placed ?? 0);

  function room(): string {
    if (added === 0) return "No pod needs a place.";
    if (placed === undefined) return `The search reached its bound before it had placed the ${pods}.`;
    if (left === 0) return `Today's nodes have room for the ${pods}.`;
    const missed = `${left.toLocaleString("en")} of the ${pods}`;
    return orderMatters
      ? `Today's nodes have room only if the pods come in a good order. In a bad one, ${missed} had no place.`
      : `On today's nodes, no place was found for ${missed}.`;
  }
  const isSearchOpen = placed !== undefined && left > 0;
  const isCoveredByGrowth = newNodes?.every(({ nodes, withinLimit }) => nodes === withinLimit);
  const isUnproved = verdict === "at_risk" && isSearchOpen && !orderMatters && !isCoveredByGrowth;
  return [
    room(),
    shortfall && `Together they lack ${shortfallInWords(shortfall)}.`,
    newNodes && newNodesInWords(newNodes),
    gaveUp && "The search for new nodes reached its bound.",
    isSearchOpen && !newNodes && !gaveUp && "No set of new nodes like today's was found that would place them all.",
    isUnproved && "A better packing, or an autoscaler, may still find room.",
    cappedWorkloads && `${plural(cappedWorkloads, "workload stops", "workloads stop")} at a cap.`,
    unmodelled.length > 0 &&
      (left === 0 || isCoveredByGrowth) &&
      "Some constraints are not modelled, so this is no proof.",
  ]
    .filter(Boolean)
    .join(" ");
}

export function fleetSummary(verdict: ScenarioVerdict, clusters: ClusterScenario[], lost: LostCluster[]): string {
  const names = clusters.filter((one) => one.verdict === verdict).map(({ cluster }) => cluster);
  const cause = lost.find((one) => one.verdict === verdict);
  if (names.length === 0 && cause) return `Losing ${cause.cluster}: ${cause.summary}`;
  const where = names.length > 3 ? `${names.length} of ${plural(clusters.length, "cluster")}` : listed(names);
  return {
    fits: `It fits on today's nodes in ${names.length > 3 ? `all ${names.length} clusters` : where}.`,
    fits_with_growth: `It fits, once autoscalers add nodes in ${where}.`,
    unknown: `There is no answer for ${where}.`,
    at_risk: `It is at risk in ${where}.`,
    fails: `It does not fit in ${where}.`,
  }[verdict];
}
