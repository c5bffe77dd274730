/** The lines of a stream, in batches as they arrive. Throws if it ends in the middle of one, unless that is allowed. */
export async function* linesOf(body: AsyncIterable<Uint8Array>, options: { lastMayBeOpen?: boolean } = {}) {
  const decoder = new TextDecoder();
  let rest = "";
  for await (const bytes of body) {
    const lines = decoder.decode(bytes, { stream: true }).split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    if (rest.length > LONGEST_LINE) throw new Error("A line is longer than 8 MiB");
    yield lines.filter((line) => line.trim() !== "");
  }
  if (rest.trim() === "") return;
  if (!options.lastMayBeOpen) throw new Error("The stream was cut short");
  yield [rest];
}

const LONGEST_LINE = 8 * 1024 * 1024;

/** A stream that asks for each text only when its reader is ready for more. */
export function textStream(texts: AsyncIterator<string>): ReadableStream<Uint8Array<ArrayBuffer>> {
  return new ReadableStream({
    type: "bytes",
    async pull(controller) {
      const { done, value } = await texts.next();
      if (done) controller.close();
      else controller.enqueue(new TextEncoder().encode(value));
    },
  });
}
