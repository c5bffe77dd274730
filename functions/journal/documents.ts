import * as z from "zod";
import type { BackupRow } from "../../shared/lib/backup-format.ts";
import { parseJson } from "../../shared/lib/json.ts";
import type { Migration } from "../migrate.ts";
import type { JournalContext } from "./context.ts";

export const documentTable = (name: string): string =>
  `CREATE TABLE ${name} (id TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT, WITHOUT ROWID;`;

/** A table of JSON values that is small enough to read whole, once each time the Journal wakes. */
export class Documents<T> {
  private cache: { generation: number; values: Map<string, T> } | undefined;

  constructor(
    private readonly context: JournalContext,
    private readonly table: string,
  ) {}

  all(): ReadonlyMap<string, T> {
    const generation = this.context.generation();
    if (this.cache?.generation !== generation) {
      const rows = this.context.sql.exec<{ id: string; body: string }>(`SELECT id, body FROM ${this.table}`);
      this.cache = { generation, values: new Map(rows.toArray().map(({ id, body }) => [id, JSON.parse(body)])) };
    }
    return this.cache.values;
  }

  values(): T[] {
    return [...this.all().values()];
  }

  put(id: string, value: T): void {
    this.context.sql.exec(
      `INSERT INTO ${this.table} VALUES (?, ?) ON CONFLICT DO UPDATE SET body = excluded.body`,
      id,
      JSON.stringify(value),
    );
    this.cache?.values.set(id, value);
  }

  delete(id: string): void {
    this.context.sql.exec(`DELETE FROM ${this.table} WHERE id = ?`, id);
    this.cache?.values.delete(id);
  }

  deleteWhere(test: (value: T, id: string) => boolean): void {
    for (const [id, value] of [...this.all()]) if (test(value, id)) this.delete(id);
  }
}

/** Checks an imported row of such a table. */
export const documentRow = (body: z.ZodType) =>
  z.object({ id: z.string(), body: z.string().transform(parseJson).pipe(body) });

type DocumentUpgrade = (document: unknown) => unknown;

/** Converts a row of such a table, from an older backup. */
export const upgradeDocumentRow = (upgrade: DocumentUpgrade) => (row: BackupRow["row"]) => ({
  ...row,
  body: JSON.stringify(upgrade(parseJson(String(row.body)))),
});

/** A migration step that rewrites every document of such a table. */
export function upgradeDocuments(table: string, upgrade: DocumentUpgrade): Migration {
  return ({ sql }) => {
    for (const row of sql.exec<{ id: string; body: string }>(`SELECT id, body FROM ${table}`).toArray()) {
      sql.exec(`UPDATE ${table} SET body = ? WHERE id = ?`, upgradeDocumentRow(upgrade)(row).body, row.id);
    }
  };
}
