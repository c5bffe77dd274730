import { recordKey } from "../../shared/resources/inventory.ts";
import type { ResourceRecord } from "../../shared/resources/kind.ts";

/*
 * Records are stored in chunks, because a row for each would make a relist cost a row write a pod.
 * A chunk holds each distinct sub-object once, and a row refers to it as `[index]`. Sorted by name, replicas are
 * neighbours, so in a run of records with the same fields each row holds only what differs from the one before.
 * What is stored once is also shared again in memory.
 */

const MEAN_RECORDS = 512;
/** In UTF-16 units, so that even at three bytes each a chunk stays under the 2 MB of a row. */
const MOST_CHARACTERS = 500_000;

type Fields = Record<string, unknown>;
type Reference = [index: number];

class ChunkWriter {
  size = 0;
  private readonly runs: string[][] = [];
  private readonly parts = new Map<string, Reference>();
  private readonly known = new Map<object, Reference>();
  private previous: Fields = {};

  add(record: ResourceRecord): void {
    const fields = record as ResourceRecord & Fields;
    const continues = haveSameFields(fields, this.previous);
    const before = continues ? this.previous : {};
    const row: Fields = {};
    for (const field in fields) {
      if (fields[field] === before[field]) continue;
      const value = this.stored(fields[field]);
      if (value !== this.stored(before[field])) row[field] = value;
    }
    const text = JSON.stringify(row);
    this.size += text.length;
    this.previous = fields;
    if (continues) this.runs.at(-1)?.push(text);
    else this.runs.push([text]);
  }

  private stored(value: unknown): unknown {
    return typeof value === "object" && value !== null ? (this.known.get(value) ?? this.share(value)) : value;
  }

  private share(value: object): Reference {
    const text = JSON.stringify(value);
    let reference = this.parts.get(text);
    if (!reference) {
      reference = [this.parts.size];
      this.parts.set(text, reference);
      this.size += text.length;
    }
    this.known.set(value, reference);
    return reference;
  }

  toString(): string {
    return `{"parts":[${[...this.parts.keys()].join()}],"runs":[${this.runs.map((rows) => `[${rows.join()}]`).join()}]}`;
  }
}

function haveSameFields(a: Fields, b: Fields): boolean {
  for (const field in a) if (a[field] !== undefined && b[field] === undefined) return false;
  for (const field in b) if (b[field] !== undefined && a[field] === undefined) return false;
  return true;
}

/** Every pod would otherwise hold its own copy of its node's name. Give one to all the chunks of a kind. */
export class NodeNames {
  private readonly known = new Map<unknown, unknown>();

  shared(name: unknown): unknown {
    const known = this.known.get(name);
    if (known === undefined) this.known.set(name, name);
    return known ?? name;
  }
}

export function decodeChunk(body: string, nodeNames = new NodeNames()): ResourceRecord[] {
  const { parts, runs }: { parts: unknown[]; runs: (ResourceRecord & Fields)[][] } = JSON.parse(body);
  const records: ResourceRecord[] = [];
  for (const rows of runs) {
    let previous: (ResourceRecord & Fields) | undefined;
    for (const row of rows) {
      const record = previous ? { ...previous } : row;
      for (const field in row) {
        const value = row[field];
        if (Array.isArray(value)) record[field] = parts[value[0]];
        else record[field] = field === "nodeName" ? nodeNames.shared(value) : value;
      }
      records.push(record);
      previous = record;
    }
  }
  return records;
}

/** The same records as they would come back from storage: small, and sharing their equal parts. */
export function compact(records: readonly ResourceRecord[], nodeNames?: NodeNames): ResourceRecord[] {
  const writer = new ChunkWriter();
  for (const record of records) writer.add(record);
  return decodeChunk(writer.toString(), nodeNames);
}

/**
 * A chunk begins at each name with a certain hash, so adding or removing a record changes one chunk and moves no other.
 * A chunk that still holds the same record objects as when it was `decoded` is unchanged, and is yielded without a body.
 */
export function* encodeChunks(
  sorted: readonly ResourceRecord[],
  decoded?: ReadonlyMap<string, readonly ResourceRecord[]>,
): Generator<{ first: string; body?: string }> {
  for (const [index, records] of groupsOf(sorted).entries()) {
    const first = index > 0 && records[0] ? recordKey(records[0]) : "";
    const before = decoded?.get(first);
    if (before?.length === records.length && before.every((record, at) => record === records[at])) yield { first };
    else yield* encodeGroup(records, first);
  }
}

function groupsOf(sorted: readonly ResourceRecord[]): ResourceRecord[][] {
  const groups: ResourceRecord[][] = [];
  for (const record of sorted) {
    if (groups.length === 0 || isBoundary(record.name)) groups.push([]);
    groups.at(-1)?.push(record);
  }
  return groups;
}

/** One chunk, unless that would outgrow a row. */
function* encodeGroup(records: readonly ResourceRecord[], start: string) {
  let writer = new ChunkWriter();
  let first = start;
  for (const record of records) {
    if (writer.size > MOST_CHARACTERS) {
      yield { first, body: writer.toString() };
      writer = new ChunkWriter();
      first = recordKey(record);
    }
    writer.add(record);
  }
  yield { first, body: writer.toString() };
}

/** FNV-1a. */
function isBoundary(name: string): boolean {
  let hash = 0x811c9dc5;
  for (let index = 0; index < name.length; index++) hash = Math.imul(hash ^ name.charCodeAt(index), 0x01000193);
  return (hash >>> 8) % MEAN_RECORDS === 0;
}
