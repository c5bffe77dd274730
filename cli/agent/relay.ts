import { EventEmitter, once } from "node:events";
import type { IncomingMessage } from "node:http";
import { version } from "../../package.json";
import { type AnswerPart, CollectorMessage, encodePart } from "../../shared/connections/agent-protocol.ts";
import { messageOf } from "../../shared/lib/errors.ts";
import { parseJson } from "../../shared/lib/json.ts";
import { MINUTE } from "../../shared/lib/time.ts";
import { isCollectionPath } from "../kube/allowed-paths.ts";
import type { KubeConnection } from "../kube/connection.ts";

export interface RelayOptions {
  cluster: Pick<KubeConnection, "get">;
  /** The API groups of the config's custom kinds. They are set here, so that the server cannot widen what passes. */
  groups: readonly string[];
  onSend?(bytes: number): void;
}

type GetMessage = Extract<CollectorMessage, { type: "get" }>;

/** Well above what a refresh has open, which is one request for each kind. */
const MOST_REQUESTS = 300;
/** Beyond the longest `requestTimeout`. It ends a request that the Collector has forgotten without cancelling it. */
const LONGEST_REQUEST = 11 * MINUTE;
const PART_SIZE = 128 * 1024;
/** Cloudflare bills by the message, so a part waits this many milliseconds for more. Most answers then need only one. */
const LINGER = 20;
const RESPONSE_HEADERS = ["content-type", "content-encoding", "retry-after"];

/** A request that is being answered. It emits "ack" when the Collector has made room for more. */
class OpenRequest extends EventEmitter {
  readonly cancelled = new AbortController();
  unacknowledged = 0;
}

/** Answers the requests that arrive on one socket. `write` resolves once a message has left this process. */
export class Relay {
  private readonly requests = new Map<string, OpenRequest>();

  constructor(
    private readonly options: RelayOptions,
    private readonly write: (message: Buffer) => Promise<void>,
  ) {}

  receive(text: string): void {
    const message = CollectorMessage.safeParse(parseJson(text)).data;
    if (!message) return;
    const request = this.requests.get(message.id);
    if (message.type === "get" && !request) void this.answer(message);
    if (message.type === "cancel") request?.cancelled.abort();
    if (message.type === "ack" && request) {
      request.unacknowledged -= message.bytes;
      request.emit("ack");
    }
  }

  cancelAll(): void {
    for (const { cancelled } of this.requests.values()) cancelled.abort();
  }

  private async answer(message: GetMessage): Promise<void> {
    const { id, accept } = message;
    const path = this.allowedPath(message.path);
    if (path === undefined) {
      const remedy = 'After an upgrade or a new custom kind, apply "fleetlamp manifest agent" again.';
      return this.send({ id, refused: `The agent (version ${version}) does not pass this request. ${remedy}` });
    }
    if (this.requests.size >= MOST_REQUESTS) return this.send({ id, failed: "The agent has too many requests open." });

    const request = new OpenRequest();
    const { signal } = request.cancelled;
    this.requests.set(id, request);
    const limit = setTimeout(() => request.cancelled.abort(), LONGEST_REQUEST).unref();
    try {
      // The API server compresses large lists, and they stay compressed until they reach the Collector.
      const response = await this.options.cluster.get(path, { accept, "accept-encoding": "gzip" }, signal);
      await this.stream(response, message, request);
    } catch (error) {
      if (!signal.aborted)
        await this.send({ id, failed: `The agent could not read its API server: ${messageOf(error)}` });
    } finally {
      clearTimeout(limit);
      this.requests.delete(id);
    }
  }

  /** The path that is checked is the one that is sent, with its dot segments resolved. */
  private allowedPath(target: string): string | undefined {
    if (!target.startsWith("/")) return undefined;
    const { pathname, search } = new URL(`http://cluster${target}`);
    const custom = this.options.groups.map((group) => ({ group }));
    return isCollectionPath(pathname, custom) ? pathname + search : undefined;
  }

  /** Reads no faster than the Collector does, so that the API server waits and nothing piles up here. */
  private async stream(response: IncomingMessage, { id, window }: GetMessage, request: OpenRequest): Promise<void> {
    let head: AnswerPart["head"] = headOf(response);
    let chunks: Buffer[] = [];
    let size = 0;
    let timer: NodeJS.Timeout | undefined;
    const flush = (end?: true) => {
      const sent = this.send({ id, head, end }, chunks);
      request.unacknowledged += size;
      clearTimeout(timer);
      [head, chunks, size, timer] = [undefined, [], 0, undefined];
      return sent;
    };
    try {
      timer = setTimeout(flush, LINGER);
      for await (const chunk of response) {
        chunks.push(chunk);
        size += chunk.length;
        if (size >= PART_SIZE) await flush();
        else timer ??= setTimeout(flush, LINGER);
        while (request.unacknowledged >= window) await once(request, "ack", { signal: request.cancelled.signal });
      }
      await flush(true);
    } finally {
      clearTimeout(timer);
    }
  }

  private send(part: AnswerPart, body: Buffer[] = []): Promise<void> {
    const message = Buffer.concat([encodePart(part), ...body]);
    this.options.onSend?.(message.length);
    return this.write(message);
  }
}

const headOf = ({ statusCode: status = 502, headers }: IncomingMessage) => ({
  status,
  headers: Object.fromEntries(
    RESPONSE_HEADERS.flatMap((name) => (headers[name] ? [[name, String(headers[name])]] : [])),
  ),
});
