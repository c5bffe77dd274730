import { RecordStore } from "../../functions/collector/store.ts";
import { kindKey } from "../../shared/resources/kind.ts";
import { KINDS } from "../../shared/resources/registry.ts";

/** A Durable Object's storage in memory, which knows only the statements of `RecordStore`. */
export function memoryStorage({ chunks = new Map(), log = [], values = new Map() } = {}) {
  const storage = { chunks, log, values, rowsWritten: 0 };
  function written(rows, result = []) {
    storage.rowsWritten += rows;
    return Object.assign(result, { rowsWritten: rows });
  }
  const statements = {
    "SELECT body FROM chunks": (id) => [{ body: chunks.get(id) }],
    "INSERT INTO chunks"(_, body) {
      const id = Math.max(0, ...chunks.keys()) + 1;
      chunks.set(id, body);
      return written(1, [{ id }]);
    },
    "UPDATE chunks": (body, id) => written(chunks.has(id) && chunks.get(id) !== body && chunks.set(id, body) ? 1 : 0),
    "DELETE FROM chunks": (used) =>
      written([...chunks.keys()].filter((id) => !JSON.parse(used).includes(id) && chunks.delete(id)).length),
    "SELECT body FROM change_log": () => log.map((body) => ({ body })),
    "INSERT INTO change_log": (text) => log.push(text) && written(1),
    "UPDATE change_log": (text, most) => written(log.at(-1)?.length <= most && log.push(log.pop() + text) ? 1 : 0),
    "DELETE FROM change_log": () => written(log.splice(0).length),
  };
  function exec(query, ...parameters) {
    const rows = statements[Object.keys(statements).find((start) => query.startsWith(start))](...parameters);
    return Object.assign(rows, { one: () => rows[0] });
  }
  const kv = {
    get: (key) => values.get(key),
    put: (key, value) => values.set(key, value),
    delete: (key) => values.delete(key),
  };
  return Object.assign(storage, { sql: { exec }, kv });
}

/** Every record that a rigged Fleetlamp has committed for a cluster, each with its kind. */
export async function storedRecords(lamp, cluster) {
  const chunks = new Map((await lamp.sql(cluster, "SELECT * FROM chunks")).map(({ id, body }) => [id, body]));
  const log = (await lamp.sql(cluster, "SELECT body FROM change_log ORDER BY id")).map(({ body }) => body);
  const values = new Map([["state", await lamp.value(cluster, "state")]]);
  const store = new RecordStore(memoryStorage({ chunks, log, values }), KINDS);
  return KINDS.flatMap((kind) => Array.from(store.records(kind).scan(), (record) => [kindKey(kind), record]));
}
