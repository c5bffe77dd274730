import { sortBy, sumBy } from "../../lib/collections.ts";
import { DAY, iso } from "../../lib/time.ts";
import { type CapacityHistory, type Forecast, type Levels, NoForecast } from "../model.ts";
import { levelOf, resourcesIn } from "./levels.ts";
import { type DayOfPeaks, hoursOf, startOfDay } from "./peaks.ts";

export const TREND_DAYS = 90;
const FEWEST_DAYS = 14;
const RECENT_DAYS = 3;
const HORIZON_DAYS = 730;

/** When the daily peak of requests reaches the limit, for each resource. */
export function forecastOf(
  days: DayOfPeaks[],
  now: number,
): Pick<CapacityHistory, "forecast" | "forecasts" | "noForecast"> {
  const today = startOfDay(now);
  const past = days.filter(({ day }) => day >= today - TREND_DAYS * DAY && day < today);
  const last = days.findLast(({ day }) => day <= today);
  const latest = last && (hoursOf(last).at(-1)?.levels ?? last.peaks);
  const outcomes = resourcesIn([latest]).map((resource) => forecastFor(resource, past, latest ?? {}, today));

  const forecasts = sortBy(
    outcomes.filter((outcome) => typeof outcome !== "string"),
    // A lower bound may be far too low, so it does not hide a date that is known.
    ({ atLeast }) => (atLeast ? 1 : 0),
    ({ daysUntilFull }) => daysUntilFull,
  );
  if (forecasts[0]) return { forecast: forecasts[0], forecasts };
  // The reasons are listed in the order of the checks, so the last one is of the resource that passed the most.
  return { forecasts, noForecast: NoForecast.options.findLast((reason) => outcomes.includes(reason)) };
}

function forecastFor(resource: string, past: DayOfPeaks[], latest: Levels, today: number): Forecast | NoForecast {
  const points = past.flatMap(({ day, peaks }) => {
    const y = levelOf(peaks, resource)?.requests;
    return y === undefined ? [] : [{ x: (day - today) / DAY, y }];
  });
  if (points.length < FEWEST_DAYS) return "too_short";
  if (points.every(({ x }) => x < -RECENT_DAYS)) return "no_recent_data";
  const line = risingLine(points);
  if (!line) return "no_trend";

  // An autoscaler keeps allocatable just above requests, so the limit of an autoscaled cluster is its ceiling.
  const against = latest.autoscaled ? "ceiling" : "allocatable";
  const known = levelOf(latest, resource)?.[against];
  const limit = known ?? levelOf(latest, resource)?.ceilingAtLeast;
  if (limit === undefined) return "no_ceiling";
  const daysUntilFull = Math.max(0, Math.round((limit - line.at(0)) / line.slope));
  const atLeast = known === undefined || undefined;
  if (atLeast && daysUntilFull === 0) return "no_ceiling";
  if (daysUntilFull > HORIZON_DAYS) return "distant";
  const fullOn = iso(today + daysUntilFull * DAY).slice(0, 10);
  const trend = { growthPerDay: line.slope, observedDays: points.length };
  return { resource, daysUntilFull, fullOn, against, limit, atLeast, ...trend };
}

interface Point {
  x: number;
  y: number;
}

/** Three standard deviations: by chance, about one flat series in 700 passes. */
const SIGNIFICANCE = 3;

/**
 * A Theil-Sen line, which a few spikes do not bend, if the points rise steadily: by the Mann-Kendall test,
 * and in each half on its own, since one step up would pass that test too.
 */
function risingLine(points: Point[]): { slope: number; at(x: number): number } | undefined {
  const n = points.length;
  const slopes = slopesOf(points);
  const deviation = Math.sqrt((n * (n - 1) * (2 * n + 5)) / 18);
  const halves = [points.slice(0, Math.ceil(n / 2)), points.slice(Math.floor(n / 2))];
  const slope = median(slopes);
  const steady = halves.every((half) => median(slopesOf(half)) > slope / 4);
  if (slope <= 0 || sumBy(slopes, Math.sign) < SIGNIFICANCE * deviation || !steady) return undefined;

  const intercept = median(points.map(({ x, y }) => y - slope * x));
  return { slope, at: (x) => intercept + slope * x };
}

const slopesOf = (points: Point[]) =>
  points.flatMap((a, index) => points.slice(index + 1).map((b) => (b.y - a.y) / (b.x - a.x)));

function median(values: number[]): number {
  const sorted = Float64Array.from(values).sort();
  return ((sorted[(sorted.length - 1) >> 1] ?? 0) + (sorted[sorted.length >> 1] ?? 0)) / 2;
}
