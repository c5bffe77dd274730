import { startFakeCluster } from "../../cli/demo/kubernetes/server.ts";
import { makeDeployment, makeNode } from "../../cli/demo/objects.ts";
import { report, size } from "./figures.ts";
import { compareRates } from "./load.ts";
import { startWorkerd, UNUSED_OBJECTS, using } from "./workerd.ts";

const NAMES = Array.from({ length: 20 }, (_, n) => `service-${n}`);
const OF_THE_CONNECTION = ["connection", "content-encoding", "content-length", "keep-alive", "transfer-encoding"];

function bareHandler({ text, headers }) {
  const own = [...headers].filter(([name]) => !OF_THE_CONNECTION.includes(name));
  return `
    ${UNUSED_OBJECTS}
    export class Journal {}
    const bytes = new TextEncoder().encode(${JSON.stringify(text)});
    const headers = ${JSON.stringify(Object.fromEntries(own))};
    export default { fetch: () => new Response(bytes, { headers }) };`;
}

/** The public status and its page, for twenty components and an open incident. */
export const serving = () =>
  using(startFakeCluster(), (cluster) => {
    cluster.apply(makeNode("a"), ...NAMES.map((name) => makeDeployment(name)));
    const components = NAMES.map((name) => ({ name, targets: [{ kind: "Deployment", namespace: "default", name }] }));
    const config = { refresh: "1h", clusters: [{ name: "bench", url: cluster.url, token: "bench" }], components };

    return using(startWorkerd({ config }), async (ours) => {
      await ours.post("/api/incidents", {
        title: "Slow",
        body: "We are on it.",
        impact: "minor",
        components: [NAMES[0]],
      });
      await (await ours.miniflare.getWorker()).scheduled();
      await ours.refresh("bench");
      await ours.refresh("bench");
      cluster.requests.length = 0;

      for (const path of ["/api/status", "/"]) {
        const answer = await ours.request("GET", path, { token: null });
        await using(startWorkerd({ script: bareHandler(answer) }), (bare) =>
          compareRates(`${path} (${size(Buffer.byteLength(answer.text))})`, {
            ours,
            bare,
            path,
            connections: 16,
            least: 0.8,
          }),
        );
      }
      const { length } = cluster.requests;
      report("Requests to the cluster meanwhile", length, { target: "none", holds: length === 0 });
    });
  });
