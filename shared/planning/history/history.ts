import { DAY, HOUR, iso } from "../../lib/time.ts";
import type { CapacityHistory } from "../model.ts";
import { forecastOf } from "./forecast.ts";
import { type DayOfPeaks, HOURLY_DAYS, hoursOf } from "./peaks.ts";

/** The last `length` days of `days`, which are oldest first. The forecast does not depend on `length`. */
export function historyOf(days: DayOfPeaks[], length: number, now: number): CapacityHistory {
  const hourly = length <= HOURLY_DAYS;
  const step = hourly ? HOUR : DAY;
  const current = Math.floor(now / step) * step;
  const start = current + step - length * DAY;
  const all = hourly ? days.flatMap(hoursOf) : days.map(({ day, peaks }) => ({ at: day, levels: peaks }));
  const points = all.filter(({ at }) => at >= start && at <= current);

  // The current hour or day may still be observed, so it is not a gap.
  const edges = [...(days.some(({ day }) => day + DAY <= start) ? [start - step] : []), ...points.map(({ at }) => at)];
  const gaps = edges.map((at, index) => ({ start: at + step, end: edges[index + 1] ?? current }));
  return {
    resolution: hourly ? "hour" : "day",
    start: iso(start),
    end: iso(now),
    points: points.map(({ at, levels }) => ({ at: iso(at), ...levels })),
    gaps: gaps.filter((gap) => gap.start < gap.end).map((gap) => ({ start: iso(gap.start), end: iso(gap.end) })),
    ...forecastOf(days, now),
  };
}
