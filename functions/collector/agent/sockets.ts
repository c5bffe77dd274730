import { AGENT_HEADERS, decodePart, KEEPALIVE, protocolAmong } from "../../../shared/connections/agent-protocol.ts";
import { causeOf, KubernetesError } from "../../../shared/connections/kubernetes-errors.ts";
import type { SendOptions, SendToAgent } from "../../../shared/connections/source.ts";
import { sortBy } from "../../../shared/lib/collections.ts";
import { messageOf } from "../../../shared/lib/errors.ts";
import { iso, SECOND } from "../../../shared/lib/time.ts";
import type { ConnectedAgent } from "../../../shared/status/model.ts";
import { withDeadline } from "../../upstream/deadline.ts";
import { Exchange } from "./exchange.ts";

const MOST_SOCKETS = 10;
const LONGEST_SILENCE = 3 * KEEPALIVE.interval;
/** A deploy or a restart closes every socket. The agent gets this long to come back before its cluster is unreachable. */
const RECONNECT_GRACE = 10 * SECOND;
const PROBE_TIMEOUT = 5 * SECOND;
/** Stored once the grace has been used up, so that an agent that stays away keeps no refresh waiting. */
const MISSING_KEY = "agentMissing";

const NO_AGENT =
  "No agent is connected. Its log says why: kubectl -n fleetlamp logs deployment/fleetlamp-agent. " +
  'To install one, run "fleetlamp manifest agent".';

/** Kept with a socket, so that it survives hibernation. */
interface Attachment {
  version: string;
  clusterUid: string | undefined;
  connectedAt: number;
}

const attachmentOf = (socket: WebSocket): Attachment => socket.deserializeAttachment();

/** How one refresh reads its cluster through the agents. */
export interface AgentReader {
  send: SendToAgent;
  connected(): ConnectedAgent[];
}

/** The sockets of one cluster's agents. The runtime holds them, so the Collector can hibernate between refreshes. */
export class AgentSockets {
  private readonly exchanges = new Map<string, Exchange>();
  private onConnect: (() => void) | undefined;

  constructor(private readonly ctx: DurableObjectState) {}

  /** Answers a handshake whose secret and protocol the route has checked. */
  accept({ headers }: Request): Response {
    const clusterUid = headers.get(AGENT_HEADERS.clusterUid)?.slice(0, 100);
    const error = this.conflictWith(clusterUid);
    if (error) return Response.json({ error, error_code: "conflict" }, { status: 409 });

    const { 0: client, 1: server } = new WebSocketPair();
    this.ctx.setWebSocketAutoResponse(new WebSocketRequestResponsePair(KEEPALIVE.ping, KEEPALIVE.pong));
    this.ctx.acceptWebSocket(server);
    const version = headers.get(AGENT_HEADERS.version)?.slice(0, 40) ?? "unknown";
    server.serializeAttachment({ version, clusterUid, connectedAt: Date.now() } satisfies Attachment);
    this.ctx.storage.kv.delete(MISSING_KEY);
    this.onConnect?.();
    const protocol = protocolAmong(headers.get("Sec-WebSocket-Protocol")) ?? "";
    return new Response(null, { status: 101, webSocket: client, headers: { "Sec-WebSocket-Protocol": protocol } });
  }

  receive(socket: WebSocket, message: string | ArrayBuffer): void {
    // Text is left for later versions to use.
    if (typeof message === "string") return;
    try {
      const part = decodePart(new Uint8Array(message));
      if (!part) throw new Error("A message is malformed.");
      const exchange = this.exchanges.get(part.id);
      if (exchange?.socket === socket) exchange.receive(part);
    } catch (error) {
      this.drop(socket, `The agent broke the protocol. ${messageOf(error)}`);
    }
  }

  drop(socket: WebSocket, reason = "The agent's connection closed."): void {
    if (socket.readyState === WebSocket.OPEN) socket.close(1000);
    for (const exchange of this.exchanges.values())
      if (exchange.socket === socket) exchange.fail(new KubernetesError("failed", reason));
  }

  /** Requests go to one replica, and move to another if it fails before it has begun to answer. */
  async reader(): Promise<AgentReader> {
    await this.waitForAgent();
    let preferred = await this.quickest();
    const send: SendToAgent = async (path, options) => {
      let failure: unknown = new KubernetesError("failed", NO_AGENT);
      for (const socket of sortBy(this.live(), (each) => Number(each !== preferred))) {
        try {
          const response = await this.get(socket, path, options);
          preferred = socket;
          return response;
        } catch (error) {
          if (options.signal.aborted) throw error;
          // During an upgrade, the other replica may pass what this one refuses.
          if (causeOf(failure) !== "denied") failure = error;
        }
      }
      throw failure;
    };
    const connected = () =>
      sortBy(this.live().map(attachmentOf), ({ connectedAt }) => connectedAt).map(({ version, connectedAt }) => ({
        version,
        connectedAt: iso(connectedAt),
      }));
    return { send, connected };
  }

  private async get(socket: WebSocket, path: string, options: SendOptions): Promise<Response> {
    options.signal.throwIfAborted();
    if (socket.readyState !== WebSocket.OPEN) throw new KubernetesError("failed", "The agent's connection closed.");
    const exchange: Exchange = new Exchange(socket, options, () => this.exchanges.delete(exchange.id));
    this.exchanges.set(exchange.id, exchange);
    exchange.start(path);
    return exchange.response;
  }

  /** A node that dies closes no connection, so a socket whose pings have stopped is closed here. */
  private live(): WebSocket[] {
    return this.ctx.getWebSockets().filter((socket) => {
      if (socket.readyState !== WebSocket.OPEN) return false;
      const heardAt = this.ctx.getWebSocketAutoResponseTimestamp(socket)?.getTime() ?? attachmentOf(socket).connectedAt;
      if (Date.now() - heardAt < LONGEST_SILENCE) return true;
      this.drop(socket, "The agent has gone silent.");
      return false;
    });
  }

  private conflictWith(clusterUid: string | undefined): string | undefined {
    const others = this.live().map((socket) => attachmentOf(socket).clusterUid);
    if (clusterUid && others.some((other) => other && other !== clusterUid))
      return "An agent in a different cluster is connected under this name. Give each cluster its own name and secret.";
    return others.length >= MOST_SOCKETS ? `${MOST_SOCKETS} agents are connected already. Two are enough.` : undefined;
  }

  private async waitForAgent(): Promise<void> {
    if (this.live().length > 0 || this.ctx.storage.kv.get(MISSING_KEY)) return;
    await withDeadline(RECONNECT_GRACE, (signal) => {
      const { promise, resolve, reject } = Promise.withResolvers<void>();
      this.onConnect = resolve;
      signal.addEventListener("abort", reject);
      return promise;
    }).catch(() => this.ctx.storage.kv.put(MISSING_KEY, true));
  }

  /** Of several replicas, one may have died since its last ping, or be cut off from the API server. */
  private async quickest(): Promise<WebSocket | undefined> {
    const sockets = this.live();
    if (sockets.length < 2) return sockets[0];
    const settled = new AbortController();
    const probe = async (socket: WebSocket, deadline: AbortSignal) => {
      const signal = AbortSignal.any([deadline, settled.signal]);
      const response = await this.get(socket, "/version", { headers: new Headers({ Accept: "*/*" }), signal });
      await response.body?.cancel();
      if (!response.ok) throw new Error(`It answered ${response.status}.`);
      return socket;
    };
    return withDeadline(PROBE_TIMEOUT, (deadline) => Promise.any(sockets.map((socket) => probe(socket, deadline))))
      .catch(() => undefined)
      .finally(() => settled.abort());
  }
}
