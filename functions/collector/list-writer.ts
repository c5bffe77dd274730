import { recordKey } from "../../shared/resources/inventory.ts";
import type { Kind, ResourceRecord } from "../../shared/resources/kind.ts";
import { editOf, type RecordEdit } from "./change-log.ts";
import { ChunkWriter, type EncodedChunk } from "./chunks.ts";
import { type ChunkRef, KindRecords, type RecordStorage } from "./kind-records.ts";

/** A list of one chunk this small waits in memory for the commit, which saves writing a row beside the old one. */
const MOST_HELD = 128_000;
const MOST_OUT_OF_ORDER = 2_000_000;

/** Writes a kind's list to storage as its pages arrive. The rows count for nothing until a commit refers to them. */
export class ListWriter {
  private chunks: ChunkRef[] = [];
  private readonly writer: ChunkWriter;
  private lastKey = "";
  private isFinishing = false;
  /** An API server lists in key order, but nothing makes an aggregated API or a proxy do so. */
  private outOfOrder: RecordEdit[] = [];
  private outOfOrderSize = 0;
  count = 0;

  constructor(
    private readonly storage: RecordStorage,
    private readonly kind: Kind,
    private readonly stage: (chunk: EncodedChunk) => ChunkRef,
  ) {
    this.writer = new ChunkWriter(kind, (chunk) => {
      const isHeld = this.isFinishing && this.chunks.length === 0 && chunk.body.length <= MOST_HELD;
      this.chunks.push(isHeld ? { ...chunk, size: chunk.body.length } : stage(chunk));
    });
  }

  add(record: ResourceRecord): void {
    this.count++;
    const key = recordKey(record);
    if (key > this.lastKey) {
      this.lastKey = key;
      this.writer.add(record);
      return;
    }
    const edit = editOf(record, this.kind);
    this.outOfOrder.push(edit);
    this.outOfOrderSize += edit.text.length;
    if (this.outOfOrderSize > MOST_OUT_OF_ORDER) this.mergeOutOfOrder();
  }

  finish(): KindRecords {
    this.isFinishing = true;
    this.writer.end();
    if (this.outOfOrder.length > 0) this.mergeOutOfOrder();
    return new KindRecords(this.storage, this.kind, this.chunks);
  }

  private mergeOutOfOrder(): void {
    this.writer.end();
    const records = new KindRecords(this.storage, this.kind, this.chunks).with(this.outOfOrder);
    this.chunks = [...records.merged(this.stage).chunks];
    [this.outOfOrder, this.outOfOrderSize] = [[], 0];
  }
}
