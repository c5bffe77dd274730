import { readFile } from "node:fs/promises";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import type { Cluster, KubeConfig, User } from "@kubernetes/client-node";
import { isLoopback } from "../../shared/config/values.ts";
import { MINUTE, SECOND } from "../../shared/lib/time.ts";
import { ExecPlugin, runExecPlugin } from "./exec-plugin.ts";
import { emptyKubeconfig } from "./kubeconfig.ts";

export interface KubeConnection {
  server: string;
  /** Redirects are never followed. */
  get(path: string, headers: Record<string, string>, signal: AbortSignal): Promise<IncomingMessage>;
}

interface Session {
  options: Pick<https.RequestOptions, "agent" | "headers" | "auth">;
  renewAt: number;
}

/** Longer than a refresh, so that sockets are reused. The timeout also closes those of a replaced session. */
const IDLE_SOCKET_LIFE = 80 * SECOND;

/** One context of a kubeconfig. Requests share its credentials and sockets until they expire or are refused. */
export function contextConnection(kubeconfig: KubeConfig, context: string): KubeConnection {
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
      const options = { ...used.options, headers: { ...used.options.headers, ...headers }, signal };
      const response = await sendRequest(new URL(cluster.server + path), options);
      if (response.statusCode === 401) used.renewAt = 0;
      return response;
    },
  };
}

export function findContext(kubeconfig: KubeConfig, name: string): { cluster: Cluster; user: User } {
  const context = kubeconfig.getContextObject(name);
  if (!context) throw new Error(`The kubeconfig has no context "${name}".`);
  const cluster = kubeconfig.getCluster(context.cluster);
  if (!cluster) throw new Error(`The context "${name}" names the cluster "${context.cluster}", which is not defined.`);
  const user = context.user ? kubeconfig.getUser(context.user) : { name: "anonymous" };
  if (!user) throw new Error(`The context "${name}" names the user "${context.user}", which is not defined.`);
  return { cluster, user };
}

async function openSession(cluster: Cluster, user: User): Promise<Session> {
  const issued = user.exec ? await runExecPlugin(ExecPlugin.parse(user.exec), cluster) : undefined;
  const tokenFile: string | undefined = user.authProvider?.config?.tokenFile;
  const token = issued?.token ?? (tokenFile ? await readFile(tokenFile, "utf8") : user.token);
  const authProvider = tokenFile ? undefined : user.authProvider;

  const { protocol, hostname } = new URL(cluster.server);
  const single = await emptyKubeconfig();
  single.loadFromClusterAndUser(
    // The library allows plain http only with this flag. That is safe on loopback.
    { ...cluster, skipTLSVerify: cluster.skipTLSVerify || (protocol === "http:" && isLoopback(hostname)) },
    { ...user, exec: undefined, authProvider, token: token?.trim() },
  );
  const options: https.RequestOptions = { cert: issued?.cert, key: issued?.key, timeout: IDLE_SOCKET_LIFE };
  await single.applyToHTTPSOptions(options);
  const { agent, headers, auth } = options;
  // The library's agents close each socket after one request.
  if (agent instanceof http.Agent) Object.assign(agent, { keepAlive: true });

  // Token and certificate files are rotated in place. A plugin's credential lasts until it expires, as in kubectl.
  const renewAt = issued ? (issued.expiresAt ?? Number.POSITIVE_INFINITY) - 10 * SECOND : Date.now() + MINUTE;
  return { options: { agent, headers, auth }, renewAt };
}

export function sendRequest(url: URL, options: https.RequestOptions, body?: string): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    let answered = false;
    const request = (url.protocol === "http:" ? http : https).request(url, options, (response) => {
      answered = true;
      resolve(response);
    });
    request.on("error", (error: NodeJS.ErrnoException) => {
      // The server may close an idle socket just as it is reused.
      if (!answered && request.reusedSocket && error.code === "ECONNRESET") resolve(sendRequest(url, options, body));
      else reject(error);
    });
    if (body !== undefined) request.setHeader("Content-Length", Buffer.byteLength(body));
    request.end(body);
  });
}
