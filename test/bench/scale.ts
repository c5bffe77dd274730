import assert from "node:assert/strict";
import { makeDeployment } from "../../cli/demo/objects.ts";
import { sumBy } from "../../shared/lib/collections.ts";
import { count, median, percent, repeat, report, size, time } from "./figures.ts";
import { weighHeapIn } from "./inspector.ts";
import { startStreamingCluster } from "./streaming-cluster.ts";
import { startWorkerd, using } from "./workerd.ts";

/** `FLEETLAMP_BENCH_NODES=500` gives a quick run for profiling. */
const LARGEST = { nodes: Number(process.env.FLEETLAMP_BENCH_NODES ?? 5000) };
const TENTH = { nodes: 500 };
/** Enough for the log of changes to be merged into the chunks twice. */
const CHANGED_ROUNDS = 8;

const labelSelector = { matchLabels: { "app.kubernetes.io/name": "web" } };
const MANIFEST = makeDeployment("web", {
  namespace: "team-01",
  requests: { cpu: "500m", memory: "1Gi" },
  podSpec: {
    topologySpreadConstraints: [
      { topologyKey: "topology.kubernetes.io/zone", maxSkew: 1, whenUnsatisfiable: "DoNotSchedule", labelSelector },
    ],
  },
});

const SCENARIOS = {
  "three times one namespace, a workload and a lost zone": [
    { scale: { namespace: "team-01", factor: 3 } },
    { add: { manifest: JSON.stringify(MANIFEST) } },
    { lose: { zone: "eu-west-1a" } },
  ],
  "half as much load again": [{ scale: { factor: 1.5 } }],
  "three times all load": [{ scale: { factor: 3 } }],
};

const SETTINGS = { refresh: "1h", requestTimeout: "5m", discovery: true };

async function refreshWhole(workerd, name, { nodes }) {
  const { coverage } = await workerd.call("POST", `/api/clusters/${name}/refresh`);
  assert.deepEqual(
    coverage.filter(({ state, skipped }) => state !== "available" || skipped),
    [],
  );
  assert.equal(coverage.find(({ kind }) => kind === "Pod").count, 30 * nodes);
}

function withCluster(shape, options, work) {
  return using(startStreamingCluster(shape), (cluster) => {
    const config = { ...SETTINGS, clusters: [cluster.config] };
    return using(startWorkerd({ config, ...options }), (workerd) => {
      const ask = (method, path, body) => workerd.call(method, `/api/clusters/bench/${path}`, body);
      const refresh = () => refreshWhole(workerd, "bench", shape);
      function refreshChanged() {
        cluster.changeHundredth();
        return refresh();
      }
      const fit = async () => assert((await ask("POST", "capacity/fit", MANIFEST)).replicas > 0);
      const resilience = () => ask("GET", "capacity/resilience");
      async function scenario(steps = SCENARIOS["three times all load"]) {
        const { verdict } = await workerd.call("POST", "/api/capacity/scenarios", { steps });
        assert.notEqual(verdict, "unknown");
        return verdict;
      }
      return work(workerd, { refresh, refreshChanged, fit, resilience, scenario });
    });
  });
}

/** CPU time on the largest cluster that Kubernetes supports, and on a tenth of it. */
export async function scale() {
  const small = await withCluster(TENTH, {}, async ({ measure }, { refresh }) => (await measure(refresh)).cpu);
  report(`First sync of ${count(TENTH.nodes)} nodes`, `${time(small)} of CPU`);

  await withCluster(
    LARGEST,
    {},
    async ({ measure, settle }, { refresh, refreshChanged, fit, resilience, scenario }) => {
      const cpuOf = async (work) => median(await repeat(3, async () => (await measure(work)).cpu));
      const { cpu } = await measure(refresh);
      report(
        `First sync of ${count(LARGEST.nodes)} nodes`,
        `${time(cpu)} of CPU, ${(cpu / small).toFixed(1)} times that`,
        {
          target: "at most 12 times",
          holds: cpu / small <= 12,
        },
      );
      report("What the Journal and the first alarm then do", `${time((await measure(settle)).cpu)} of CPU`);
      const reportShare = (work, part, most) =>
        report(work, `${time(part)} of CPU, ${percent(part / cpu)} of the first sync`, {
          target: `at most ${percent(most)}`,
          holds: part / cpu <= most,
        });
      const changed = await repeat(CHANGED_ROUNDS, async () => (await measure(refreshChanged)).cpu);
      reportShare(`1% changed, mean of ${changed.map(time).join(", ")}`, sumBy(changed, Number) / changed.length, 0.05);
      await settle();
      reportShare("Nothing changed", await cpuOf(refresh), 0.01);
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
    },
  );
}

/** Where much is held at once. Each is weighed on its first call, and then on every nth. */
const PEAKS = {
  // A page has just been parsed, or reduced.
  checkObjectCount: 61,
  // Any pass over the records, and so also a merge of the log and a delivery in parts.
  blocksOf: 97,
  negativePriorityRequestsOf: 1,
  sampleLevels: 1,
  // A refresh simulates the loss of each zone, for what needs attention.
  concentrationOf: 1,
  growthOf: 1,
  // A scenario holds the most while it tries new nodes.
  packAgain: 3,
  clusterSummary: 1,
};

function reportPeak(work, readings, most) {
  const { name, bytes } = readings.reduce((a, b) => (b.bytes > a.bytes ? b : a));
  report(work, `${size(bytes)} of live heap, in ${name} (${readings.length} readings)`, {
    target: `under ${size(most)}`,
    holds: bytes < most,
  });
}

/** Live heap on the largest cluster, with Fleetlamp's own code and the Journal, which shares the isolate. */
export const heap = () =>
  withCluster(LARGEST, { inspect: true }, async (workerd, { refresh, refreshChanged, fit, scenario }) => {
    const takeReadings = await weighHeapIn(workerd, PEAKS);
    const unreached = new Set(Object.keys(PEAKS));
    const works = {
      "First sync": refresh,
      "1% changed": () => repeat(4, refreshChanged),
      Fit: fit,
      Scenario: scenario,
    };
    for (const [name, work] of Object.entries(works)) {
      await work();
      const readings = takeReadings();
      for (const reading of readings) unreached.delete(reading.name);
      reportPeak(name, readings, 64e6);
    }
    assert.deepEqual([...unreached], []);
  });

/** Twenty clusters of a tenth of the largest size, all read at once in one isolate. */
export const isolate = () =>
  using(startStreamingCluster(TENTH), (cluster) => {
    const clusters = Array.from({ length: 20 }, (_, n) => ({ ...cluster.config, name: `bench-${n}` }));
    return using(startWorkerd({ config: { ...SETTINGS, clusters }, inspect: true }), async (workerd) => {
      const takeReadings = await weighHeapIn(workerd, { checkObjectCount: 61, blocksOf: 97, sampleLevels: 3 });
      for (const work of ["First sync", "1% changed"]) {
        await Promise.all(clusters.map(({ name }) => refreshWhole(workerd, name, TENTH)));
        reportPeak(work, takeReadings(), 96e6);
        cluster.changeHundredth();
      }
    });
  });
