import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { messageOf } from "../shared/lib/errors.ts";
import { UserError } from "./errors.ts";

const PART_SIZE = 4_000_000;
/** A file with no line ends is no backup. It is cut here, for the instance to say so. */
const LARGEST_PART = 16_000_000;

/** The file's bytes, unpacked if it is gzipped. */
async function* unpacked(file: Readable): AsyncGenerator<Buffer> {
  const chunks: AsyncIterableIterator<Buffer | string> = file[Symbol.asyncIterator]();
  const first = Buffer.from((await chunks.next()).value ?? "");
  async function* all() {
    yield first;
    for await (const chunk of chunks) yield Buffer.from(chunk);
  }
  // A pipe may deliver the two bytes that mark gzip apart, and no backup starts with the first of them.
  // An error anywhere in the pipeline is thrown by its last stream, so the callback has nothing to do.
  yield* first[0] === 0x1f ? pipeline(all(), createGunzip(), () => undefined) : all();
}

/** Cuts a backup into parts of whole lines. One file always gives the same parts, so an import can be resumed. */
export async function* partsOf(file: Readable, size = PART_SIZE): AsyncGenerator<Buffer> {
  let held: Buffer[] = [];
  let length = 0;
  try {
    for await (let chunk of unpacked(file)) {
      for (;;) {
        const end = chunk.indexOf("\n", Math.max(0, size - length)) + 1;
        const taken = end === 0 ? chunk : chunk.subarray(0, end);
        held.push(taken);
        length += taken.length;
        if (end === 0 && length < LARGEST_PART) break;
        yield Buffer.concat(held);
        [held, length, chunk] = [[], 0, chunk.subarray(taken.length)];
      }
    }
  } catch (error) {
    throw new UserError(`The backup cannot be read: ${messageOf(error)}. Nothing was imported.`);
  }
  yield Buffer.concat(held);
}
