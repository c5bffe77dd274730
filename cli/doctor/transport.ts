import type { IncomingMessage } from "node:http";
import { Readable } from "node:stream";
import type { Send, Transport } from "../../shared/connections/source.ts";
import { contextConnection, type KubeConnection } from "../kube/connection.ts";
import type { Kubeconfig } from "../kube/kubeconfig.ts";
import { sendRequest } from "../kube/request.ts";

/** Uses `node:http`, because `fetch` refuses some ports, such as 10080, that a Worker accepts. */
export const sendFromNode: Send = async (url, { method, headers, body, signal }) =>
  toResponse(await sendRequest(new URL(url), { method, headers: Object.fromEntries(headers), signal }, body));

export function nodeTransport(kubeconfig: Kubeconfig | undefined): Transport {
  const connections = new Map<string, KubeConnection>();
  return {
    send: sendFromNode,
    sendToContext:
      kubeconfig &&
      (async (context, path, { headers, signal }) => {
        const connection = connections.get(context) ?? contextConnection(kubeconfig, context);
        connections.set(context, connection);
        return toResponse(await connection.get(path, Object.fromEntries(headers), signal));
      }),
  };
}

const BODILESS_STATUSES = [204, 205, 304];

function toResponse(message: IncomingMessage): Response {
  const { statusCode: status = 502, headersDistinct } = message;
  const headers = Object.entries(headersDistinct).map(([name, values = []]) => [name, values.join(", ")]);
  if (BODILESS_STATUSES.includes(status)) {
    message.resume();
    return new Response(null, { status, headers });
  }
  // A Worker's fetch unpacks a body even when it did not ask for a packed one.
  const body = Readable.toWeb(message);
  const isPacked = message.headers["content-encoding"] === "gzip";
  return new Response(isPacked ? body.pipeThrough(new DecompressionStream("gzip")) : body, { status, headers });
}
