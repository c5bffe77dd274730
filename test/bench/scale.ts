import assert from "node:assert/strict";
import { makeDeployment } from "../../cli/demo/objects.ts";
import { count, median, repeat, report, size, time } from "./figures.ts";
import { weighHeapIn } from "./inspector.ts";
import { startStreamingCluster } from "./streaming-cluster.ts";
import { startWorkerd, using } from "./workerd.ts";

const LARGEST = { nodes: 5000, pods: 150_000 };
const TENTH = { nodes: 500, pods: 15_000 };

const labelSelector = { matchLabels: { "app.kubernetes.io/name": "web" } };
const MANIFEST = makeDeployment("web", {
  namespace: "team-1",
  requests: { cpu: "500m", memory: "1Gi" },
  podSpec: {
    topologySpreadConstraints: [
      { topologyKey: "topology.kubernetes.io/zone", maxSkew: 1, whenUnsatisfiable: "DoNotSchedule", labelSelector },
    ],
  },
});

function withCluster(shape, options, work) {
  return using(startStreamingCluster(shape), (cluster) => {
    const config = { refresh: "1h", requestTimeout: "5m", clusters: [cluster.config] };
    return using(startWorkerd({ config, ...options }), (workerd) => {
      // workerd closes an idle connection after 5 s, which a pause in the inspector can make fall on the next request.
      const ask = (method, path, body) =>
        workerd.call(method, `/api/clusters/bench/${path}`, body, { headers: { Connection: "close" } });
      async function refresh() {
        const { coverage } = await ask("POST", "refresh");
        assert.equal(coverage.find(({ kind }) => kind === "Pod").count, shape.pods);
      }
      function refreshChanged() {
        cluster.restartHundredth();
        return refresh();
      }
      const fit = async () => assert((await ask("POST", "capacity/fit", MANIFEST)).replicas > 0);
      const resilience = () => ask("GET", "capacity/resilience");
      return work(workerd, { refresh, refreshChanged, fit, resilience });
    });
  });
}

/** CPU time on the largest cluster that Kubernetes supports, and on a tenth of it. */
export async function scale() {
  const small = median(
    await repeat(3, () => withCluster(TENTH, {}, async ({ measure }, { refresh }) => (await measure(refresh)).cpu)),
  );
  report(`First sync of ${count(TENTH.pods)} pods`, `${time(small)} of CPU`);

  await withCluster(LARGEST, {}, async ({ measure }, { refresh, refreshChanged, fit, resilience }) => {
    const cpuOf = async (work) => median(await repeat(3, async () => (await measure(work)).cpu));
    const { cpu } = await measure(refresh);
    report(`First sync of ${count(LARGEST.pods)} pods`, `${time(cpu)} of CPU`, {
      target: "under 30 s",
      holds: cpu < 30_000,
    });
    report("Ten times the pods", `${(cpu / small).toFixed(1)} times the CPU`, {
      target: "at most 12 times",
      holds: cpu / small <= 12,
    });
    report("1% changed", `${time(await cpuOf(refreshChanged))} of CPU`);
    report("Nothing changed", `${time(await cpuOf(refresh))} of CPU`);
    const fitCpu = await cpuOf(fit);
    report("Fit", `${time(fitCpu)} of CPU`, { target: "under 1 s", holds: fitCpu < 1000 });
    report("Resilience", `${time(await cpuOf(resilience))} of CPU`);
  });
}

/** Where the most is held at once, each with the condition on which to stop there. */
const PEAKS = {
  // The last page has been parsed, and all the others reduced.
  compact: `records.length === 500 && records[499].name.startsWith("service-${LARGEST.pods / 10 - 1}-")`,
  negativePriorityRequestsOf: "",
  sampleLevels: "",
  growthOf: "",
};

/** Live heap on the largest cluster, Fleetlamp's own code included. */
export const heap = () =>
  withCluster(LARGEST, { inspect: true }, async (workerd, { refresh, refreshChanged, fit }) => {
    const takeReadings = await weighHeapIn(workerd, PEAKS);
    const unreached = new Set(Object.keys(PEAKS));
    for (const [name, work] of Object.entries({ "First sync": refresh, "1% changed": refreshChanged, Fit: fit })) {
      await work();
      const readings = takeReadings();
      for (const reading of readings) unreached.delete(reading.name);
      const peak = Math.max(...readings.map(({ bytes }) => bytes));
      report(name, `${size(peak)} of live heap`, { target: "under 64 MB", holds: peak < 64e6 });
    }
    assert.deepEqual([...unreached], []);
  });
