import { recordKey } from "../../shared/resources/inventory.ts";
import type { ResourceRecord } from "../../shared/resources/kind.ts";

/*
 * Records are stored in chunks, because a row for each would make a relist cost a row write a pod.
 * A chunk holds each distinct sub-object once, and a record refers to it as `[index]`. Sorted by name, replicas
 * are neighbours, so they share their labels, requests and constraints, in storage and again in memory.
 */

const MEAN_RECORDS = 512;
/** In UTF-16 units, so that even at three bytes each a chunk stays under the 2 MB of a row. */
const MOST_CHARACTERS = 500_000;

class ChunkWriter {
  size = 0;
  private readonly rows: string[] = [];
  private readonly parts = new Map<string, number>();
  private readonly known = new Map<object, [number]>();

  add(record: ResourceRecord): void {
    const row: Record<string, unknown> = { ...record };
    for (const field in row) {
      const value = row[field];
      if (typeof value === "object" && value !== null) row[field] = this.known.get(value) ?? this.share(value);
    }
    const text = JSON.stringify(row);
    this.size += text.length;
    this.rows.push(text);
  }

  private share(value: object): [number] {
    const text = JSON.stringify(value);
    const index = this.parts.get(text) ?? this.parts.size;
    if (index === this.parts.size) {
      this.parts.set(text, index);
      this.size += text.length;
    }
    const reference: [number] = [index];
    this.known.set(value, reference);
    return reference;
  }

  toString(): string {
    return `{"parts":[${[...this.parts.keys()].join()}],"rows":[${this.rows.join()}]}`;
  }
}

export function decodeChunk(body: string): ResourceRecord[] {
  const { parts, rows }: { parts: unknown[]; rows: (ResourceRecord & Record<string, unknown>)[] } = JSON.parse(body);
  for (const row of rows) {
    for (const field in row) {
      const value = row[field];
      if (Array.isArray(value)) row[field] = parts[value[0]];
    }
  }
  return rows;
}

/** The same records as they would come back from storage: small, and sharing their equal parts. */
export function compact(records: readonly ResourceRecord[]): ResourceRecord[] {
  const writer = new ChunkWriter();
  for (const record of records) writer.add(record);
  return decodeChunk(writer.toString());
}

/** Names decide where chunks begin, so adding or removing a record changes one chunk and moves no other. */
export function* encodeChunks(sorted: readonly ResourceRecord[]): Generator<{ first: string; body: string }> {
  let writer = new ChunkWriter();
  let first = "";
  for (const record of sorted) {
    if (writer.size > MOST_CHARACTERS || (writer.size > 0 && isBoundary(record.name))) {
      yield { first, body: writer.toString() };
      writer = new ChunkWriter();
      first = recordKey(record);
    }
    writer.add(record);
  }
  if (writer.size > 0) yield { first, body: writer.toString() };
}

/** FNV-1a. */
function isBoundary(name: string): boolean {
  let hash = 0x811c9dc5;
  for (let index = 0; index < name.length; index++) hash = Math.imul(hash ^ name.charCodeAt(index), 0x01000193);
  return (hash >>> 8) % MEAN_RECORDS === 0;
}
