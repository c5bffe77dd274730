import type { AnswerPart, CollectorMessage } from "../../../shared/connections/agent-protocol.ts";
import { KubernetesError } from "../../../shared/connections/kubernetes-errors.ts";
import type { SendOptions } from "../../../shared/connections/source.ts";

/** How much of one answer may be on its way. At a round trip of 100 ms, that allows 5 MB a second, compressed. */
const WINDOW = 512 * 1024;
const BODILESS_STATUSES = [204, 205, 304];
const LONGEST_REASON = 300;

/** One GET through an agent. It turns the parts that arrive into a streaming `Response`, as `fetch` gives. */
export class Exchange {
  readonly id = crypto.randomUUID();
  readonly response: Promise<Response>;
  private readonly pending = Promise.withResolvers<Response>();
  private writer: WritableStreamDefaultWriter<Uint8Array> | undefined;
  private unacknowledged = 0;
  private consumed = 0;
  private isOver = false;

  constructor(
    readonly socket: WebSocket,
    private readonly options: SendOptions,
    private readonly onOver: () => void,
  ) {
    this.response = this.pending.promise;
  }

  start(path: string): void {
    this.options.signal.addEventListener("abort", this.onAbort);
    this.send({ type: "get", id: this.id, path, accept: this.options.headers.get("Accept") ?? "", window: WINDOW });
  }

  receive({ head, body, end, failed, refused }: AnswerPart & { body: Uint8Array }): void {
    // Like a kind that the role lacks, a kind that the agent refuses is denied, and the others are still read.
    if (refused !== undefined) this.fail(new KubernetesError("denied", refused.slice(0, LONGEST_REASON)));
    else if (failed !== undefined) this.fail(new KubernetesError("failed", failed.slice(0, LONGEST_REASON)));
    else {
      if (head) this.open(head);
      if (body.length > 0) this.write(body);
      if (end) this.close();
    }
  }

  /** The body fails too, because a watch that ended cleanly would be taken for one that has caught up. */
  fail(error: unknown): void {
    if (this.isOver) return;
    this.finish();
    this.send({ type: "cancel", id: this.id });
    this.pending.reject(error);
    this.writer?.abort(error).catch(() => undefined);
  }

  private readonly onAbort = () => this.fail(this.options.signal.reason);

  private open({ status, headers }: NonNullable<AnswerPart["head"]>): void {
    if (this.writer) throw new Error("An answer began twice.");
    const { "content-encoding": encoding, ...rest } = headers;
    const { readable, writable } =
      encoding === "gzip" ? new DecompressionStream("gzip") : new IdentityTransformStream();
    this.writer = writable.getWriter();
    this.pending.resolve(new Response(BODILESS_STATUSES.includes(status) ? null : readable, { status, headers: rest }));
  }

  private write(bytes: Uint8Array): void {
    if (!this.writer) throw new Error("An answer has no status.");
    this.unacknowledged += bytes.length;
    // The agent checks the window between parts, so it may overshoot by one.
    if (this.unacknowledged > 2 * WINDOW) throw new Error("More was sent than was asked for.");
    this.writer.write(bytes).then(
      () => this.acknowledge(bytes.length),
      (error) => this.fail(error),
    );
  }

  private acknowledge(bytes: number): void {
    this.consumed += bytes;
    if (this.isOver || this.consumed < WINDOW / 2) return;
    this.send({ type: "ack", id: this.id, bytes: this.consumed });
    this.unacknowledged -= this.consumed;
    this.consumed = 0;
  }

  private close(): void {
    if (!this.writer) throw new Error("An answer has no status.");
    this.finish();
    // The reader gets any error, such as that of a gzip stream that is cut short.
    this.writer.close().catch(() => undefined);
  }

  private finish(): void {
    this.isOver = true;
    this.options.signal.removeEventListener("abort", this.onAbort);
    this.onOver();
  }

  private send(message: CollectorMessage): void {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }
}
