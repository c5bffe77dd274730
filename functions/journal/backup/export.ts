import * as z from "zod";
import { BACKUP_HEADER_LINE, BackupRow, trailerLine } from "../../../shared/lib/backup-format.ts";
import { DomainError } from "../../../shared/lib/errors.ts";
import { parseJson } from "../../../shared/lib/json.ts";
import { decodeCursor, encodeCursor } from "../../../shared/lib/paging.ts";
import { isSubscribersTable } from "../../../shared/subscribers/backup.ts";
import { subscribersOf } from "../../objects.ts";
import type { JournalContext } from "../context.ts";
import { letOthersRun } from "../slices.ts";
import { columnsOf } from "./rows.ts";
import { BACKUP_TABLES } from "./tables.ts";

const ROWS_A_SLICE = 200;
/** In characters, before compression. */
const PART_SIZE = 4_000_000;
/** A cursor travels in a header and a query. */
const LONGEST_CURSOR = 2000;

/** How far an export has come: the key of the last row that it wrote, and how many rows that makes. */
const ExportPosition = z.object({ table: z.string(), key: z.array(BackupRow.shape.row.valueType), rows: z.int() });
type ExportPosition = z.infer<typeof ExportPosition>;

/** The backup's text in slices, from its start or from a position. The last slice has no position. */
export async function* exportSlices({ sql, env }: JournalContext, from?: ExportPosition) {
  const tables = [...BACKUP_TABLES.keys()];
  let rows = from?.rows ?? 0;
  if (!from) yield { text: BACKUP_HEADER_LINE };
  for (const table of tables.slice(from ? tables.indexOf(from.table) : 0)) {
    let key = table === from?.table ? from.key : undefined;
    for (;;) {
      const next = isSubscribersTable(table)
        ? await subscribersOf(env).backup.rowsAfter(table, String(key?.[0] ?? ""))
        : await rowsAfter(sql, table, key);
      if (next.rows.length === 0) break;
      key = next.key;
      rows += next.rows.length;
      const text = next.rows.map((row) => `${JSON.stringify({ table, row })}\n`).join("");
      yield { text, position: { table, key, rows } };
    }
  }
  yield { text: trailerLine(rows) };
}

/** Pages by primary key, so that no SQL cursor stays open while a slow client downloads. */
async function rowsAfter(sql: SqlStorage, table: string, after?: ExportPosition["key"]) {
  await letOthersRun();
  const names = columnsOf(sql, table)
    .filter(({ pk }) => pk > 0)
    .sort((a, b) => a.pk - b.pk)
    .map(({ name }) => name);
  if (after && after.length !== names.length) throw notAPart();
  const columns = names.map((name) => `"${name}"`).join();
  const where = after ? `WHERE (${columns}) > (${names.map(() => "?").join()})` : "";
  const query = `SELECT * FROM ${table} ${where} ORDER BY ${columns} LIMIT ${ROWS_A_SLICE}`;
  const rows = sql.exec<BackupRow["row"]>(query, ...(after ?? [])).toArray();
  return { rows, key: names.map((name) => rows.at(-1)?.[name] ?? null) };
}

/** The first part, or the one that a cursor names. The cursor holds all the state, so a part can be asked for again. */
export async function exportPart(
  context: JournalContext,
  cursor?: string,
): Promise<{ texts: string[]; next?: string }> {
  const texts: string[] = [];
  let size = 0;
  for await (const { text, position } of exportSlices(context, cursor === undefined ? undefined : positionIn(cursor))) {
    texts.push(text);
    size += text.length;
    const next = position && size >= PART_SIZE ? encodeCursor(JSON.stringify(position)) : undefined;
    if (next && next.length <= LONGEST_CURSOR) return { texts, next };
  }
  return { texts };
}

function positionIn(cursor: string): ExportPosition {
  const position = ExportPosition.safeParse(parseJson(decodeCursor(cursor))).data;
  if (!position || !BACKUP_TABLES.has(position.table)) throw notAPart();
  return position;
}

const notAPart = () =>
  new DomainError("cursor_invalid", "That names no part of an export. Start again with part=first.");
