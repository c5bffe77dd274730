import type { Agent, IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { checkServerIdentity, createSecureContext, type PeerCertificate } from "node:tls";
import { isLoopback } from "../../shared/config/values.ts";
import { messageOf } from "../../shared/lib/errors.ts";
import { MINUTE, SECOND } from "../../shared/lib/time.ts";
import { findContext } from "./context.ts";
import { type Credentials, credentialsOf, impersonationOf } from "./credentials.ts";
import type { KubeCluster, Kubeconfig, KubeUser } from "./kubeconfig.ts";
import { readPem, systemCas } from "./pem.ts";
import { agentFor, hostOf, parseProxy } from "./proxy.ts";
import { sendRequest } from "./request.ts";

export interface KubeConnection {
  server: string;
  /** Redirects are never followed. */
  get(path: string, headers: Record<string, string>, signal: AbortSignal): Promise<IncomingMessage>;
}

interface Session {
  agent: Agent;
  headers: OutgoingHttpHeaders;
  renewAt: number;
}

/** Longer than a refresh, so that sockets are reused. The timeout also closes those of a replaced session. */
const IDLE_SOCKET_LIFE = 80 * SECOND;

/** One context of a kubeconfig. Requests share its credentials and sockets until they expire or are refused. */
export function contextConnection(kubeconfig: Kubeconfig, context: string): KubeConnection {
  const { cluster, user } = findContext(kubeconfig, context);
  let current: Session | undefined;
  let opening: Promise<Session> | undefined;

  async function session(): Promise<Session> {
    if (current && Date.now() < current.renewAt) return current;
    opening ??= openSession(cluster, user).finally(() => {
      opening = undefined;
    });
    current = await opening;
    return current;
  }

  return {
    server: cluster.server,
    async get(path, headers, signal) {
      const used = await session();
      const options = { agent: used.agent, headers: { ...headers, ...used.headers }, signal };
      const response = await sendRequest(new URL(cluster.server + path), options);
      if (response.statusCode === 401) used.renewAt = 0;
      return response;
    },
  };
}

async function openSession(cluster: KubeCluster, user: KubeUser): Promise<Session> {
  const url = new URL(cluster.server);
  const isSecure = url.protocol === "https:";
  // kubectl sends no credentials over plain http. On loopback, or where the file waives security, that is not needed.
  const maySend = isSecure || isLoopback(url.hostname) || cluster["insecure-skip-tls-verify"];
  const credentials = maySend ? await credentialsOf(user, cluster) : {};
  const { authorization, expiresAt } = credentials;
  const ca = await readPem(cluster, "certificate-authority");
  const proxy = cluster["proxy-url"] ? parseProxy(cluster["proxy-url"], "proxy-url") : undefined;
  const tls = isSecure && tlsOptions(cluster, ca, credentials);
  return {
    agent: agentFor(url, { ...tls, keepAlive: true, timeout: IDLE_SOCKET_LIFE }, { proxy, proxyCa: ca }),
    headers: {
      ...cluster.headers,
      ...impersonationOf(user),
      ...(authorization && { authorization }),
      ...(cluster["disable-compression"] && { "accept-encoding": "identity" }),
    },
    // Token and certificate files are rotated in place. A plugin's credential lasts until it expires, as in kubectl.
    renewAt: expiresAt === undefined ? Date.now() + MINUTE : expiresAt - 10 * SECOND,
  };
}

function tlsOptions(cluster: KubeCluster, ca: string | undefined, { cert, key }: Credentials) {
  const name = cluster["tls-server-name"] ?? hostOf(new URL(cluster.server));
  try {
    return {
      // kubectl trusts whatever certificate it is given, also one that is not a root.
      secureContext: createSecureContext({ ca: ca ?? systemCas(), cert, key, allowPartialTrustChain: true }),
      rejectUnauthorized: !cluster["insecure-skip-tls-verify"],
      // TLS does not allow an address as the server's name, but a certificate may be issued for one.
      servername: isIP(name) ? "" : name,
      checkServerIdentity: (_: string, certificate: PeerCertificate) => checkServerIdentity(name, certificate),
    };
  } catch (error) {
    throw new Error(`The client certificate and key cannot be used: ${messageOf(error)}`);
  }
}
