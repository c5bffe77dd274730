import assert from "node:assert/strict";
import { get } from "node:http";
import { pipeline } from "node:stream";
import { startAgentProcess } from "../support/agent-process.ts";
import { startControlPlane } from "../support/control-plane.ts";
import { listenWithTls } from "../support/tls-server.ts";
import { count, medians, repeat, report, size, time } from "./figures.ts";
import { startStreamingCluster } from "./streaming-cluster.ts";
import { connect, PODS, populate } from "./sync.ts";
import { inFolder, startWorkerd, using } from "./workerd.ts";

const LARGEST = { nodes: 5000, pods: 150_000 };
const SECRET = "agent-secret-for-benchmarks";
const config = { refresh: "1h", requestTimeout: "5m", clusters: [{ name: "bench", agent: SECRET }] };

/** Wakes the Worker and the Collector, as an agent's handshake would. */
async function startAwake(options) {
  const workerd = await startWorkerd(options);
  await workerd.request("GET", "/api/clusters/bench/resources");
  return workerd;
}

const withAgent = (api, cwd, work) =>
  using(startAwake({ config }), (workerd) => {
    const args = ["agent", "--url", workerd.url, "--cluster", "bench"];
    return using(startAgentProcess({ args, secret: SECRET, api, cwd }), (agent) => work(workerd, agent));
  });

async function timeSync(workerd, pods) {
  const { result, wall } = await workerd.measure(() => workerd.refresh("bench"));
  assert.equal(result.coverage.find(({ kind }) => kind === "Pod").count, pods);
  return wall;
}

/** A first sync of a real kube-apiserver, in turns through the bridge of `serve` and through an agent. */
export const agent = () =>
  using(startControlPlane(), async (plane) => {
    await populate(plane);
    const { traffic, ...direct } = await connect(plane);
    const round = async (cwd) => {
      const directly = await using(startAwake(direct), (workerd) => timeSync(workerd, PODS));
      const throughAgent = await withAgent(plane, cwd, (workerd) => timeSync(workerd, PODS));
      return { directly, throughAgent, ratio: throughAgent / directly };
    };
    const { directly, throughAgent, ratio } = medians(await repeat(5, () => inFolder(round)));
    report(`First sync of ${count(PODS)} pods, direct`, time(directly));
    report("Through an agent", `${time(throughAgent)}, ${ratio.toFixed(2)} times that`, {
      target: "at most 1.3 times",
      holds: ratio <= 1.3,
    });
  });

/** The agent's memory on the largest cluster. This server compresses nothing, which is the worst case. */
export const agentMemory = () =>
  using(startStreamingCluster(LARGEST), (cluster) =>
    inFolder((cwd) => {
      const forward = ({ url, headers }, response) =>
        get(cluster.url + url, { headers }, (answer) => {
          response.writeHead(answer.statusCode, answer.headers).flushHeaders();
          pipeline(answer, response, () => {});
        }).on("error", () => response.destroy());
      return using(listenWithTls(cwd, forward), (server) =>
        withAgent({ ...server, token: cluster.token }, cwd, async (workerd, { peakMemory }) => {
          report("Connected and idle", `${size(peakMemory())} resident`);
          await timeSync(workerd, LARGEST.pods);
          cluster.changeHundredth();
          await timeSync(workerd, LARGEST.pods);
          const peak = peakMemory();
          report(`Peak over a first sync of ${count(LARGEST.pods)} pods and a refresh`, `${size(peak)} resident`, {
            target: "under 100 MB",
            holds: peak < 100e6,
          });
        }),
      );
    }),
  );
