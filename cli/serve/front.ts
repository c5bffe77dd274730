import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse, request as send } from "node:http";
import { pipeline } from "node:stream";
import { EarlyResponseAgent } from "../early-response-agent.ts";
import { visitorFinder } from "./proxies.ts";
import { FrontRequest, relayWebSockets } from "./upgrade.ts";

const TRUSTED_BY_MINIFLARE = /^(mf|cf)-/;
const HOP_BY_HOP = /^(connection|keep-alive|upgrade|expect|proxy-.*|te|trailer)$/;

/**
 * Stands between the network and Miniflare, which obeys `MF-*` and `CF-*` headers and serves its own tools under
 * /cdn-cgi/. It reports the visitor's address itself, as Cloudflare does, because rate limits count by it.
 */
export async function startFront(runtime: URL, host: string, port: number, trustedProxies: readonly string[] = []) {
  const visitorOf = visitorFinder(trustedProxies);
  const agent = new EarlyResponseAgent({ keepAlive: true, timeout: 4000 });

  function forward(request: IncomingMessage, response: ServerResponse): void {
    const path = safePath(request.url);
    if (path === undefined) return void response.writeHead(404).end();

    const passed = Object.entries(request.headers).filter(
      ([name]) => !TRUSTED_BY_MINIFLARE.test(name) && !HOP_BY_HOP.test(name),
    );
    const { address, isHttps } = visitorOf(request.socket.remoteAddress ?? "", request.headers);
    const site = `https://${request.headers.host}`;
    // Miniflare gives the Worker this as the request's URL, so cookies are Secure and links are https.
    const url = isHttps && URL.canParse(site) && { "mf-original-url": new URL(site).origin + path };
    const headers = { ...Object.fromEntries(passed), ...url, "cf-connecting-ip": address };
    const upstream = send(runtime, { agent, method: request.method, path, headers }, (answer) => {
      response.writeHead(answer.statusCode ?? 502, answer.headers);
      pipeline(answer, response, () => {});
    });
    upstream.on("error", () => response.headersSent || response.writeHead(502).end());
    response.on("close", () => response.writableFinished || upstream.destroy());
    // After an early refusal the rest of the body is drained, so that the visitor gets to read the answer.
    upstream.on("close", () => request.unpipe(upstream).resume());
    request.pipe(upstream);
  }

  const server = createServer({ IncomingMessage: FrontRequest }, forward).listen(port, host);
  const closeWebSockets = relayWebSockets(server, () => runtime);
  await once(server, "listening");
  const address = server.address();
  return {
    port: typeof address === "object" && address ? address.port : port,
    close() {
      server.close().closeAllConnections();
      closeWebSockets();
      agent.destroy();
    },
  };
}

/** The path as the runtime will read it, with dot segments resolved, unless it is one of the runtime's own. */
function safePath(target = ""): string | undefined {
  if (!target.startsWith("/") || !URL.canParse(`http://front${target}`)) return undefined;
  const { pathname, search } = new URL(`http://front${target}`);
  return /^\/+cdn-cgi(\/|$)/i.test(pathname) ? undefined : pathname + search;
}
