import { RpcTarget } from "cloudflare:workers";
import { ZodError } from "zod";
import {
  BACKUP_VERSION,
  BackupHeader,
  BackupRow,
  BackupTrailer,
  backupLines,
  type ImportResult,
} from "../../../shared/lib/backup-format.ts";
import { DomainError, describeIssues, isDomainError, messageOf } from "../../../shared/lib/errors.ts";
import { parseJson } from "../../../shared/lib/json.ts";
import { DAY } from "../../../shared/lib/time.ts";
import { linesOf } from "../../lines.ts";
import type { JournalContext } from "../context.ts";
import type { StatusHistory } from "../status/history.ts";
import { BACKUP_TABLES } from "./tables.ts";
import { upgradeRow } from "./upgrades.ts";

export const BACKUP_SCHEMA = "CREATE TABLE staged (import REAL NOT NULL, line TEXT NOT NULL) STRICT;";

const ROWS_AT_A_TIME = 500;

const refused = (message: string) => new DomainError("backup_invalid", `${message} Nothing was imported.`);

export class Backup extends RpcTarget {
  constructor(
    private readonly context: JournalContext,
    private readonly history: StatusHistory,
    private readonly onImported: () => void,
  ) {
    super();
  }

  export(): ReadableStream<Uint8Array> {
    this.context.transaction(() => this.history.flush(Date.now()));
    const lines = backupLines(this.rows());
    const encoder = new TextEncoder();
    return new ReadableStream({
      type: "bytes",
      pull(controller) {
        let text = "";
        for (let next = lines.next(); !next.done; next = lines.next()) {
          text += next.value;
          if (text.length > 65_536) return controller.enqueue(encoder.encode(text));
        }
        if (text) controller.enqueue(encoder.encode(text));
        controller.close();
      },
    });
  }

  /**
   * Adds the rows that are missing, and overwrites none. The whole file is checked and staged in a table before any
   * row is applied, because it may be cut short, and may be too large for memory.
   */
  async import(body: ReadableStream<Uint8Array>): Promise<ImportResult> {
    const id = Date.now() + Math.random();
    try {
      await this.stage(body, id);
      const result = this.context.transaction(() => this.apply(id));
      this.onImported();
      return result;
    } catch (error) {
      // Read the rest of the upload. Dropping it would reset the connection before the sender got the error.
      await body.pipeTo(new WritableStream()).catch(() => undefined);
      throw isDomainError(error) && error.code === "backup_invalid"
        ? error
        : refused(`The backup could not be stored: ${messageOf(error)}.`);
    } finally {
      this.context.sql.exec("DELETE FROM staged WHERE import = ?", id);
    }
  }

  /** Removes the staged rows of imports that a restart interrupted. */
  prune(now: number): void {
    this.context.sql.exec("DELETE FROM staged WHERE import < ?", now - DAY);
  }

  private columnsOf(table: string) {
    return this.context.sql.exec<{ name: string; pk: number }>(`PRAGMA table_info(${table})`).toArray();
  }

  /** Pages through each table by primary key, so that no cursor stays open while a slow client downloads. */
  private *rows(): Generator<BackupRow> {
    for (const table of BACKUP_TABLES.keys()) {
      const key = this.columnsOf(table)
        .filter(({ pk }) => pk > 0)
        .sort((a, b) => a.pk - b.pk)
        .map(({ name }) => name);
      const columns = key.map((name) => `"${name}"`).join();
      let last: BackupRow["row"] | undefined;
      do {
        const after = last ? `WHERE (${columns}) > (${key.map(() => "?").join()})` : "";
        const query = `SELECT * FROM ${table} ${after} ORDER BY ${columns} LIMIT ${ROWS_AT_A_TIME}`;
        const rows = this.context.sql
          .exec<BackupRow["row"]>(query, ...(last ? key.map((name) => last?.[name]) : []))
          .toArray();
        for (const row of rows) yield { table, row };
        last = rows.at(-1);
      } while (last);
    }
  }

  private async stage(body: ReadableStream<Uint8Array>, id: number): Promise<void> {
    let number = 0;
    let version = BACKUP_VERSION;
    let rows: number | undefined;
    for await (const lines of linesOf(body.values({ preventCancel: true }), { lastMayBeOpen: true })) {
      for (const line of lines) {
        const value = parseJson(line);
        if (++number === 1) version = versionOf(value);
        else if (rows !== undefined) throw refused(`Line ${number} follows the end of the backup.`);
        else if (BackupTrailer.safeParse(value).success) rows = BackupTrailer.parse(value).rows;
        else
          this.context.sql.exec(
            "INSERT INTO staged VALUES (?, ?)",
            id,
            JSON.stringify(readRow(value, version, number)),
          );
      }
    }
    if (rows === undefined) throw refused("The backup is cut short: its last line is missing.");
    if (rows !== number - 2) throw refused(`The backup should hold ${rows} rows, but holds ${number - 2}.`);
  }

  private apply(id: number): ImportResult {
    const { sql } = this.context;
    const result = { imported: 0, skipped: 0 };
    const columns = new Map(
      [...BACKUP_TABLES.keys()].map((table) => [table, this.columnsOf(table).map(({ name }) => name)]),
    );
    for (const { line } of sql.exec<{ line: string }>("SELECT line FROM staged WHERE import = ? ORDER BY rowid", id)) {
      const { table, row }: BackupRow = JSON.parse(line);
      // Names in the statement come from our own schema, never from the file.
      const values = (columns.get(table) ?? []).map((name) => row[name] ?? null);
      const { rowsWritten } = sql.exec(
        `INSERT INTO ${table} VALUES (${values.map(() => "?").join()}) ON CONFLICT DO NOTHING`,
        ...values,
      );
      result[rowsWritten > 0 ? "imported" : "skipped"]++;
    }
    return result;
  }
}

function versionOf(value: unknown): number {
  const header = BackupHeader.safeParse(value).data;
  if (!header) throw refused("This is not a Fleetlamp backup. Make one with `fleetlamp export`.");
  if (header.version > BACKUP_VERSION)
    throw refused(`This backup has format ${header.version}, from a later Fleetlamp. Upgrade to import it.`);
  return header.version;
}

/** One line's row, checked and in the current format. */
function readRow(value: unknown, version: number, line: number): BackupRow {
  const written = BackupRow.safeParse(value).data;
  if (!written) throw refused(`Line ${line} is damaged or cut short.`);
  const schema = BACKUP_TABLES.get(written.table);
  if (!schema) throw refused(`Line ${line} is for the unknown table "${written.table}".`);
  try {
    const current = upgradeRow(written, version);
    schema.parse(current.row);
    return current;
  } catch (error) {
    if (!(error instanceof ZodError)) throw error;
    throw refused(`Line ${line} is not a row of ${written.table}: ${describeIssues(error)}.`);
  }
}
