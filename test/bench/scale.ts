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

const SCENARIOS = {
  "three times one namespace, a workload and a lost zone": [
    { scale: { namespace: "team-1", factor: 3 } },
    { add: { manifest: JSON.stringify(MANIFEST) } },
    { lose: { zone: "eu-west-1a" } },
  ],
  "half as much load again": [{ scale: { factor: 1.5 } }],
  "three times all load": [{ scale: { factor: 3 } }],
};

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
      async function scenario(steps = SCENARIOS["three times all load"]) {
        const options = { headers: { Connection: "close" } };
        const { verdict } = await workerd.call("POST", "/api/capacity/scenarios", { steps }, options);
        assert.notEqual(verdict, "unknown");
        return verdict;
      }
      return work(workerd, { refresh, refreshChanged, fit, resilience, scenario });
    });
  });
}

/** CPU time on the largest cluster that Kubernetes supports, and on a tenth of it. */
export async function scale() {
  const small = median(
    await repeat(3, () => withCluster(TENTH, {}, async ({ measure }, { refresh }) => (await measure(refresh)).cpu)),
  );
  report(`First sync of ${count(TENTH.pods)} pods`, `${time(small)} of CPU`);

  await withCluster(LARGEST, {}, async ({ measure }, { refresh, refreshChanged, fit, resilience, scenario }) => {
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
    const resilienceCpu = await cpuOf(resilience);
    report("Resilience", `${time(resilienceCpu)} of CPU`);
    for (const [name, steps] of Object.entries(SCENARIOS)) {
      const verdict = await scenario(steps);
      const ratio = (await cpuOf(() => scenario(steps))) / resilienceCpu;
      report(`Scenario: ${name}`, `${ratio.toFixed(1)} times resilience (${verdict})`, {
        target: "at most 3 times",
        holds: ratio <= 3,
      });
    }
  });
}

/** Where the most is held at once, each with the condition on which to stop there. */
const PEAKS = {
  // The last page has been parsed, and all the others reduced.
  compact: `records.length === 500 && records[499].name.startsWith("service-${LARGEST.pods / 10 - 1}-")`,
  negativePriorityRequestsOf: "",
  sampleLevels: "",
  // A refresh simulates the loss of each zone, for what needs attention.
  concentrationOf: "",
  growthOf: "",
  // A scenario holds the most while it tries new nodes.
  packAgain: "",
  clusterSummary: "",
};

/** Live heap on the largest cluster, Fleetlamp's own code included. */
export const heap = () =>
  withCluster(LARGEST, { inspect: true }, async (workerd, { refresh, refreshChanged, fit, scenario }) => {
    const takeReadings = await weighHeapIn(workerd, PEAKS);
    const unreached = new Set(Object.keys(PEAKS));
    const works = { "First sync": refresh, "1% changed": refreshChanged, Fit: fit, Scenario: scenario };
    for (const [name, work] of Object.entries(works)) {
      await work();
      const readings = takeReadings();
      for (const reading of readings) unreached.delete(reading.name);
      const peak = Math.max(...readings.map(({ bytes }) => bytes));
      report(name, `${size(peak)} of live heap`, { target: "under 64 MB", holds: peak < 64e6 });
    }
    assert.deepEqual([...unreached], []);
  });
