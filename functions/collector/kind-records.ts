import { sortBy } from "../../shared/lib/collections.ts";
import { findRecord, type RecordSource, recordKey } from "../../shared/resources/inventory.ts";
import type { Kind, ResourceRecord } from "../../shared/resources/kind.ts";
import { bitOf, MARKS, type RecordMark } from "../../shared/resources/marks.ts";
import { decodeBlock } from "./blocks.ts";
import { type RecordEdit, recordIn } from "./change-log.ts";
import { type Block, blocksOf, ChunkWriter, type EncodedChunk, type Span, spanAt } from "./chunks.ts";

/** Where a chunk is: in the row `id`, or in `body` until it is committed. */
export interface ChunkRef extends Span {
  size: number;
  id?: number;
  body?: string;
}

/** What a kind's records keep in memory between two reads. It can be dropped at any time. */
export interface ReadCache {
  edits?: { byKey: Map<string, RecordEdit>; sorted: RecordEdit[] };
  chunk?: { ref: ChunkRef; blocks: Block[] };
  block?: { of: Block; records: ResourceRecord[] };
}

export interface RecordStorage {
  bodyOf(id: number): string;
  /** The edits of a kind that the log has from this line on. */
  logged(kind: Kind, from: number): RecordEdit[];
  cacheOf(records: KindRecords): ReadCache;
}

/** One block, with the edits that fall between its first key and the next block's. */
interface Piece {
  block?: Block;
  edits: RecordEdit[];
}

/** One kind's records at one moment: its chunks, then its edits in the log, then those that are not committed yet. */
export class KindRecords implements RecordSource {
  constructor(
    private readonly storage: RecordStorage,
    readonly kind: Kind,
    readonly chunks: readonly ChunkRef[] = [],
    /** The line of the log at which its edits begin. */
    readonly logFrom?: number,
    readonly pending: readonly RecordEdit[] = [],
  ) {}

  with(edits: readonly RecordEdit[]): KindRecords {
    return new KindRecords(this.storage, this.kind, this.chunks, this.logFrom, this.pending.concat(edits));
  }

  get(key: string): ResourceRecord | undefined {
    const edit = this.edits().byKey.get(key);
    if (edit) return recordIn(edit);
    const ref = this.chunks[spanAt(this.chunks, key)];
    const blocks = ref ? this.blocksIn(ref) : [];
    const block = blocks[spanAt(blocks, key)];
    return block && findRecord(this.decoded(block), key);
  }

  *scan(from = ""): Generator<ResourceRecord> {
    let hasBegun = from === "";
    for (let index = spanAt(this.chunks, from); index < Math.max(1, this.chunks.length); index++) {
      for (const piece of this.piecesOf(index, from)) {
        for (const record of this.recordsIn(piece)) {
          hasBegun ||= recordKey(record) >= from;
          if (hasBegun) yield record;
        }
      }
    }
  }

  marked(mark: RecordMark): ResourceRecord[] {
    const bit = bitOf(mark);
    const hasBit = ({ marks }: { marks: number }) => (marks & bit) !== 0;
    const { byKey, sorted } = this.edits();
    const found = sorted.filter(hasBit).flatMap((edit) => recordIn(edit) ?? []);
    for (const ref of this.chunks.filter(hasBit)) {
      for (const block of this.blocksIn(ref).filter(hasBit)) {
        for (const record of decodeBlock(block.text))
          if (MARKS[mark](record, this.kind) && !byKey.has(recordKey(record))) found.push(record);
      }
    }
    return sorted.length > 0 ? sortBy(found, recordKey) : found;
  }

  /** The same records with every edit merged into the chunks. `write` stores a chunk that takes the place of `old`. */
  merged(write: (chunk: EncodedChunk, old: ChunkRef | undefined) => ChunkRef): KindRecords {
    const chunks: ChunkRef[] = [];
    for (let index = 0; index < Math.max(1, this.chunks.length); index++) {
      let old = this.chunks[index];
      if (this.editsOfChunk(index).length === 0) {
        if (old) chunks.push(old);
        continue;
      }
      const writer = new ChunkWriter(this.kind, (chunk) => {
        chunks.push(write(chunk, old));
        old = undefined;
      });
      for (const piece of this.piecesOf(index, "")) {
        if (piece.block && piece.edits.length === 0) writer.copy(piece.block);
        else for (const record of this.recordsIn(piece)) writer.add(record);
      }
      writer.end();
    }
    return new KindRecords(this.storage, this.kind, chunks);
  }

  /** A chunk's blocks, from the one that holds `from`. A kind with no chunk has one piece, of all its edits. */
  private *piecesOf(index: number, from: string): Generator<Piece> {
    const ref = this.chunks[index];
    const edits = this.editsOfChunk(index);
    if (!ref) return yield { edits };
    const blocks = this.blocksIn(ref);
    for (let at = spanAt(blocks, from); at < blocks.length; at++)
      yield { block: blocks[at], edits: editsOfSpan(edits, blocks, at) };
  }

  private editsOfChunk(index: number): RecordEdit[] {
    return editsOfSpan(this.edits().sorted, this.chunks, index);
  }

  private recordsIn({ block, edits }: Piece): readonly ResourceRecord[] {
    const stored = block ? this.decoded(block) : [];
    if (edits.length === 0) return stored;
    const edited = new Set(edits.map(({ key }) => key));
    const kept = stored.filter((record) => !edited.has(recordKey(record)));
    return sortBy([...kept, ...edits.flatMap((edit) => recordIn(edit) ?? [])], recordKey);
  }

  private edits() {
    const cache = this.storage.cacheOf(this);
    if (!cache.edits) {
      const logged = this.logFrom === undefined ? [] : this.storage.logged(this.kind, this.logFrom);
      const byKey = new Map(logged.concat(this.pending).map((edit) => [edit.key, edit]));
      cache.edits = { byKey, sorted: sortBy(byKey.values(), ({ key }) => key) };
    }
    return cache.edits;
  }

  private blocksIn(ref: ChunkRef): Block[] {
    const cache = this.storage.cacheOf(this);
    if (cache.chunk?.ref !== ref) cache.chunk = { ref, blocks: blocksOf(ref.body ?? this.storage.bodyOf(ref.id ?? 0)) };
    return cache.chunk.blocks;
  }

  private decoded(block: Block): ResourceRecord[] {
    const cache = this.storage.cacheOf(this);
    if (cache.block?.of !== block) cache.block = { of: block, records: decodeBlock(block.text) };
    return cache.block.records;
  }
}

/** The first span also takes the edits that come before it, and the last those that come after. */
function editsOfSpan(sorted: readonly RecordEdit[], spans: readonly Span[], index: number): RecordEdit[] {
  const [span, next] = [spans[index], spans[index + 1]];
  return sorted.slice(span && index > 0 ? editAt(sorted, span.first) : 0, next && editAt(sorted, next.first));
}

function editAt(sorted: readonly RecordEdit[], key: string): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle]?.key ?? key) < key) low = middle + 1;
    else high = middle;
  }
  return low;
}
