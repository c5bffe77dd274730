import type { KubeConfig } from "@kubernetes/client-node";
import type { ClusterConfig, Config } from "../../shared/config/config.ts";
import { isObject } from "../../shared/lib/collections.ts";
import { contextConnection, findContext, sendRequest } from "../kube/connection.ts";
import { type Diagnosis, fault, isFault, ok } from "./finding.ts";
import { checkPermissions, type Get } from "./permissions.ts";
import { intercepted, isFromApiServer, type Reply, replyOf, unanswered } from "./reply.ts";
import { acceptedToken, refusedToken } from "./token.ts";

interface Route {
  server: string;
  token?: string;
  /** What to do about a private CA. */
  trust: string;
  get: Get;
}

const JSON_ONLY = { Accept: "application/json", "User-Agent": "fleetlamp" };

function urlRoute({ url = "", token, headers }: ClusterConfig, timeout: number): Route {
  const all = { ...JSON_ONLY, ...headers, ...(token && { Authorization: `Bearer ${token}` }) };
  return {
    server: url,
    token,
    trust: 'Use a kubeconfig context in place of url, or put a tunnel in front of it ("fleetlamp manifest tunnel").',
    get: async (path, options) =>
      replyOf(await sendRequest(new URL(url + path), { headers: all, signal: AbortSignal.timeout(timeout) }), options),
  };
}

function contextRoute(kubeconfig: KubeConfig, context: string, timeout: number): Route {
  const connection = contextConnection(kubeconfig, context);
  return {
    server: connection.server,
    token: findContext(kubeconfig, context).user.token,
    trust: "Check certificate-authority-data in the kubeconfig.",
    get: async (path, options) => replyOf(await connection.get(path, JSON_ONLY, AbortSignal.timeout(timeout)), options),
  };
}

/** Follows a request to the cluster step by step. `reader` is absent when it did not get there. */
export async function checkCluster(cluster: ClusterConfig, config: Config, kubeconfig: KubeConfig | undefined) {
  const timeout = config.requestTimeout;
  const route =
    kubeconfig && cluster.context ? contextRoute(kubeconfig, cluster.context, timeout) : urlRoute(cluster, timeout);
  const findings: Diagnosis[] = [];
  try {
    const version = await route.get("/version");
    findings.push(...judgeVersion(version, route));
    if (findings.some(isFault)) return { findings };
    if (cluster.url) findings.push(...(await checkAccess(cluster, version, timeout)));

    const permissions = await checkPermissions(route.get, config.resources);
    findings.push(...permissions.findings);
    return { findings, reader: { get: route.get, kinds: permissions.kinds } };
  } catch (error) {
    return { findings: [...findings, unanswered(error, route.server, route.trust)] };
  }
}

function judgeVersion(reply: Reply, { token }: Route): Diagnosis[] {
  if (!isFromApiServer(reply)) return [intercepted(reply, "the Kubernetes API server")];
  if (reply.status === 401) return [refusedToken(token, Date.now())];
  if (reply.status >= 429)
    return [fault("API server", `It answered with HTTP ${reply.status}. Its log has the cause.`)];
  const version = isObject(reply.body) && reply.body.gitVersion ? ` ${reply.body.gitVersion}` : "";
  return [ok("Connection", `Kubernetes${version} answers.`), ...acceptedToken(token, Date.now())];
}

/** A tunnel with no Access application in front works just as well, and leaves the API server open to the internet. */
async function checkAccess(cluster: ClusterConfig, version: Reply, timeout: number): Promise<Diagnosis[]> {
  const sendsAccess = Object.keys(cluster.headers).some((name) => /^cf-access-/i.test(name));
  if (!sendsAccess && !("cf-ray" in version.headers)) return [];
  const stranger = await urlRoute({ ...cluster, token: undefined, headers: {} }, timeout).get("/version");
  if (!isFromApiServer(stranger)) return [ok("Access", "A request without the service token is turned away.")];
  const remedy = "Put a Cloudflare Access application on this hostname, with only a Service Auth policy.";
  return [fault("Access", `The API server answers without the Access headers, so anyone can reach it. ${remedy}`)];
}
