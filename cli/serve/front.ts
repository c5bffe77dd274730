import { once } from "node:events";
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type ServerResponse,
  request as send,
} from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf } from "../../shared/lib/errors.ts";
import { SECOND } from "../../shared/lib/time.ts";
import { EarlyResponseAgent } from "../early-response-agent.ts";
import { AnswerCache } from "./answer-cache.ts";
import { Gate } from "./gate.ts";
import { visitorFinder } from "./proxies.ts";
import { acceptsGzip, HOP_BY_HOP, readAnswer, sendAnswer, sendEarly, streamAnswer } from "./relay.ts";
import { FrontRequest, relayWebSockets } from "./upgrade.ts";
import { SCHEME_HEADER } from "./workerd-config.ts";

/** Where the front sends requests, and whose word it takes on where they come from. */
export interface Backend {
  url: URL;
  trustedProxies?: readonly string[];
}

/** How long a reload waits for requests that began before it, such as an export. Other requests go on meanwhile. */
const LONG_REQUESTS = 30 * SECOND;
/** How long the last requests may take once new ones are held back or refused. */
const LAST_REQUESTS = 10 * SECOND;
/** Longer than the minute for which most proxies reuse a connection, so that they are the ones to close it. */
const IDLE_VISITOR = 125 * SECOND;

export type Front = Awaited<ReturnType<typeof startFront>>;

/**
 * Does for workerd what Cloudflare's edge does for a Worker: it reports the visitor's address, compresses, and keeps
 * the port open from one version of the Worker to the next. It also answers repeated public reads itself.
 */
export async function startFront(first: Backend, host: string, port: number) {
  const connectTo = ({ url, trustedProxies = [] }: Backend) => ({
    url,
    visitorOf: visitorFinder(trustedProxies),
    // workerd closes a connection after five idle seconds, even if a request reached it while long work held up its thread.
    agent: new EarlyResponseAgent({ keepAlive: false }),
  });
  let backend = connectTo(first);
  const cache = new AnswerCache();
  const gate = new Gate();

  const visitorOf = ({ socket, headers }: IncomingMessage) => backend.visitorOf(socket.remoteAddress ?? "", headers);

  function questionOf(request: IncomingMessage) {
    const { url, headers: own } = request;
    const { address, isHttps } = visitorOf(request);
    const scheme = isHttps ? "https" : "http";
    const headers: IncomingHttpHeaders = {};
    // The Worker believes CF-* headers, because on Cloudflare no visitor can set them.
    for (const name in own) if (!name.startsWith("cf-") && !HOP_BY_HOP.test(name)) headers[name] = own[name];
    headers["cf-connecting-ip"] = address;
    headers[SCHEME_HEADER] = scheme;
    headers["accept-encoding"] = acceptsGzip(own["accept-encoding"]) ? "gzip" : "identity";
    return { url: `${scheme}://${own.host}${url}`, headers };
  }

  async function forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.socket.destroyed) return;
    const { method, url: path } = request;
    const question = questionOf(request);
    const { headers } = question;
    const keep = isAnonymousRead(request) && cache.keeperFor(question);
    // A 304 could not be kept for the next visitor, so the front asks for the whole answer and compares it itself.
    if (keep) delete headers["if-none-match"];

    const upstream = send(backend.url, { agent: backend.agent, method, path, headers });
    response.on("close", () => response.writableFinished || upstream.destroy());
    // Node would hold the headers back until the body begins, and workerd waits only 15 seconds for them.
    // An empty write sends them as they are, where flushHeaders() would encode them as UTF-8 a second time.
    if (headers["content-length"] || headers["transfer-encoding"]) upstream.write(Buffer.alloc(0));
    const answer = await new Promise<IncomingMessage>((resolve, reject) => {
      request.pipe(upstream.on("response", resolve).on("error", reject));
    });
    // A write that changed the page says which model shows it. Its author must not be served an older one.
    if (method !== "GET" && method !== "HEAD" && answer.headers["fleetlamp-model"]) cache.clear();

    const { statusCode: status = 502 } = answer;
    const mayCompress = headers["accept-encoding"] === "gzip" && method !== "HEAD";
    if (status >= 400 && !request.readableEnded) {
      sendEarly(status, await readAnswer(answer, false), request, response);
      upstream.destroy();
    } else if (keep && status === 200 && answer.headers.etag) {
      const whole = await readAnswer(answer, mayCompress);
      keep(whole, Date.now());
      sendAnswer(whole, request, response);
    } else {
      await streamAnswer(answer, response, mayCompress);
      request.unpipe().resume();
    }
  }

  function handle(request: IncomingMessage, response: ServerResponse): void {
    if (!request.url?.startsWith("/")) return void response.writeHead(404).end();
    const kept = isAnonymousRead(request) && cache.get(questionOf(request), Date.now());
    if (kept) return void sendAnswer(kept, request, response);
    gate.pass(() => forward(request, response)).catch((error) => reportNoAnswer(error, request, response));
  }

  const server = createServer({ IncomingMessage: FrontRequest, keepAliveTimeout: IDLE_VISITOR }, handle);
  const closeWebSockets = relayWebSockets(
    server,
    () => backend.url,
    (request) => visitorOf(request).address,
  );
  await once(server.listen(port, host), "listening");

  return {
    port: (server.address() as AddressInfo).port,

    /** Calls `restart` at a moment when no request is with the runtime. Those that arrive meanwhile wait for the new one. */
    async replaceBackend(restart: () => Promise<Backend>): Promise<void> {
      await gate.drain(LONG_REQUESTS);
      await gate.whileClosed(async () => {
        await gate.drain(LAST_REQUESTS);
        backend.agent.destroy();
        backend = connectTo(await restart());
        cache.clear();
      });
    },

    /** Stops listening, and lets the requests that have begun finish. */
    async close(): Promise<void> {
      server.close();
      await gate.drain(LAST_REQUESTS);
      server.closeAllConnections();
      closeWebSockets();
      backend.agent.destroy();
    },
  };
}

function reportNoAnswer(error: unknown, request: IncomingMessage, response: ServerResponse): void {
  if (response.headersSent || response.destroyed) return void response.destroy();
  // The URL is left out, because it may hold a subscriber's token.
  console.error(`The Workers runtime did not answer a ${request.method} request: ${messageOf(error)}`);
  const body = Buffer.from(
    JSON.stringify({ error: "The Workers runtime did not answer. Try again.", error_code: "unavailable" }),
  );
  const headers = { "content-type": "application/json", "content-length": String(body.length) };
  sendEarly(502, { headers, body }, request, response);
}

/** Any cookie may be a session, so a request with one is never answered from the cache, and its answer is never kept. */
const isAnonymousRead = ({ method, headers }: IncomingMessage) =>
  method === "GET" && headers.authorization === undefined && headers.cookie === undefined;
