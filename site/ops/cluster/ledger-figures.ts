import { ofDifference } from "../../../shared/capacity/certainty.ts";
import type { Certainty, Observation } from "../../../shared/capacity/model/common.ts";
import type { CapacityLedger, Scheduling } from "../../../shared/capacity/model/ledger.ts";
import { amountOf, formatAmount, formatPercent, inDisplayOrder, withBoundSign } from "../parts/amounts.ts";

export type LedgerTotals = Scheduling & Partial<CapacityLedger>;

export interface Figure {
  amount: number;
  certainty: Certainty;
}

/** A resource that is missing from an observation is zero. Without an observation, it is unknown. */
function figureOf(observation: Observation | undefined, resource: string): Figure | undefined {
  if (!observation || observation.certainty === "unknown") return undefined;
  return { amount: amountOf(observation.resources[resource]) ?? 0, certainty: observation.certainty };
}

/** For limits and usage, where a missing resource means "not stated" and not zero. */
const statedIn = (observation: Observation | undefined, resource: string) =>
  observation?.resources[resource] === undefined ? undefined : figureOf(observation, resource);

function combine(a: Figure | undefined, b: Figure | undefined, rule: (a: number, b: number) => number) {
  if (!a || !b) return undefined;
  const figure = { amount: rule(a.amount, b.amount), certainty: ofDifference(a.certainty, b.certainty) };
  return figure.certainty === "unknown" || !Number.isFinite(figure.amount) ? undefined : figure;
}

/** One resource's line in the ledger. */
export function resourceFiguresOf(totals: LedgerTotals, resource: string) {
  const allocatable = figureOf(totals.allocatable, resource);
  const requested = figureOf(totals.scheduledRequests, resource);
  const unusable = statedIn(totals.unusableRoom, resource);
  return {
    resource,
    allocatable,
    requested,
    percent: combine(requested, allocatable, (part, whole) => (100 * part) / whole),
    unrequested: combine(allocatable, requested, (whole, part) => whole - part - (unusable?.amount ?? 0)),
    unusable,
    preemptible: statedIn(totals.negativePriorityRequests, resource),
    used: statedIn(totals.actualUsage?.quantity, resource),
    arriving: statedIn(totals.inFlightCapacity, resource),
    provisioned: figureOf(totals.provisioned, resource),
    limit: statedIn(totals.configuredLimit, resource),
    headroom: statedIn(totals.limitHeadroom, resource),
  };
}
export type ResourceFigures = ReturnType<typeof resourceFiguresOf>;

/** CPU and memory always, and any other resource that nodes offer or a limit names, and each driver's devices. */
export function allResourceFigures(totals: LedgerTotals): ResourceFigures[] {
  const named = [totals.allocatable, totals.inFlightCapacity, totals.configuredLimit]
    .flatMap((observation) => Object.entries(observation?.resources ?? {}))
    .filter(([, quantity]) => amountOf(quantity) !== 0)
    .map(([resource]) => resource);
  const { allocatable, allocated, unusableRoom } = totals.devices ?? {};
  const devices: LedgerTotals = { allocatable, scheduledRequests: allocated, unusableRoom };
  return [
    ...inDisplayOrder(["cpu", "memory", ...named]).map((resource) => resourceFiguresOf(totals, resource)),
    ...Object.keys(allocatable?.resources ?? {}).map((resource) => resourceFiguresOf(devices, resource)),
  ];
}

export const figureInWords = (resource: string, { amount, certainty }: Figure): string =>
  withBoundSign(certainty, formatAmount(resource, amount));

export const percentInWords = ({ amount, certainty }: Figure): string =>
  withBoundSign(certainty, formatPercent(amount));
