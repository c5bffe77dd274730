import { groupBy, isDefined, sortBy } from "../lib/collections.ts";
import { DAY, type Interval, iso, SECOND } from "../lib/time.ts";
import { durationOf, type Timing } from "./fold.ts";
import { type DeliveryFigures, type DeliveryMetrics, isFailure } from "./model.ts";

/** What the metrics need of a deployment that has no parent. */
export interface Outcome extends Timing {
  application: string;
  cluster?: string;
  /** Equal for the deployments of one object in one cluster. */
  lane: string;
}

const DEFINITIONS: DeliveryMetrics["definitions"] = {
  frequency: "Deployments that succeeded, divided by the days in the window.",
  duration: "The median time from start to success, among deployments whose start was observed.",
  failureRate:
    "The share of deployments that failed or were aborted, among those that succeeded, failed or were aborted.",
  timeToRecover:
    "The median time from a failure to the next success of the same application in the same cluster. Failures in a row count once, from the first.",
};

/** Counts the deployments that started in the window. A Rollout with a parent is counted through that parent. */
export function deliveryMetrics(outcomes: readonly Outcome[], window: Interval): DeliveryMetrics {
  const days = (window.end - window.start) / DAY;
  const counted = outcomes.filter(({ startedAt }) => startedAt >= window.start && startedAt < window.end);
  const by = <Key extends object>(keyOf: (outcome: Outcome) => Key) =>
    sortBy(
      groupBy(counted, (outcome) => JSON.stringify(keyOf(outcome))),
      ([key]) => key,
    ).flatMap(([, group]) => (group[0] ? [{ ...keyOf(group[0]), ...figures(group, days) }] : []));
  return {
    window: { start: iso(window.start), end: iso(window.end), days },
    definitions: DEFINITIONS,
    overall: figures(counted, days),
    byApplication: by(({ application }) => ({ application })),
    byCluster: by(({ cluster }) => ({ cluster })),
    byApplicationAndCluster: by(({ application, cluster }) => ({ application, cluster })),
  };
}

function figures(outcomes: readonly Outcome[], days: number): DeliveryFigures {
  const successes = outcomes.filter(({ phase }) => phase === "succeeded");
  const failures = outcomes.filter(({ phase }) => isFailure(phase)).length;
  const ended = successes.length + failures;
  const durations = successes.map(durationOf).filter(isDefined);
  const spells = [...groupBy(outcomes, ({ lane }) => lane).values()].flatMap(failedSpells);
  const recoveries = spells.filter(isDefined);
  return {
    frequency: {
      value: outcomes.length > 0 ? successes.length / days : undefined,
      unit: "per_day",
      sampleSize: successes.length,
    },
    duration: {
      value: quantile(durations, 0.5),
      p90: quantile(durations, 0.9),
      unit: "seconds",
      sampleSize: durations.length,
    },
    failureRate: { value: ended > 0 ? failures / ended : undefined, unit: "fraction", sampleSize: ended, failures },
    timeToRecover: {
      value: quantile(recoveries, 0.5),
      unit: "seconds",
      sampleSize: recoveries.length,
      unrecovered: spells.length - recoveries.length,
    },
  };
}

/** The seconds that each run of failures lasted. Undefined for one that still does. */
function failedSpells(lane: readonly Outcome[]): (number | undefined)[] {
  const spells: number[] = [];
  let failedAt: number | undefined;
  for (const { phase, startedAt, finishedAt = startedAt } of sortBy(lane, (outcome) => outcome.startedAt)) {
    if (isFailure(phase)) failedAt ??= finishedAt;
    if (phase !== "succeeded" || failedAt === undefined) continue;
    spells.push(Math.max(0, finishedAt - failedAt) / SECOND);
    failedAt = undefined;
  }
  return failedAt === undefined ? spells : [...spells, undefined];
}

/** Interpolates between the two nearest values. */
function quantile(values: readonly number[], share: number): number | undefined {
  const sorted = values.toSorted((a, b) => a - b);
  const position = (sorted.length - 1) * share;
  const [below, above] = [sorted[Math.floor(position)], sorted[Math.ceil(position)]];
  return below === undefined || above === undefined ? undefined : below + (above - below) * (position % 1);
}
