import type { ClusterConfig } from "../config/config.ts";
import { KubernetesError } from "./kubernetes-errors.ts";

/** How a cluster is reached. One that is known only through Paralus has no API that Fleetlamp can read. */
export type ClusterSource =
  | { type: "url"; url: string; token?: string; headers: Record<string, string> }
  | { type: "context"; context: string }
  | { type: "agent" }
  | { type: "paralus" };

/** A Worker cannot trust a private CA, so `fleetlamp serve` makes a context of this name for a cluster with a `ca`. */
export const contextForCa = (cluster: string): string => `fleetlamp.yaml/${cluster}`;

export function sourceOf({ name, agent, url, token, headers, context, ca }: ClusterConfig): ClusterSource {
  if (agent !== undefined) return { type: "agent" };
  if (ca !== undefined) return { type: "context", context: contextForCa(name) };
  if (context !== undefined) return { type: "context", context };
  return url === undefined ? { type: "paralus" } : { type: "url", url, token, headers };
}

export interface SendOptions {
  method?: string;
  headers: Headers;
  body?: string;
  signal: AbortSignal;
}

/** Sends one request, and never follows a redirect. */
export type Send = (url: string, options: SendOptions) => Promise<Response>;

/** Has the cluster's agent send a GET. */
export type SendToAgent = (path: string, options: SendOptions) => Promise<Response>;

/** The network, which the Worker and the command each supply in their own way. */
export interface Transport {
  send: Send;
  /** Sends a request with a kubeconfig context's server and credentials. Absent where there is no kubeconfig. */
  sendToContext?(context: string, path: string, options: SendOptions): Promise<Response>;
  /** Absent outside the cluster's Collector, which holds the agent's socket. */
  sendToAgent?: SendToAgent;
}

export interface ClusterApi {
  get(path: string, options: { signal: AbortSignal; accept?: string }): Promise<Response>;
}

/** A cluster's Kubernetes API, whatever its source. */
export const connectTo = (source: ClusterSource, transport: Transport): ClusterApi => ({
  async get(path, { signal, accept = "application/json" }) {
    const common = { Accept: accept, "User-Agent": "fleetlamp" };
    switch (source.type) {
      case "url": {
        const headers = new Headers(common);
        for (const [name, value] of Object.entries(source.headers)) headers.set(name, value);
        if (source.token) headers.set("Authorization", `Bearer ${source.token}`);
        return transport.send(source.url + path, { headers, signal });
      }
      case "context":
        if (!transport.sendToContext)
          throw new KubernetesError("failed", "A kubeconfig context works only under `fleetlamp serve`.");
        return transport.sendToContext(source.context, path, { headers: new Headers(common), signal });
      case "agent":
        if (!transport.sendToAgent) throw new KubernetesError("failed", "Its agent answers only a running Fleetlamp.");
        return transport.sendToAgent(path, { headers: new Headers(common), signal });
      case "paralus":
        throw new KubernetesError("failed", "It has no agent, url or context, so nothing is read from it.");
    }
  },
});
