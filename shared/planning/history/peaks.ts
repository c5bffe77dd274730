import * as z from "zod";
import { parseJson } from "../../lib/json.ts";
import { DAY, HOUR } from "../../lib/time.ts";
import { type Level, Levels } from "../model.ts";
import { levelOf, levelsFor, resourcesIn } from "./levels.ts";

/** By the hour of the day, in UTC. An hour that was not observed is absent. */
const HourlyPeaks = z.record(z.string().regex(/^(1?\d|2[0-3])$/), Levels);

export interface DayOfPeaks {
  /** When the day starts. */
  day: number;
  peaks: Levels;
  hours?: z.infer<typeof HourlyPeaks>;
}

/** For how many days hourly peaks are kept. */
export const HOURLY_DAYS = 7;

/** A sample is stored only if it passes a peak by this factor, so most refreshes write nothing. */
const DAILY_STEP = 1.01;
const HOURLY_STEP = 1.05;

const FIGURES = ["allocatable", "requests", "usage", "ceiling", "ceilingAtLeast"] as const;

export const startOfDay = (time: number): number => Math.floor(time / DAY) * DAY;

/** The day with the sample in it, or nothing when the sample is not worth a write. */
export function withSample(stored: DayOfPeaks | undefined, sample: Levels, at: number): DayOfPeaks | undefined {
  const day = startOfDay(at);
  const hour = Math.floor((at - day) / HOUR);
  const before = stored?.hours?.[hour];
  if (!passes(sample, before, HOURLY_STEP) && !passes(sample, stored?.peaks, DAILY_STEP)) return undefined;
  return { day, peaks: highest(stored?.peaks, sample), hours: { ...stored?.hours, [hour]: highest(before, sample) } };
}

const passes = (sample: Levels, peaks: Levels | undefined, step: number) =>
  resourcesIn([sample]).some((resource) => {
    const [level, peak] = [levelOf(sample, resource), levelOf(peaks, resource)];
    return FIGURES.some((figure) => (level?.[figure] ?? -1) > step * (peak?.[figure] ?? -0.5));
  });

function highest(peaks: Levels | undefined, sample: Levels): Levels {
  return levelsFor(resourcesIn([peaks, sample]), peaks?.autoscaled || sample.autoscaled, (resource) => {
    const [a, b] = [levelOf(peaks, resource), levelOf(sample, resource)];
    return a && b ? highestLevel(a, b) : (a ?? b);
  });
}

function highestLevel(a: Level, b: Level): Level {
  const level = { ...a };
  for (const figure of FIGURES) {
    const amount = b[figure];
    if (amount !== undefined) level[figure] = Math.max(a[figure] ?? 0, amount);
  }
  return level;
}

export const hoursOf = ({ day, hours = {} }: DayOfPeaks) =>
  Object.entries(hours).map(([hour, levels]) => ({ at: day + Number(hour) * HOUR, levels }));

const Json = z.string().transform(parseJson);

/** One cluster's day, as it is stored and backed up. */
export const HistoryRow = z.object({
  cluster: z.string(),
  day: z.int().nonnegative().max(Date.UTC(9999)).multipleOf(DAY),
  peaks: Json.pipe(Levels),
  hours: Json.pipe(HourlyPeaks)
    .nullable()
    .transform((hours) => hours ?? undefined),
});

export const historyRow = (cluster: string, { day, peaks, hours }: DayOfPeaks): z.input<typeof HistoryRow> => ({
  cluster,
  day,
  peaks: JSON.stringify(peaks),
  hours: hours ? JSON.stringify(hours) : null,
});
