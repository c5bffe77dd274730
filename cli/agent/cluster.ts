import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { Agent } from "node:https";
import { isIPv6 } from "node:net";
import { join } from "node:path";
import { messageOf } from "../../shared/lib/errors.ts";
import { MINUTE, SECOND } from "../../shared/lib/time.ts";
import { UserError } from "../errors.ts";
import { contextConnection, type KubeConnection } from "../kube/connection.ts";
import { loadKubeconfig } from "../kube/kubeconfig.ts";
import { sendRequest } from "../kube/request.ts";

export const SERVICE_ACCOUNT_FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount";

/** Longer than a refresh, so that sockets are reused. */
const KEEP_SOCKETS_FOR = 80 * SECOND;

interface ClusterFlags {
  kubeconfig?: string;
  context?: string;
  serviceAccount: string;
}

/** Never falls back on the current context by itself, which could publish one cluster under another's name. */
export async function clusterConnection(flags: ClusterFlags): Promise<Pick<KubeConnection, "get">> {
  if (flags.kubeconfig === undefined && flags.context === undefined) return inClusterConnection(flags.serviceAccount);
  const kubeconfig = await loadKubeconfig(flags.kubeconfig);
  const context = flags.context ?? kubeconfig.getCurrentContext();
  if (!context) throw new UserError("The kubeconfig has no current context. Give --context.");
  try {
    return contextConnection(kubeconfig, context);
  } catch (error) {
    throw new UserError(messageOf(error));
  }
}

// https://kubernetes.io/docs/tasks/run-application/access-api-from-pod/#directly-accessing-the-rest-api
function inClusterConnection(folder: string): Pick<KubeConnection, "get"> {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = "443" } = process.env;
  if (!host) throw new UserError("This is not running in a pod. Give --kubeconfig or --context.");
  if (!existsSync(join(folder, "token")))
    throw new UserError(`There is no token in ${folder}. The pod needs automountServiceAccountToken: true.`);
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const agent = new Agent({ keepAlive: true, timeout: KEEP_SOCKETS_FOR });

  const read = (name: string) => readFile(join(folder, name), "utf8");
  let credentials: { token: string; ca: string; readAt: number } | undefined;
  return {
    async get(path, headers, signal) {
      // The kubelet rotates both files in place.
      if (!credentials || Date.now() - credentials.readAt > MINUTE)
        credentials = { token: (await read("token")).trim(), ca: await read("ca.crt"), readAt: Date.now() };
      const { token, ca } = credentials;
      const options = { agent, ca, signal, headers: { ...headers, authorization: `Bearer ${token}` } };
      const response = await sendRequest(new URL(server + path), options);
      if (response.statusCode === 401) credentials = undefined;
      return response;
    },
  };
}
