import * as z from "zod";

/*
 * A backup is JSON lines: a header, a line for each stored row, and a trailer that counts them.
 * A file without its trailer was cut short.
 */

export const BACKUP_VERSION = 2;

export const BackupHeader = z.object({ fleetlamp: z.literal("backup"), version: z.int().min(1) });

export const BackupRow = z.object({
  table: z.string(),
  row: z.record(z.string(), z.union([z.string(), z.number(), z.null()])),
});
export type BackupRow = z.infer<typeof BackupRow>;

export const BackupTrailer = z.object({ end: z.literal(true), rows: z.int() });

export const ImportResult = z.object({
  imported: z.number().describe("Rows added."),
  skipped: z.number().describe("Rows that were already here, and were left as they are."),
});
export type ImportResult = z.infer<typeof ImportResult>;

export const ImportProgress = ImportResult.extend({
  state: z.enum(["receiving", "applying", "done"]),
  parts: z.number().describe("How many parts have arrived whole. Go on with the next."),
  rows: z.number().describe("Rows received."),
});
export type ImportProgress = z.infer<typeof ImportProgress>;

/** On a part of an export: what to ask for next. The last part has none. */
export const NEXT_PART_HEADER = "Fleetlamp-Next-Part";

export const BACKUP_HEADER_LINE = `${JSON.stringify({ fleetlamp: "backup", version: BACKUP_VERSION })}\n`;

export const trailerLine = (rows: number): string => `${JSON.stringify({ end: true, rows })}\n`;

export const RetentionReport = z.object({ days: z.number().describe("The config's `retention`.") });

export function* backupLines(rows: Iterable<BackupRow>): Generator<string> {
  yield BACKUP_HEADER_LINE;
  let count = 0;
  for (const row of rows) {
    count++;
    yield `${JSON.stringify(row)}\n`;
  }
  yield trailerLine(count);
}
