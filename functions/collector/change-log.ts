import { recordKey } from "../../shared/resources/inventory.ts";
import type { Kind, ResourceRecord } from "../../shared/resources/kind.ts";
import { marksOf } from "../../shared/resources/marks.ts";
import { MOST_CHARACTERS } from "./chunks.ts";

/** The new state of one object. */
export interface RecordEdit {
  key: string;
  marks: number;
  /** Its record as JSON. Empty when the object is gone, or can no longer be read. */
  text: string;
}

export const editOf = (record: ResourceRecord, kind: Kind): RecordEdit => ({
  key: recordKey(record),
  marks: marksOf(record, kind),
  text: JSON.stringify(record),
});

export const deletionOf = (key: string): RecordEdit => ({ key, marks: 0, text: "" });

export const recordIn = ({ text }: RecordEdit): ResourceRecord | undefined => (text ? JSON.parse(text) : undefined);

/*
 * Changes that are spread over a cluster touch every chunk, so they are appended to a log and merged into the chunks
 * only now and then. The log has a line for each edit, and all kinds share its rows.
 */

export const lineOf = (kind: string, { key, marks, text }: RecordEdit): string =>
  `${kind}\t${marks}\t${JSON.stringify(key)}\t${text}\n`;

export function editsIn(lines: readonly string[], kind: string): RecordEdit[] {
  const prefix = `${kind}\t`;
  return lines.flatMap((line) => {
    if (!line.startsWith(prefix)) return [];
    const [, marks, key = "", text = ""] = line.split("\t");
    return { key: JSON.parse(key), marks: Number(marks), text };
  });
}

export function readLog(sql: SqlStorage): string[] {
  const rows = sql.exec<{ body: string }>("SELECT body FROM change_log ORDER BY id");
  return Array.from(rows, ({ body }) => body.split("\n").slice(0, -1)).flat();
}

/** Fills the last row before it begins another, because deleting a row costs as much as writing one. */
export function appendToLog(sql: SqlStorage, lines: readonly string[]): void {
  let text = "";
  function write() {
    const extend = `UPDATE change_log SET body = body || ?
      WHERE id = (SELECT max(id) FROM change_log) AND length(body) <= ?`;
    if (sql.exec(extend, text, MOST_CHARACTERS - text.length).rowsWritten === 0)
      sql.exec("INSERT INTO change_log (body) VALUES (?)", text);
    text = "";
  }
  for (const line of lines) {
    if (text && text.length + line.length > MOST_CHARACTERS) write();
    text += line;
  }
  if (text) write();
}
