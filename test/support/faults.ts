import { request as httpRequest } from "node:http";
import { buffer } from "node:stream/consumers";
import { kubeBridge } from "../../cli/bridge.ts";
import { startFakeCluster } from "../../cli/demo/kubernetes/server.ts";
import { sendJson } from "../../cli/demo/loopback.ts";
import { makeDeployment } from "../../cli/demo/objects.ts";
import { Kubeconfig } from "../../cli/kube/kubeconfig.ts";

export const CLUSTER_TOKEN = "secret-of-a-cluster";

export const web = (available = 4) => makeDeployment("web", { replicas: 4, available });

/** A component that stands for the Deployment "web" in one cluster, and has that cluster's name. */
export const componentFor = (cluster, settings = {}) => ({
  name: cluster,
  targets: [{ cluster, kind: "Deployment", namespace: "default", name: "web" }],
  ...settings,
});

export async function startClusterWithWeb() {
  const cluster = await startFakeCluster({ token: CLUSTER_TOKEN });
  cluster.apply(web());
  return cluster;
}

export const direct = (name, { url }) => ({ name, url, token: CLUSTER_TOKEN });

/** The bridge of `fleetlamp serve`, with a context for each `[name, cluster]`. */
export function bridgeTo(clusters) {
  const entries = {
    clusters: clusters.map(([name, { url }]) => ({ name, server: url })),
    users: [{ name: "reader", token: CLUSTER_TOKEN }],
    contexts: clusters.map(([name]) => ({ name, cluster: name, user: "reader" })),
  };
  return kubeBridge(new Kubeconfig([entries]));
}

export const isWatch = ({ url }) => url.includes("watch=true");
export const isLaterPage = ({ url }) => url.includes("continue=");
export const isAboutDeployments = ({ url }) => url.startsWith("/apis/apps/v1/deployments");

/** Answers as the API server does when it refuses. */
export const refuse = (code) => (_, response) => sendJson(response, code, { kind: "Status", code, message: "No." });

export const page = (status, headers) => (_, response) =>
  response.writeHead(status, { "Content-Type": "text/html", ...headers }).end("<html>\n<h1>Sign in</h1>\n</html>\n");

export const when = (applies, interceptor) => (request, response) => applies(request) && interceptor(request, response);

/** Stands in front of a cluster as a proxy: `send` gets the response, with its headers out, and the whole true body. */
export const relay = (cluster, send) => async (request, response) => {
  if (request.headers["x-relayed"]) return false;
  const headers = { ...request.headers, "x-relayed": "1" };
  const answer = await new Promise((resolve, reject) =>
    httpRequest(cluster.url + request.url, { headers }, resolve)
      .on("error", reject)
      .end(),
  ).catch(() => undefined);
  const body = answer && (await buffer(answer).catch(() => undefined));
  if (!body) return response.destroy();
  response.writeHead(answer.statusCode, { "Content-Type": answer.headers["content-type"] });
  await send(response, body);
  return true;
};
