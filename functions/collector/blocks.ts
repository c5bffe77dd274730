import type { ResourceRecord } from "../../shared/resources/kind.ts";

/*
 * A block is a few neighbouring records, and the least that can be decoded. It holds each distinct sub-object once, and
 * a row refers to it as `[index]`. In a run of records with the same fields, each row holds only what differs from the
 * one before. What is stored once is also shared again in memory.
 */

type Fields = Record<string, unknown>;
type Reference = [index: number];

export class BlockWriter {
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

export function decodeBlock(text: string): ResourceRecord[] {
  const { parts, runs }: { parts: unknown[]; runs: (ResourceRecord & Fields)[][] } = JSON.parse(text);
  const records: ResourceRecord[] = [];
  for (const rows of runs) {
    let previous: (ResourceRecord & Fields) | undefined;
    for (const row of rows) {
      const record = previous ? { ...previous } : row;
      for (const field in row) {
        const value = row[field];
        record[field] = Array.isArray(value) ? parts[value[0]] : value;
      }
      records.push(record);
      previous = record;
    }
  }
  return records;
}
