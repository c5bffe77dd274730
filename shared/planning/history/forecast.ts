import { sortBy } from "../../lib/collections.ts";
import { DAY, iso } from "../../lib/time.ts";
import { type CapacityHistory, type Forecast, type Levels, NoForecast, TrackedResource } from "../model.ts";
import { type DayOfPeaks, hoursOf, startOfDay } from "./peaks.ts";
import { risingLine } from "./trend.ts";

const TREND_DAYS = 90;
const FEWEST_DAYS = 14;
const RECENT_DAYS = 3;
const HORIZON_DAYS = 730;

/** When the daily peak of requests reaches the limit, for the resource that gets there first. */
export function forecastOf(days: DayOfPeaks[], now: number): Pick<CapacityHistory, "forecast" | "noForecast"> {
  const today = startOfDay(now);
  const past = days.filter(({ day }) => day >= today - TREND_DAYS * DAY && day < today);
  const last = days.findLast(({ day }) => day <= today);
  const latest = last && (hoursOf(last).at(-1)?.levels ?? last.peaks);
  const outcomes = TrackedResource.options.map((resource) => forecastFor(resource, past, latest ?? {}, today));

  const [forecast] = sortBy(
    outcomes.filter((outcome) => typeof outcome !== "string"),
    // A lower bound may be far too low, so it does not hide a date that is known.
    ({ atLeast }) => (atLeast ? 1 : 0),
    ({ daysUntilFull }) => daysUntilFull,
  );
  // The reasons are in order of how far a resource got.
  return forecast ? { forecast } : { noForecast: NoForecast.options.findLast((reason) => outcomes.includes(reason)) };
}

function forecastFor(
  resource: TrackedResource,
  past: DayOfPeaks[],
  latest: Levels,
  today: number,
): Forecast | NoForecast {
  const points = past.flatMap(({ day, peaks }) => {
    const y = peaks[resource]?.requests;
    return y === undefined ? [] : [{ x: (day - today) / DAY, y }];
  });
  if (points.length < FEWEST_DAYS) return "too_short";
  if (points.every(({ x }) => x < -RECENT_DAYS)) return "no_recent_data";
  const line = risingLine(points);
  if (!line) return "no_trend";

  // An autoscaler keeps allocatable just above requests, so it is no limit there.
  const against = latest.autoscaled ? "ceiling" : "allocatable";
  const known = latest[resource]?.[against];
  const limit = known ?? latest[resource]?.ceilingAtLeast;
  if (limit === undefined) return "no_ceiling";
  const daysUntilFull = Math.max(0, Math.round((limit - line.at(0)) / line.slope));
  const atLeast = known === undefined || undefined;
  if (atLeast && daysUntilFull === 0) return "no_ceiling";
  if (daysUntilFull > HORIZON_DAYS) return "distant";
  const fullOn = iso(today + daysUntilFull * DAY).slice(0, 10);
  const trend = { growthPerDay: line.slope, observedDays: points.length };
  return { resource, daysUntilFull, fullOn, against, limit, atLeast, ...trend };
}
