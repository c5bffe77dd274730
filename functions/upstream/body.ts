const PIECE = 64 * 1024;

/** Each piece is overwritten by the next. The stream's own iterator reads 4 kB at a time, at the cost of parsing it. */
export async function* piecesOf({ body }: Response): AsyncGenerator<Uint8Array> {
  if (!body) return;
  const reader = body.getReader({ mode: "byob" });
  try {
    let piece = await reader.read(new Uint8Array(PIECE));
    for (; !piece.done; piece = await reader.read(new Uint8Array(piece.value.buffer))) yield piece.value;
  } finally {
    await reader.cancel().catch(() => undefined);
  }
}

/** A body as text, or undefined once it passes `most` bytes. An upstream's answer may be endless. */
export async function textWithin(response: Response, most: number): Promise<string | undefined> {
  const decoder = new TextDecoder();
  let text = "";
  let size = 0;
  for await (const bytes of piecesOf(response)) {
    size += bytes.byteLength;
    if (size > most) return undefined;
    text += decoder.decode(bytes, { stream: true });
  }
  return text + decoder.decode();
}
