import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from "node:http";

/** Returns true when it has taken the request over. */
export type Interceptor = (request: IncomingMessage, response: ServerResponse) => unknown;

/** An HTTP server on 127.0.0.1 that can go away and come back on the same port. */
export async function listenOnLoopback(listener: RequestListener, port = 0) {
  const server = createServer({ keepAliveTimeout: 60_000 }, listener);

  async function start(): Promise<void> {
    if (server.listening) return;
    await once(server.listen(port, "127.0.0.1"), "listening");
    const address = server.address();
    if (typeof address === "object" && address) port = address.port;
  }

  async function stop(): Promise<void> {
    if (!server.listening) return;
    const closed = once(server.close(), "close");
    server.closeAllConnections();
    await closed;
  }

  await start();
  return { url: `http://127.0.0.1:${port}`, start, stop };
}

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { "Content-Type": "application/json" }).end(`${JSON.stringify(body)}\n`);
}

/** Appends to a log that never holds more than `limit` entries. */
export function remember<T>(log: T[], entry: T, limit = 5000): void {
  if (log.length >= limit) log.splice(0, limit / 2);
  log.push(entry);
}
