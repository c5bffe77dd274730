import assert from "node:assert/strict";
import pLimit from "p-limit";
import { kubeBridge } from "../../cli/bridge.ts";
import { makeNamespace } from "../../cli/demo/objects.ts";
import { loadKubeconfig } from "../../cli/kube/kubeconfig.ts";
import { startControlPlane } from "../support/control-plane.ts";
import { startMetered } from "../support/metered.ts";
import { count, medians, percent, repeat, report, size, time } from "./figures.ts";
import { hundredthOf, NAMESPACES, nodeAt, podAt } from "./objects.ts";
import { cpuOf, inFolder, startWorkerd, until, using } from "./workerd.ts";

const NODES = 300;
export const PODS = 9000;
const RUNS = 5;

/** A first sync and the refreshes after it, against a real kube-apiserver. */
export const sync = () =>
  using(startControlPlane(), async (plane) => {
    const startedAt = performance.now();
    await populate(plane);
    console.log(`  Filled the API server in ${time(performance.now() - startedAt)}`);
    const { traffic, ...options } = await connect(plane);
    await plainList(plane);
    const run = medians(
      await repeat(RUNS, (round) => inFolder((dataDir) => once(plane, traffic, { ...options, dataDir }, round))),
    );

    const ratio = run.firstWall / run.plainWall;
    report("A paged list and JSON.parse in Node", `${time(run.plainWall)}, ${time(run.plainCpu)} of CPU`);
    report(
      `First sync of ${size(run.firstBytes)}`,
      `${time(run.firstWall)}, ${ratio.toFixed(2)} times that, ${time(run.firstCpu)} of CPU and ${time(run.bridgeCpu)} in the bridge`,
      { target: "at most 1.2 times", holds: ratio <= 1.2 },
    );
    for (const [work, part, whole, format, most] of [
      ["1% changed, bytes", run.changedBytes, run.firstBytes, size, 0.02],
      ["1% changed, CPU in a running process", run.changedCpu, run.firstCpu, time, 0.12],
      ["1% changed, CPU in a new process", run.restartedCpu, run.firstCpu, time, 0.12],
    ]) {
      const target = `at most ${percent(most)}`;
      report(work, `${format(part)}, ${percent(part / whole)}`, { target, holds: part / whole <= most });
    }
    report("Nothing changed", `${size(run.unchangedBytes)}, ${time(run.unchangedCpu)} of CPU`);
    await countUnchanged(traffic, options);
  });

async function once(plane, traffic, options, round) {
  const [startedAt, cpuAtStart] = [performance.now(), cpuOf("self")];
  await plainList(plane);
  const [plainWall, plainCpu] = [performance.now() - startedAt, cpuOf("self") - cpuAtStart];

  async function refresh(workerd) {
    traffic.bytes = 0;
    const cpuBefore = cpuOf("self");
    const { result, ...spent } = await workerd.measure(() => workerd.refresh("bench"));
    assert.equal(result.coverage.find(({ kind }) => kind === "Pod").count, PODS);
    return { ...spent, bridgeCpu: cpuOf("self") - cpuBefore, bytes: traffic.bytes };
  }
  const refreshChanged = (workerd, step) => restartHundredth(plane, 4 * round + step).then(() => refresh(workerd));
  const [first, changed, unchanged] = await using(startWorkerd(options), async (workerd) => [
    await refresh(workerd),
    medians(await repeat(3, (step) => refreshChanged(workerd, step))),
    await refresh(workerd),
  ]);
  await restartHundredth(plane, 4 * round + 3);
  const restarted = await using(startWorkerd(options), refresh);
  return {
    plainWall,
    plainCpu,
    firstWall: first.wall,
    firstCpu: first.cpu,
    bridgeCpu: first.bridgeCpu,
    firstBytes: first.bytes,
    changedCpu: changed.cpu,
    changedBytes: changed.bytes,
    restartedCpu: restarted.cpu,
    unchangedCpu: unchanged.cpu,
    unchangedBytes: unchanged.bytes,
  };
}

const countUnchanged = (traffic, options) =>
  using(startMetered(options), async (lamp) => {
    await until(async () => (await lamp.kvKeys()).includes("capacity/bench"));
    await lamp.refresh("bench");
    await lamp.takeCounts();
    traffic.lists = 0;
    await lamp.refresh("bench");
    const { kv, objects } = await lamp.takeCounts();
    const { chunks = 0 } = objects["collector/bench"].writtenByTable;
    report(
      "Nothing changed",
      `${traffic.lists} full lists, ${chunks} chunks rewritten, ${count(kv.writes.length)} KV write`,
      {
        target: "no list, no record, one KV write",
        holds: traffic.lists === 0 && chunks === 0 && kv.writes.length === 1,
      },
    );
  });

/** Through the bridge of `fleetlamp serve`, because a Worker cannot be given the cluster's CA. */
export async function connect(plane) {
  const forward = kubeBridge(await loadKubeconfig(plane.kubeconfig));
  const traffic = { bytes: 0, lists: 0 };
  function bridge(request, response) {
    if (/limit=\d\d/.test(request.url)) traffic.lists++;
    const write = response.write.bind(response);
    response.write = (bytes, ...rest) => {
      traffic.bytes += bytes.length;
      return write(bytes, ...rest);
    };
    return forward(request, response);
  }
  return { traffic, bridge, config: { refresh: "1h", clusters: [{ name: "bench", context: plane.context }] } };
}

async function plainList(plane) {
  async function list(plural) {
    let next = "";
    do {
      const page = await plane.request("GET", `/api/v1/${plural}?limit=500&continue=${encodeURIComponent(next)}`);
      next = page.metadata.continue;
    } while (next);
  }
  await Promise.all([list("nodes"), list("pods")]);
}

const indexes = (length) => Array.from({ length }, (_, index) => index);
const inParallel = (items, work) => pLimit(16).map(items, work);

const podsOf = ({ metadata }) => `/api/v1/namespaces/${metadata.namespace}/pods`;
const reportStatus = (plane, pod) =>
  plane.request("PATCH", `${podsOf(pod)}/${pod.metadata.name}/status?fieldManager=kubelet`, { status: pod.status });

export async function populate(plane) {
  await inParallel(indexes(NAMESPACES), (n) => plane.request("POST", "/api/v1/namespaces", makeNamespace(`team-${n}`)));
  await inParallel(indexes(NODES), (n) => plane.request("POST", "/api/v1/nodes", nodeAt(n)));
  await inParallel(indexes(PODS), async (n) => {
    const pod = podAt(n, NODES);
    await plane.request("POST", `${podsOf(pod)}?fieldManager=kube-controller-manager`, pod);
    await reportStatus(plane, pod);
  });
}

const restartHundredth = (plane, round) =>
  inParallel(hundredthOf(PODS, round), (n) => reportStatus(plane, podAt(n, NODES, round + 1)));
