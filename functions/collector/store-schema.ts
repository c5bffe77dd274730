import { getLong, putLong } from "../long-values.ts";

export const STORE_SCHEMA = `
  CREATE TABLE chunks (kind TEXT NOT NULL, first TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (kind, first));
`;

/** Every mark, because what a block of format 1 holds is not known without decoding it. */
const ANY_MARK = 255;

/** A chunk of format 1 becomes a chunk of one block, so the records can be read until the cluster is next listed. */
export function splitIntoBlocks({ sql, kv }: Pick<DurableObjectStorage, "sql" | "kv">): void {
  sql.exec(`
    ALTER TABLE chunks RENAME TO old_chunks;
    CREATE TABLE chunks (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, body TEXT NOT NULL) STRICT;
    CREATE TABLE change_log (id INTEGER PRIMARY KEY, body TEXT NOT NULL) STRICT;
    INSERT INTO chunks
      SELECT rowid, kind, json_array(json_array(first, ${ANY_MARK})) || char(10) || body FROM old_chunks;
  `);
  const rows = sql.exec<{ id: number; kind: string; first: string; size: number }>(
    "SELECT rowid AS id, kind, first, length(body) AS size FROM old_chunks ORDER BY kind, first",
  );
  const kinds: Record<string, { revision: number; chunks: object[] }> = {};
  for (const { kind, ...chunk } of rows) {
    kinds[kind] ??= { revision: 0, chunks: [] };
    kinds[kind].chunks.push({ ...chunk, marks: ANY_MARK });
  }
  sql.exec("DROP TABLE old_chunks");
  const state = getLong<object>(kv, "state");
  if (state)
    putLong(kv, "state", { ...state, layout: { revision: 0, kinds, log: { lines: 0, size: 0 }, summaries: {} } });
}
