import { startFakeCluster } from "../../cli/demo/kubernetes/server.ts";
import { makeNamespace } from "../../cli/demo/objects.ts";
import { SECOND } from "../../shared/lib/time.ts";
import { hundredthOf, managedFieldsOf, nodeAt, nodeMetricsAt, podAt, REPLICAS } from "./objects.ts";

const METRICS = { group: "metrics.k8s.io", version: "v1beta1", kind: "NodeMetrics", plural: "nodes" };
/** Far beyond the versions that the simulated server gives to the other kinds. */
const FIRST_VERSION = 1_000_000;

/** A fake API server that makes up its nodes, pods and node metrics as they are asked for, and so holds none. */
export async function startStreamingCluster({ nodes, pods }) {
  const server = await startFakeCluster({ token: "bench" });
  server.serve({ ...METRICS, namespaced: false });
  server.apply(makeNamespace("default"));
  const restarts = new Map();
  const events = [];
  let round = 0;

  const managedFields = Array.from({ length: 5 }, (_, n) => managedFieldsOf(podAt(n * REPLICAS, nodes)));
  function servedPod(index, resourceVersion = "1") {
    const pod = podAt(index, nodes, restarts.get(index));
    Object.assign(pod.metadata, { resourceVersion, managedFields: managedFields[Math.floor(index / REPLICAS) % 5] });
    return pod;
  }

  const collections = {
    "/api/v1/nodes": { count: nodes, at: nodeAt, events: [] },
    "/api/v1/pods": { count: pods, at: servedPod, events },
    "/apis/metrics.k8s.io/v1beta1/nodes": { count: nodes, at: nodeMetricsAt, events: [] },
  };
  server.intercept((request, response) => {
    const { pathname, searchParams } = new URL(request.url, server.url);
    const collection = collections[pathname];
    if (!collection) return false;
    response.writeHead(200, { "Content-Type": "application/json" });
    (searchParams.has("watch") ? watch : list)(collection, searchParams, response);
    return true;
  });

  return {
    ...server,
    config: { name: "bench", url: server.url, token: server.token },
    restartHundredth() {
      for (const index of hundredthOf(pods, round++)) {
        restarts.set(index, round);
        const object = servedPod(index, String(FIRST_VERSION + events.length + 1));
        events.push(`${JSON.stringify({ type: "MODIFIED", object })}\n`);
      }
    },
  };
}

function list({ count, at, events }, query, response) {
  const start = Number(query.get("continue"));
  const end = Math.min(count, start + Number(query.get("limit")));
  const rest = end < count && { continue: String(end), remainingItemCount: count - end };
  const metadata = { resourceVersion: String(FIRST_VERSION + events.length), ...rest };
  response.end(JSON.stringify({ metadata, items: Array.from({ length: end - start }, (_, n) => at(start + n)) }));
}

function watch({ events }, query, response) {
  for (const event of events.slice(Number(query.get("resourceVersion")) - FIRST_VERSION)) response.write(event);
  setTimeout(() => response.end(), Number(query.get("timeoutSeconds")) * SECOND);
}
