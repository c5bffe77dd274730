import type { ClusterConfig, Config } from "../../shared/config/config.ts";
import { type ClusterSource, connectTo, sourceOf } from "../../shared/connections/source.ts";
import { isObject } from "../../shared/lib/collections.ts";
import { findContext } from "../kube/context.ts";
import type { Kubeconfig } from "../kube/kubeconfig.ts";
import { type Diagnosis, fault, isFault, ok } from "./diagnosis.ts";
import { checkPermissions, type Get } from "./permissions.ts";
import { intercepted, isFromApiServer, type Reply, replyOf, unanswered } from "./reply.ts";
import { acceptedToken, refusedToken } from "./token.ts";
import { nodeTransport } from "./transport.ts";

const TRUST_URL =
  'Use an agent ("fleetlamp manifest agent") or a kubeconfig context in place of url, or a tunnel ("fleetlamp manifest tunnel"). Under serve, you can also give the CA as ca.';
const TRUST_CA = "Check ca in the config.";
const TRUST_CONTEXT = "Check certificate-authority-data in the kubeconfig.";

/** Checks the connection, the credentials and the permissions in turn. `reader` is absent if it could not connect. */
export async function checkCluster(cluster: ClusterConfig, config: Config, kubeconfig: Kubeconfig | undefined) {
  const connect = (source: ClusterSource): Get => {
    const api = connectTo(source, nodeTransport(kubeconfig));
    return async (path, options) =>
      replyOf(await api.get(path, { signal: AbortSignal.timeout(config.requestTimeout) }), options);
  };
  const source = sourceOf(cluster);
  let context: ReturnType<typeof findContext> | undefined;
  const get = connect(source);
  const diagnoses: Diagnosis[] = [];
  try {
    context = kubeconfig && source.type === "context" ? findContext(kubeconfig, source.context) : undefined;
    const version = await get("/version");
    diagnoses.push(...judgeVersion(version, context?.user.token ?? cluster.token));
    if (diagnoses.some(isFault)) return { diagnoses };
    if (source.type === "url" && isBehindCloudflare(cluster, version))
      diagnoses.push(await checkAccess(connect({ type: "url", url: source.url, headers: {} })));

    const permissions = await checkPermissions(get, config.resources, cluster.namespaces);
    diagnoses.push(...permissions.diagnoses);
    return { diagnoses, reader: { get, kinds: permissions.kinds } };
  } catch (error) {
    const server = context?.cluster.server ?? cluster.url ?? "";
    return {
      diagnoses: [...diagnoses, unanswered(error, server, cluster.ca ? TRUST_CA : context ? TRUST_CONTEXT : TRUST_URL)],
    };
  }
}

function judgeVersion(reply: Reply, token: string | undefined): Diagnosis[] {
  if (!isFromApiServer(reply)) return [intercepted(reply, "the Kubernetes API server")];
  if (reply.status === 401) return [refusedToken(token, Date.now())];
  if (reply.status >= 429)
    return [fault("API server", `It answered with HTTP ${reply.status}. Its log has the cause.`)];
  const version = isObject(reply.body) && reply.body.gitVersion ? ` ${reply.body.gitVersion}` : "";
  return [ok("Connection", `Kubernetes${version} answers.`), ...acceptedToken(token, Date.now())];
}

const isBehindCloudflare = ({ headers }: ClusterConfig, version: Reply) =>
  version.headers.has("CF-Ray") || Object.keys(headers).some((name) => /^cf-access-/i.test(name));

/** A tunnel also works with no Access application in front of it, but then the API server is open to the internet. */
async function checkAccess(getAnonymously: Get): Promise<Diagnosis> {
  if (!isFromApiServer(await getAnonymously("/version")))
    return ok("Access", "A request without the service token is turned away.");
  const remedy = "Put a Cloudflare Access application on this hostname, with only a Service Auth policy.";
  return fault("Access", `The API server answers without the Access headers, so anyone can reach it. ${remedy}`);
}
