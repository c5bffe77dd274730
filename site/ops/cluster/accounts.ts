import { ofDifference } from "../../../shared/capacity/certainty.ts";
import type { Certainty, Observation } from "../../../shared/capacity/model/common.ts";
import type { CapacityLedger, Scheduling } from "../../../shared/capacity/model/ledger.ts";
import { amountOf, formatAmount, formatPercent, inOrder, withBoundSign } from "../parts/amounts.ts";

export type Books = Scheduling & Partial<CapacityLedger>;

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
export function accountOf(books: Books, resource: string) {
  const allocatable = figureOf(books.allocatable, resource);
  const requested = figureOf(books.scheduledRequests, resource);
  const unusable = statedIn(books.unusableRoom, resource);
  return {
    resource,
    allocatable,
    requested,
    percent: combine(requested, allocatable, (part, whole) => (100 * part) / whole),
    unrequested: combine(allocatable, requested, (whole, part) => whole - part - (unusable?.amount ?? 0)),
    unusable,
    preemptible: statedIn(books.negativePriorityRequests, resource),
    used: statedIn(books.actualUsage?.quantity, resource),
    arriving: statedIn(books.inFlightCapacity, resource),
    provisioned: figureOf(books.provisioned, resource),
    limit: statedIn(books.configuredLimit, resource),
    headroom: statedIn(books.limitHeadroom, resource),
  };
}
export type ResourceFigures = ReturnType<typeof accountOf>;

/** CPU and memory always, and any other resource that nodes offer or a limit names, and each driver's devices. */
export function accountsOf(books: Books): ResourceFigures[] {
  const named = [books.allocatable, books.inFlightCapacity, books.configuredLimit]
    .flatMap((observation) => Object.entries(observation?.resources ?? {}))
    .filter(([, quantity]) => amountOf(quantity) !== 0)
    .map(([resource]) => resource);
  const { allocatable, allocated, unusableRoom } = books.devices ?? {};
  const devices: Books = { allocatable, scheduledRequests: allocated, unusableRoom };
  return [
    ...inOrder(["cpu", "memory", ...named]).map((resource) => accountOf(books, resource)),
    ...Object.keys(allocatable?.resources ?? {}).map((resource) => accountOf(devices, resource)),
  ];
}

export const figureInWords = (resource: string, { amount, certainty }: Figure): string =>
  withBoundSign(certainty, formatAmount(resource, amount));

export const percentInWords = ({ amount, certainty }: Figure): string =>
  withBoundSign(certainty, formatPercent(amount));
