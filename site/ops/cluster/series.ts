import { DAY, HOUR } from "../../../shared/lib/time.ts";
import { levelOf } from "../../../shared/planning/history/levels.ts";
import type { CapacityHistory, Forecast, Level } from "../../../shared/planning/model.ts";

export type Point = Partial<Level> & { at: number; forecast?: number };

/** A point for each hour or day from the first one observed. One that was missed has no values, which breaks the line. */
export function seriesOf(history: CapacityHistory, resource: string): Point[] {
  const step = history.resolution === "hour" ? HOUR : DAY;
  const levels = new Map(history.points.map((point) => [Date.parse(point.at), levelOf(point, resource)]));
  const points: Point[] = [];
  for (let at = Math.min(...levels.keys()); at < Date.parse(history.end); at += step) {
    points.push({ at, ...levels.get(at) });
  }
  const forecast = history.forecasts.find((each) => each.resource === resource);
  return history.resolution === "day" && forecast ? projected(points, forecast) : points;
}

/** The forecast line ends on the day that the cluster is full, and is never longer than the history. */
function projected(points: Point[], forecast: Forecast): Point[] {
  const last = points.at(-1);
  if (!last) return points;
  const daysLeft = Math.round((Date.parse(forecast.fullOn) - last.at) / DAY);
  if (daysLeft <= 0) return points;
  const on = (day: number) => forecast.limit - forecast.growthPerDay * (daysLeft - day);
  const ahead = Array.from({ length: Math.min(daysLeft, points.length) }, (_, index) => ({
    at: last.at + (index + 1) * DAY,
    forecast: on(index + 1),
    [forecast.atLeast ? "ceilingAtLeast" : forecast.against]: forecast.limit,
  }));
  return [...points.slice(0, -1), { ...last, forecast: on(0) }, ...ahead];
}
