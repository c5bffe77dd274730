import {
  type BackupRow,
  BackupTrailer,
  type ImportProgress,
  type ImportResult,
} from "../../../shared/lib/backup-format.ts";
import { isObject } from "../../../shared/lib/collections.ts";
import { DomainError, isDomainError, messageOf, notFound } from "../../../shared/lib/errors.ts";
import { parseJson } from "../../../shared/lib/json.ts";
import { DAY } from "../../../shared/lib/time.ts";
import { isSubscribersTable } from "../../../shared/subscribers/backup.ts";
import { linesOf } from "../../lines.ts";
import { logError } from "../../log.ts";
import { subscribersOf } from "../../objects.ts";
import type { JournalContext } from "../context.ts";
import { letOthersRun, type SlicedWork, writeInSlices } from "../slices.ts";
import { backupRefused, checkColumns, columnsOf, readRow, type TableColumn, versionInHeader } from "./rows.ts";

/** A slice of a file is checked, staged and applied together. It ends at whichever of these it reaches first. */
const SLICE = { lines: 200, characters: 200_000 };

const PREFIX = "import/";

interface StoredImport extends ImportProgress {
  /** Marks its rows in `staged`. It is the time at which the import began, made unique by a fraction. */
  key: number;
  lines: number;
  /** How many of those lines were in the parts that arrived whole. */
  linesInParts: number;
  version?: number;
  /** The count in its trailer, once that has arrived. */
  promised?: number;
}

/**
 * A backup is checked and staged in a table as it arrives, and none of it is applied until all of it is there. From
 * then on it is applied to the end, a slice at a time, even across a restart.
 */
export class Imports {
  private readonly columns = new Map<string, TableColumn[]>();
  private applying: Promise<void> | undefined;
  private hasWork = true;

  constructor(
    private readonly context: JournalContext,
    private readonly onImported: () => void,
  ) {}

  progress(id: string): ImportProgress {
    const { state, parts, rows, imported, skipped } = this.get(id);
    return { state, parts, rows, imported, skipped };
  }

  /** A part that is already here is skipped, in whole or as far as it came. A fault in the file ends the import. */
  async receive(id: string, part: number, body: ReadableStream<Uint8Array>): Promise<void> {
    const known = this.find(id);
    const started = part === 1 && (!known || known.state === "done") ? this.start(id) : this.get(id);
    if (part <= started.parts) return;
    if (started.state !== "receiving" || part > started.parts + 1)
      throw new DomainError("conflict", `This import has ${started.parts} parts, and cannot take part ${part}.`);

    let before = started.linesInParts;
    for await (const lines of slicesOf(body)) {
      await this.endingOnFault(id, () => this.stage(id, lines, before));
      before += lines.length;
      await letOthersRun();
    }
    const stored = this.get(id);
    if (stored.parts < part) this.put(id, { ...stored, parts: part, linesInParts: stored.lines });
  }

  /** The point of no return: refuses a file that is not whole, and otherwise commits to applying it. */
  async commit(id: string): Promise<void> {
    await this.endingOnFault(id, () => {
      const stored = this.get(id);
      const { state, promised, rows } = stored;
      if (state !== "receiving") return;
      if (promised === undefined) throw backupRefused("The backup is cut short: its last line is missing.");
      if (promised !== rows) throw backupRefused(`The backup should hold ${promised} rows, but holds ${rows}.`);
      this.put(id, { ...stored, state: "applying" });
      this.hasWork = true;
    });
  }

  /** Resolves when no committed import is left. If storage fails, the next call goes on from there. */
  applied(): Promise<void> {
    if (this.hasWork && !this.applying) {
      this.applying = this.applyAll().finally(() => {
        this.applying = undefined;
      });
      this.applying.catch((error) => logError("import_failed", error));
    }
    return this.applying ?? Promise.resolve();
  }

  /** An import that is being applied is left to finish. */
  async forget(id: string): Promise<void> {
    const stored = this.find(id);
    if (!stored || stored.state === "applying") return;
    this.context.kv.delete(PREFIX + id);
    await writeInSlices(this.context, this.unstage("import = ?", stored.key));
  }

  async prune(now: number): Promise<void> {
    for (const [id, { key }] of this.all()) if (key < now - DAY) await this.forget(id);
    // What is left belongs to no import: a restart interrupted its removal.
    const oldest = Math.min(now - DAY, ...this.all().map(([, { key }]) => key));
    await writeInSlices(this.context, this.unstage("import < ?", oldest));
  }

  private start(id: string): StoredImport {
    const counts = { parts: 0, rows: 0, imported: 0, skipped: 0, lines: 0, linesInParts: 0 };
    this.put(id, { state: "receiving", key: Date.now() + Math.random(), ...counts });
    return this.get(id);
  }

  /** `before` is the number of lines that precede these in the file. */
  private stage(id: string, lines: string[], before: number): void {
    const stored = this.get(id);
    const rows: string[] = [];
    for (const line of lines.slice(stored.lines - before)) {
      const value = parseJson(line);
      const number = ++stored.lines;
      const trailer = isObject(value) && "end" in value ? BackupTrailer.safeParse(value).data : undefined;
      if (stored.version === undefined) stored.version = versionInHeader(value);
      else if (stored.promised !== undefined) throw backupRefused(`Line ${number} follows the end of the backup.`);
      else if (trailer) stored.promised = trailer.rows;
      else {
        const row = readRow(value, stored.version, number);
        checkColumns(row, this.columnsOf(row.table), number);
        rows.push(JSON.stringify(row));
      }
    }
    this.context.transaction(() => {
      if (rows.length > 0) this.context.sql.exec("INSERT INTO staged VALUES (?, ?)", stored.key, rows.join("\n"));
      this.put(id, { ...stored, rows: stored.rows + rows.length });
    });
  }

  private async applyAll(): Promise<void> {
    for (;;) {
      const [id] = this.all().find(([, { state }]) => state === "applying") ?? [];
      this.hasWork = id !== undefined;
      if (id === undefined) return;
      let subscribers = await writeInSlices(this.context, this.apply(id));
      while (subscribers) {
        const restored = await subscribersOf(this.context.env).backup.restore(subscribers);
        subscribers = await writeInSlices(this.context, this.apply(id, restored));
      }
      this.onImported();
    }
  }

  /**
   * Stops at a slice that has rows for the Subscribers object, and returns those, because no transaction reaches that
   * object. The slice stays staged until this is called again with what became of them.
   */
  private *apply(id: string, restored?: ImportResult): SlicedWork<BackupRow[] | undefined> {
    const { sql } = this.context;
    const stored = this.get(id);
    const first = "SELECT rowid, line FROM staged WHERE import = ? ORDER BY rowid LIMIT 1";
    for (; ; restored = undefined) {
      const [slice] = sql.exec<{ rowid: number; line: string }>(first, stored.key).toArray();
      if (!slice) return void this.put(id, { ...stored, state: "done" });
      const rows = slice.line.split("\n").map((line): BackupRow => JSON.parse(line));
      const subscribers = rows.filter(({ table }) => isSubscribersTable(table));
      if (subscribers.length > 0 && !restored) return subscribers;

      for (const row of rows) if (!isSubscribersTable(row.table)) stored[this.insert(row) ? "imported" : "skipped"]++;
      stored.imported += restored?.imported ?? 0;
      stored.skipped += restored?.skipped ?? 0;
      sql.exec("DELETE FROM staged WHERE rowid = ?", slice.rowid);
      this.put(id, stored);
      yield;
    }
  }

  /** False if the row is here already. Names in the statement come from our own schema, never from the file. */
  private insert({ table, row }: BackupRow): boolean {
    const values = this.columnsOf(table).map(({ name }) => row[name] ?? null);
    const insert = `INSERT INTO ${table} VALUES (${values.map(() => "?").join()}) ON CONFLICT DO NOTHING`;
    return this.context.sql.exec(insert, ...values).rowsWritten > 0;
  }

  private *unstage(condition: string, key: number): SlicedWork {
    const remove = `DELETE FROM staged WHERE rowid IN (SELECT rowid FROM staged WHERE ${condition} LIMIT 20)`;
    while (this.context.sql.exec(remove, key).rowsWritten > 0) yield;
  }

  private async endingOnFault(id: string, run: () => void): Promise<void> {
    try {
      run();
    } catch (error) {
      if (isDomainError(error) && error.code === "backup_invalid") await this.forget(id);
      throw error;
    }
  }

  private columnsOf(table: string): TableColumn[] {
    const columns = this.columns.get(table) ?? columnsOf(this.context.sql, table);
    this.columns.set(table, columns);
    return columns;
  }

  private all(): [string, StoredImport][] {
    const entries = [...this.context.kv.list<StoredImport>({ prefix: PREFIX })];
    return entries.map(([key, stored]) => [key.slice(PREFIX.length), stored]);
  }

  private find(id: string): StoredImport | undefined {
    return this.context.kv.get<StoredImport>(PREFIX + id);
  }

  private get(id: string): StoredImport {
    const stored = this.find(id);
    if (!stored)
      throw notFound("There is no such import. It may have been refused or have expired: begin with part 1.");
    return stored;
  }

  private put(id: string, stored: StoredImport): void {
    this.context.kv.put(PREFIX + id, stored);
  }
}

async function* slicesOf(body: ReadableStream<Uint8Array>): AsyncGenerator<string[]> {
  let slice: string[] = [];
  let characters = 0;
  try {
    for await (const lines of linesOf(body.values({ preventCancel: true }), { lastMayBeOpen: true })) {
      for (const line of lines) {
        characters += line.length;
        if (slice.length > 0 && (slice.length >= SLICE.lines || characters > SLICE.characters)) {
          yield slice;
          [slice, characters] = [[], line.length];
        }
        slice.push(line);
      }
    }
  } catch (error) {
    throw backupRefused(`The backup could not be read: ${messageOf(error).replace(/\.$/, "")}.`);
  }
  yield slice;
}
