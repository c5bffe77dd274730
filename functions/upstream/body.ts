declare global {
  // workerd has it, but the DOM's types hide it.
  interface ReadableStreamBYOBReader {
    readAtLeast(bytes: number, into: Uint8Array): Promise<ReadableStreamReadResult<Uint8Array<ArrayBuffer>>>;
  }
}

const PIECE = 64 * 1024;

/** Each piece is overwritten by the next. The stream's own iterator reads 4 kB at a time, which costs as much as parsing. */
export async function* piecesOf({ body }: Response): AsyncGenerator<Uint8Array> {
  if (!body) return;
  const reader = body.getReader({ mode: "byob" });
  try {
    for (let buffer = new ArrayBuffer(PIECE); ; ) {
      const { value, done } = await reader.readAtLeast(PIECE, new Uint8Array(buffer));
      if (value) yield value;
      if (done) return;
      buffer = value.buffer;
    }
  } finally {
    await reader.cancel().catch(() => undefined);
  }
}

/** A body as text, or undefined once it passes `most` bytes. An upstream's answer may be endless. */
export async function textWithin({ body }: Response, most: number): Promise<string | undefined> {
  const decoder = new TextDecoder();
  let text = "";
  let size = 0;
  for await (const bytes of body ?? []) {
    size += bytes.byteLength;
    if (size > most) return undefined;
    text += decoder.decode(bytes, { stream: true });
  }
  return text + decoder.decode();
}
