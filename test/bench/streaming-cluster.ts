import { startFakeCluster } from "../../cli/demo/kubernetes/server.ts";
import { makeNamespace } from "../../cli/demo/objects.ts";
import { SECOND } from "../../shared/lib/time.ts";
import { argoApplication } from "../../shared/resources/argo/application.ts";
import { DEVICE_KINDS } from "../../shared/resources/devices.ts";
import { nodeMetrics } from "../../shared/resources/node-metrics.ts";
import { collectionsOf } from "./shape.ts";

/** Far beyond the versions that the simulated server gives to the other kinds. */
const FIRST_VERSION = 1_000_000;

/** A fake API server that makes up its objects as they are asked for, and so holds none. */
export async function startStreamingCluster({ nodes }) {
  const server = await startFakeCluster({ token: "bench" });
  for (const { group, versions, kind, plural, namespaced } of [nodeMetrics, argoApplication, ...DEVICE_KINDS])
    server.serve({ group, version: versions[0], kind, plural, namespaced });
  server.apply(makeNamespace("default"));
  const collections = new Map(
    Object.entries(collectionsOf(nodes)).map(([path, each]) => [path, { ...each, versions: new Map(), events: [] }]),
  );
  let round = 0;

  server.intercept((request, response) => {
    const { pathname, searchParams } = new URL(request.url, server.url);
    const collection = collections.get(pathname);
    if (!collection) return false;
    response.writeHead(200, { "Content-Type": "application/json" });
    (searchParams.has("watch") ? watch : list)(collection, searchParams, response);
    return true;
  });

  return {
    ...server,
    config: { name: "bench", url: server.url, token: server.token },
    /** Another hundredth each round, evenly spread, of every kind but nodes or of those at these paths. */
    changeHundredth(paths = [...collections.keys()]) {
      round++;
      for (const { count, at, isSteady, versions, events } of paths.map((path) => collections.get(path))) {
        for (let index = (round * 37) % 100; index < count && !isSteady; index += 100) {
          versions.set(index, round);
          events.push(`{"type":"MODIFIED","object":${at(index, round, String(FIRST_VERSION + events.length + 1))}}\n`);
        }
      }
    },
  };
}

function list({ count, at, versions, events }, query, response) {
  const start = Number(query.get("continue"));
  const end = Math.min(count, start + Number(query.get("limit")));
  const rest = end < count && { continue: String(end), remainingItemCount: count - end };
  const metadata = JSON.stringify({ resourceVersion: String(FIRST_VERSION + events.length), ...rest });
  const items = Array.from({ length: end - start }, (_, n) => at(start + n, versions.get(start + n) ?? 0, "1"));
  response.end(`{"metadata":${metadata},"items":[${items.join()}]}`);
}

function watch({ events }, query, response) {
  for (const event of events.slice(Number(query.get("resourceVersion")) - FIRST_VERSION)) response.write(event);
  setTimeout(() => response.end(), Number(query.get("timeoutSeconds")) * SECOND);
}
