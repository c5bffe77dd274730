import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { messageOf } from "../shared/lib/errors.ts";
import type { CustomResource } from "../shared/resources/custom.ts";
import { isCollectionPath } from "./kube/allowed-paths.ts";
import { contextConnection, type KubeConnection } from "./kube/connection.ts";
import type { Kubeconfig } from "./kube/kubeconfig.ts";

const REQUEST_HEADERS = ["accept", "accept-encoding"];
const RESPONSE_HEADERS = ["content-type", "content-encoding", "content-length", "retry-after", "audit-id"];

/**
 * Makes the connections that a Worker cannot: a kubeconfig's CA, client certificate and exec plugin. Those credentials
 * are often an administrator's, so only the reads that collection needs get through.
 */
export function kubeBridge(kubeconfig: Kubeconfig, custom: readonly CustomResource[] = []) {
  const connections = new Map<string, KubeConnection>();

  function connectionTo(context: string): KubeConnection {
    const connection = connections.get(context) ?? contextConnection(kubeconfig, context);
    connections.set(context, connection);
    return connection;
  }

  async function forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname, search } = new URL(request.url ?? "/", "http://cluster");
    if (request.method !== "GET" || !isCollectionPath(pathname, custom)) {
      throw new Error(`${request.method} ${pathname} is not a request that collection makes.`);
    }
    const abandoned = new AbortController();
    response.once("close", () => response.writableFinished || abandoned.abort());

    const context = decodeURIComponent(String(request.headers["x-fleetlamp-context"] ?? ""));
    const headers = pickHeaders(request, REQUEST_HEADERS);
    const upstream = await connectionTo(context).get(pathname + search, headers, abandoned.signal);
    // The headers are sent at once, because a watch with no events sends no body until it ends.
    response.writeHead(upstream.statusCode ?? 502, pickHeaders(upstream, RESPONSE_HEADERS)).flushHeaders();
    await pipeline(upstream, response);
  }

  return (request: IncomingMessage, response: ServerResponse): Promise<void> =>
    forward(request, response).catch((error) => {
      // If a broken stream were ended cleanly, the Collector would take it for a watch that has caught up.
      if (response.headersSent) return void response.destroy();
      response.writeHead(502, { "Content-Type": "text/plain; charset=utf-8", "X-Fleetlamp-Bridge-Error": "1" });
      response.end(messageOf(error));
    });
}

const pickHeaders = ({ headers }: IncomingMessage, names: string[]): Record<string, string> =>
  Object.fromEntries(names.flatMap((name) => (headers[name] === undefined ? [] : [[name, String(headers[name])]])));
