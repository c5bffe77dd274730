const LONGEST_LINE = 64 * 1024;
const NEWLINE = 10;
const BODILESS_STATUSES = [204, 205, 304];

/**
 * Under `fleetlamp serve`, workerd takes an interim response such as 103 Early Hints for the final one, and hands over
 * the rest of the connection as its body. This reads the real response from there (RFC 9112, sections 4 to 7).
 */
export async function skipInterim(response: Response, method = "GET"): Promise<Response> {
  if (response.status >= 200 || !response.body) return response;
  const wire = new Wire(response.body.getReader());
  let head = await readHead(wire);
  while (head.status < 200) head = await readHead(wire);

  if (method === "HEAD" || BODILESS_STATUSES.includes(head.status)) {
    await wire.close();
    return new Response(null, head);
  }
  const pieces = readContent(wire, head.headers);
  const body = new ReadableStream<Uint8Array<ArrayBuffer>>({
    async pull(controller) {
      const { value } = await pieces.next();
      if (value) return controller.enqueue(value);
      controller.close();
      await wire.close();
    },
    cancel: () => wire.close(),
  });
  const isCompressed = head.headers.get("Content-Encoding") === "gzip";
  return new Response(isCompressed ? body.pipeThrough(new DecompressionStream("gzip")) : body, head);
}

async function readHead(wire: Wire) {
  const status = Number(/^HTTP\/1\.\d (\d{3})/.exec(await wire.line())?.[1]);
  if (!status) throw new Error("An interim response was not followed by another.");
  const headers = new Headers();
  for (let line = await wire.line(); line !== ""; line = await wire.line()) {
    const colon = line.indexOf(":");
    headers.append(line.slice(0, colon), line.slice(colon + 1));
  }
  return { status, headers };
}

async function* readContent(wire: Wire, headers: Headers): AsyncGenerator<Uint8Array<ArrayBuffer>, void> {
  if (!headers.has("Transfer-Encoding"))
    return yield* wire.bytes(Number(headers.get("Content-Length") ?? Number.POSITIVE_INFINITY));
  for (;;) {
    const size = Number.parseInt(await wire.line(), 16);
    if (!size) return;
    yield* wire.bytes(size);
    await wire.line();
  }
}

/** A connection's bytes, taken by the line or by the count. */
class Wire {
  private unread: Uint8Array<ArrayBuffer> = new Uint8Array();

  constructor(private readonly reader: ReadableStreamDefaultReader<Uint8Array<ArrayBuffer>>) {}

  async line(): Promise<string> {
    let line = "";
    while (!line.endsWith("\n")) {
      if (line.length > LONGEST_LINE || !(await this.fill())) throw new Error("The response is malformed.");
      line += new TextDecoder().decode(this.take(this.unread.indexOf(NEWLINE) + 1 || this.unread.length));
    }
    return line.trim();
  }

  async *bytes(count: number): AsyncGenerator<Uint8Array<ArrayBuffer>, void> {
    for (let left = count; left > 0 && (await this.fill()); ) {
      const piece = this.take(left);
      left -= piece.length;
      yield piece;
    }
  }

  close(): Promise<void> {
    return this.reader.cancel().catch(() => undefined);
  }

  /** False once the connection has ended. */
  private async fill(): Promise<boolean> {
    if (this.unread.length === 0) this.unread = (await this.reader.read()).value ?? this.unread;
    return this.unread.length > 0;
  }

  private take(most: number): Uint8Array<ArrayBuffer> {
    const taken = this.unread.subarray(0, most);
    this.unread = this.unread.subarray(taken.length);
    return taken;
  }
}
