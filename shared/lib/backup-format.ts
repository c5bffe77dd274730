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

export function* backupLines(rows: Iterable<BackupRow>): Generator<string> {
  yield `${JSON.stringify({ fleetlamp: "backup", version: BACKUP_VERSION })}\n`;
  let count = 0;
  for (const row of rows) {
    count++;
    yield `${JSON.stringify(row)}\n`;
  }
  yield `${JSON.stringify({ end: true, rows: count })}\n`;
}
