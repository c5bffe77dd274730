import type { InventoryReader } from "../../shared/resources/answers/reading.ts";
import { recordKey } from "../../shared/resources/inventory.ts";
import { type Kind, kindKey, type ResourceRecord } from "../../shared/resources/kind.ts";
import { decodeChunk } from "./chunks.ts";

/** Reads stored records a chunk at a time, so that a page of 150,000 pods costs one chunk and a search little memory. */
export function createScan(sql: SqlStorage): InventoryReader["scan"] {
  const starts = new Map<string, string[]>();
  // Neighbouring namespaces and names mostly share a chunk, so each kind's latest is kept.
  const latest = new Map<string, { first: string; records: ResourceRecord[] }>();

  function startsOf(kind: string): string[] {
    const query = () => sql.exec<{ first: string }>("SELECT first FROM chunks WHERE kind = ? ORDER BY first", kind);
    const found = starts.get(kind) ?? Array.from(query(), ({ first }) => first);
    starts.set(kind, found);
    return found;
  }

  function chunkAt(kind: string, first: string): ResourceRecord[] {
    const kept = latest.get(kind);
    if (kept?.first === first) return kept.records;
    const { body } = sql
      .exec<{ body: string }>("SELECT body FROM chunks WHERE kind = ? AND first = ?", kind, first)
      .one();
    const records = decodeChunk(body);
    latest.set(kind, { first, records });
    return records;
  }

  return function* scan<R extends ResourceRecord>(kind: Kind<R>, from: string) {
    const firsts = startsOf(kindKey(kind));
    for (const first of firsts.slice(firsts.findLastIndex((key) => key <= from))) {
      // Whatever is stored under a kind was made by that kind's `read`.
      const records = chunkAt(kindKey(kind), first) as R[];
      const start = first >= from ? 0 : records.findIndex((record) => recordKey(record) >= from);
      if (start >= 0) yield* records.slice(start);
    }
  };
}
