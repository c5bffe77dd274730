import { IncomingMessage, type Server, request as send } from "node:http";
import { type Duplex, pipeline } from "node:stream";
import { AGENT_PATH } from "../../shared/connections/agent-protocol.ts";

const HANDSHAKE_HEADERS = /^(host|authorization|sec-websocket-.*|fleetlamp-.*)$/;

/**
 * Once a server listens for upgrades, Node hands it every request with an Upgrade header, such as the offer of HTTP/2
 * that Java sends with an ordinary POST. A server that uses this class upgrades only an agent's handshake.
 */
export class FrontRequest extends IncomingMessage {
  get upgrade(): boolean {
    const { method, url = "", headers } = this;
    const isWebSocket = /^websocket$/i.test(headers.upgrade ?? "") && /\bupgrade\b/i.test(headers.connection ?? "");
    return method === "GET" && url.split("?")[0] === AGENT_PATH && isWebSocket;
  }

  set upgrade(_: boolean) {}
}

/** Joins each agent's WebSocket to the runtime. Returns a function that closes them all; the agents then reconnect. */
export function relayWebSockets(
  server: Pick<Server, "on">,
  runtime: () => URL,
  addressOf: (request: IncomingMessage) => string,
): () => void {
  const sockets = new Set<Duplex>();
  server.on("upgrade", (request: IncomingMessage, socket: Duplex, early: Buffer) => {
    const passed = Object.entries(request.headers).filter(([name]) => HANDSHAKE_HEADERS.test(name));
    const headers = {
      ...Object.fromEntries(passed),
      "cf-connecting-ip": addressOf(request),
      connection: "Upgrade",
      upgrade: "websocket",
    };
    const upstream = send(runtime(), { agent: false, path: request.url, headers }).end();
    sockets.add(socket);
    socket.on("error", () => socket.destroy());
    socket.on("close", () => {
      sockets.delete(socket);
      upstream.destroy();
    });
    upstream.on("error", () =>
      socket.end("HTTP/1.1 502 Bad Gateway\r\nConnection: close\r\n\r\n", () => socket.destroy()),
    );

    // The caller's bytes reach the runtime only after it has accepted, so a refused caller cannot go round the front.
    upstream.on("upgrade", (answer, runtimeSocket, earlyAnswer) => {
      socket.write(statusAndHeaders(answer, answer.headers));
      socket.write(earlyAnswer);
      runtimeSocket.setNoDelay(true).write(early);
      pipeline(socket, runtimeSocket, socket, () => runtimeSocket.destroy());
    });
    upstream.on("response", (answer) => {
      socket.write(statusAndHeaders(answer, { "content-type": answer.headers["content-type"], connection: "close" }));
      pipeline(answer, socket, () => socket.destroy());
    });
  });
  return () => {
    for (const socket of sockets) socket.destroy();
  };
}

function statusAndHeaders({ statusCode, statusMessage }: IncomingMessage, headers: object): string {
  const lines = Object.entries(headers).flatMap(([name, value]) => (value === undefined ? [] : `${name}: ${value}`));
  return [`HTTP/1.1 ${statusCode} ${statusMessage}`, ...lines, "", ""].join("\r\n");
}
