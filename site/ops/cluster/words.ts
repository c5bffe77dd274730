import { certaintyOf } from "../../../shared/capacity/certainty.ts";
import type { DemandState } from "../../../shared/capacity/model/demand.ts";
import type { Manager, OverviewResponse } from "../../../shared/capacity/model/overview.ts";
import { humanize, plural } from "../../../shared/lib/text.ts";
import type { CapacityHistory, LossVerdict, Resilience } from "../../../shared/planning/model.ts";
import { NO_FORECAST_WORDS } from "../../../shared/planning/words.ts";
import type { PendingPods } from "../../../shared/resources/pending.ts";
import { formatAmount, resourceName } from "../parts/amounts.ts";
import { pendingParts } from "../parts/pending.ts";
import { listed } from "../parts/words.ts";
import { type LedgerTotals, percentInWords, resourceFiguresOf } from "./ledger-figures.ts";

export const MANAGER_NAMES: Record<Manager, string> = {
  karpenter: "Karpenter",
  cluster_autoscaler: "Cluster autoscaler",
  gke_autoscaler: "GKE autoscaler",
  aks_autoscaler: "AKS autoscaler",
};

export function requestsInWords(totals: LedgerTotals): string {
  const [cpu, memory] = [resourceFiguresOf(totals, "cpu"), resourceFiguresOf(totals, "memory")];
  if (cpu.allocatable?.amount === 0) return "No node offers any capacity.";
  if (!cpu.percent || !memory.percent) return "Requests were not observed.";
  return humanize(
    `${percentInWords(cpu.percent)} of CPU and ${percentInWords(memory.percent)} of memory are requested.`,
  );
}

export function capacityInWords({ summary, coverage }: OverviewResponse): string {
  const requests = requestsInWords(summary.clusterScheduling ?? {});
  const exact = certaintyOf(coverage.pods) === "exact";
  if (!summary.pending || (summary.pending.total === 0 && !exact)) return requests;
  return `${requests} ${pendingInWords(summary.pending, exact)}`;
}

export const DEMAND_WORDS: Record<DemandState, string> = {
  blocked: "blocked",
  held: "held by a gate",
  unknown: "with no clear cause",
  awaiting_capacity: "without a suitable node",
  waiting_for_scheduler: "waiting for the scheduler",
};

export const DEMAND_STATES = Object.keys(DEMAND_WORDS) as DemandState[];

export function pendingInWords(pending: PendingPods, exact: boolean): string {
  if (pending.total === 0) return exact ? "No pod is pending." : "None of the pods that could be read is pending.";
  const total = `${exact ? "" : "At least "}${plural(pending.total, "pod is", "pods are")} pending`;
  return `${total}: ${listed(pendingParts(pending))}.`;
}

export function forecastInWords({ forecast, noForecast }: CapacityHistory): string | undefined {
  if (!forecast) return noForecast && NO_FORECAST_WORDS[noForecast];
  const { resource, daysUntilFull, against, atLeast, limit, growthPerDay, observedDays } = forecast;
  const ceiling = atLeast ? "the known part of the autoscalers' ceiling" : "the autoscalers' ceiling";
  const bound = `${against === "ceiling" ? ceiling : "allocatable"} (${formatAmount(resource, limit)})`;
  const days = plural(daysUntilFull, "day");
  const when =
    daysUntilFull === 0
      ? `have reached ${bound}`
      : atLeast
        ? `have room for at least ${days}, up to ${bound}`
        : `reach ${bound} in about ${days}`;
  const growth = `They grew by ${formatAmount(resource, growthPerDay)} a day over ${observedDays} observed days.`;
  return `${resourceName(resource)}: requests ${when}. ${growth}`;
}

/** From worst to best. */
const OUTCOMES: [LossVerdict, string][] = [
  ["fails", "would leave pods without a node"],
  ["at_risk", "may leave pods without a node"],
  ["unknown", "could not be judged"],
  ["likely", "would likely leave room for every pod"],
  ["survives", "would leave room for every pod"],
];

/** Describes the worst outcome among the losses. */
export function resilienceInWords({ zones, zoneCount, busiestNode }: Resilience): string {
  const losses = [...zones, ...(busiestNode ? [busiestNode] : [])];
  const [verdict, outcome] = OUTCOMES.find(([worst]) => losses.some((loss) => loss.verdict === worst)) ?? [];
  if (!verdict) return "There is no node to lose.";
  const isFine = verdict === "survives" || verdict === "likely";
  const names = zones.filter((zone) => isFine || zone.verdict === verdict).map(({ name }) => name);
  if (names.length === 0) return `Losing the busiest node ${outcome}.`;
  if (names.length === zoneCount) return `Losing ${zoneCount === 1 ? "the only" : "any one"} zone ${outcome}.`;
  return `Losing ${names.length > 2 ? `any of ${names.length} zones` : names.join(" or ")} ${outcome}.`;
}
