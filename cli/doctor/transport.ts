import type { IncomingMessage } from "node:http";
import { Readable } from "node:stream";
import type { KubeConfig } from "@kubernetes/client-node";
import type { Send, Transport } from "../../shared/connections/source.ts";
import { contextConnection, type KubeConnection, sendRequest } from "../kube/connection.ts";

/** Uses `node:http`, because `fetch` refuses some ports, such as 10080, that a Worker accepts. */
export const sendFromNode: Send = async (url, { headers, signal }) =>
  toResponse(await sendRequest(new URL(url), { headers: Object.fromEntries(headers), signal }));

export function nodeTransport(kubeconfig: KubeConfig | undefined): Transport {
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
  if (!BODILESS_STATUSES.includes(status)) return new Response(Readable.toWeb(message), { status, headers });
  message.resume();
  return new Response(null, { status, headers });
}
