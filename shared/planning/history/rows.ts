import * as z from "zod";
import { parseJson } from "../../lib/json.ts";
import { DAY } from "../../lib/time.ts";
import { Levels } from "../model.ts";
import { type DayOfPeaks, HourlyPeaks } from "./peaks.ts";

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
