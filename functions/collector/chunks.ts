import { recordKey } from "../../shared/resources/inventory.ts";
import type { Kind, ResourceRecord } from "../../shared/resources/kind.ts";
import { marksOf } from "../../shared/resources/marks.ts";
import { BlockWriter, decodeBlock } from "./blocks.ts";

/*
 * Records are stored in chunks, because a row for each would make a list cost a row write a pod. A chunk is a line for
 * each of its blocks, after a line that gives each block's first key and marks. So a look-up decodes only one block.
 */

const MEAN_RECORDS = 2048;
/** In UTF-16 units, so that even at three bytes each a chunk stays under the 2 MB of a row. */
export const MOST_CHARACTERS = 500_000;
/** A block of this size ends where the owner changes, so that replicas stay together. */
const SMALL_BLOCK = 2000;
const LARGE_BLOCK = 24_000;

/** Some records in key order. `first` is the key of the first, and `marks` has a bit for each mark that any has. */
export interface Span {
  first: string;
  marks: number;
}

export interface Block extends Span {
  text: string;
}

export interface EncodedChunk extends Span {
  body: string;
}

export function blocksOf(body: string): Block[] {
  const [header = "[]", ...lines] = body.split("\n");
  const spans: [string, number][] = JSON.parse(header);
  return spans.map(([first, marks], index) => ({ first, marks, text: lines[index] ?? "" }));
}

export const decodeChunk = (body: string): ResourceRecord[] => blocksOf(body).flatMap(({ text }) => decodeBlock(text));

/** The index of the span that holds this key, or would. */
export function spanAt(spans: readonly Span[], key: string): number {
  let low = 0;
  let high = spans.length;
  while (high - low > 1) {
    const middle = (low + high) >>> 1;
    if ((spans[middle]?.first ?? key) <= key) low = middle;
    else high = middle;
  }
  return low;
}

/**
 * Takes records in key order, and hands over each chunk as it fills. A chunk begins at each name with a certain hash, so
 * adding or removing a record leaves the other chunks as they were.
 */
export class ChunkWriter {
  private blocks: Block[] = [];
  private size = 0;
  private open: (Span & { writer: BlockWriter; owner?: string }) | undefined;

  constructor(
    private readonly kind: Kind,
    private readonly onChunk: (chunk: EncodedChunk) => void,
  ) {}

  add(record: ResourceRecord): void {
    const owner = record.owner?.name;
    // Kinds with no namespace, such as nodes, are read whole. Large blocks let them share more.
    const mayEnd = record.namespace !== undefined && (owner === undefined || owner !== this.open?.owner);
    if (isBoundary(record.name)) this.end();
    else if ((this.open?.writer.size ?? 0) > (mayEnd ? SMALL_BLOCK : LARGE_BLOCK)) this.endBlock();
    this.open ??= { first: recordKey(record), marks: 0, writer: new BlockWriter() };
    this.open.writer.add(record);
    this.open.marks |= marksOf(record, this.kind);
    this.open.owner = owner;
  }

  /** Takes a block that has not changed, without decoding it. */
  copy(block: Block): void {
    this.endBlock();
    this.append(block);
  }

  end(): void {
    this.endBlock();
    this.endChunk();
  }

  private endBlock(): void {
    if (!this.open) return;
    const { first, marks, writer } = this.open;
    this.open = undefined;
    this.append({ first, marks, text: writer.toString() });
  }

  private append(block: Block): void {
    const size = block.first.length + block.text.length;
    if (this.size + size > MOST_CHARACTERS) this.endChunk();
    this.blocks.push(block);
    this.size += size;
  }

  private endChunk(): void {
    const { blocks } = this;
    if (!blocks[0]) return;
    [this.blocks, this.size] = [[], 0];
    const header = JSON.stringify(blocks.map(({ first, marks }) => [first, marks]));
    this.onChunk({
      first: blocks[0].first,
      marks: blocks.reduce((bits, { marks }) => bits | marks, 0),
      body: [header, ...blocks.map(({ text }) => text)].join("\n"),
    });
  }
}

/** FNV-1a. */
function isBoundary(name: string): boolean {
  let hash = 0x811c9dc5;
  for (let index = 0; index < name.length; index++) hash = Math.imul(hash ^ name.charCodeAt(index), 0x01000193);
  return (hash >>> 8) % MEAN_RECORDS === 0;
}
