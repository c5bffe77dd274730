import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { makeNamespace, makeNode, makePod } from "../../cli/demo/objects.ts";
import { fit } from "../../shared/planning/fit.ts";
import { resilience } from "../../shared/planning/resilience/resilience.ts";
import { startControlPlane } from "../support/control-plane.ts";
import { NAMESPACES, randomCluster } from "../support/random-cluster.ts";
import { podsIn, schedulerRig } from "../support/scheduler.ts";
import { read, spreadBy, ZONE } from "../unit/planning/fixtures.ts";

const SEEDS = Array.from({ length: Number(process.env.FLEETLAMP_TEST_SEEDS ?? 100) }, (_, seed) => seed);

let plane;
let rig;
/** By seed. It only saves building a cluster twice. */
const predicted = new Map();

beforeAll(async () => {
  plane = await startControlPlane({ scheduler: true });
  rig = schedulerRig(plane);
  await plane.apply(Object.entries(NAMESPACES).map(([name, labels]) => makeNamespace(name, { labels })));
});
afterAll(() => plane?.stop());

const predict = async (manifest) => fit(read(JSON.stringify(manifest)), await rig.readInventory());

/** Adds replicas until the scheduler refuses one. They are all alike, so it would refuse any other. */
async function scheduleUntilFull(probe) {
  for (;;) {
    await Promise.all(Array.from({ length: 8 }, () => rig.create(probe)));
    const probes = await rig.decidedPods(probe.metadata.namespace);
    const bound = probes.filter(({ spec }) => spec.nodeName);
    if (bound.length < probes.length) return bound.length;
  }
}

async function buildAndPredict(cluster) {
  await rig.build(cluster);
  return predict(cluster.probe);
}

test.each(SEEDS)("the scheduler agrees on random cluster %i", async (seed) => {
  const cluster = randomCluster(seed);
  const answer = await buildAndPredict(cluster);
  const bound = await scheduleUntilFull(cluster.probe);
  predicted.set(seed, answer);

  if (answer.certainty === "exact") expect(answer.replicas).toBe(bound);
  else expect(answer.replicas).toBeGreaterThanOrEqual(bound);
});

test("the random clusters give both kinds of answer, and every limit", async () => {
  const answers = [];
  for (const seed of SEEDS) answers.push(predicted.get(seed) ?? (await buildAndPredict(randomCluster(seed))));
  const exact = answers.filter(({ certainty }) => certainty === "exact");
  expect(exact.filter(({ replicas }) => replicas > 0).length).toBeGreaterThanOrEqual(30);
  expect(new Set(answers.flatMap(({ unmodelled }) => unmodelled))).toEqual(
    new Set(["pod_affinity", "several_topology_keys"]),
  );
  expect([...new Set(exact.flatMap(({ nodes }) => nodes.map(({ limitedBy }) => limitedBy)))].sort()).toEqual([
    ...["cordoned", "cpu", "ephemeral-storage", "example.com/gpu", "host_port", "memory", "node_affinity"],
    ...["node_selector", "not_ready", "pod_anti_affinity", "pods", "taint", "topology_spread"],
  ]);
});

test("a LimitRange's default request is the one that the API server applies", async () => {
  await rig.build({ nodes: [makeNode("ranged", { cpu: "4" })], residents: [] });
  const limits = [{ type: "Container", default: { cpu: "750m" } }];
  await plane.apply({
    apiVersion: "v1",
    kind: "LimitRange",
    metadata: { name: "defaults", namespace: "tools" },
    spec: { limits },
  });
  onTestFinished(() => plane.request("DELETE", "/api/v1/namespaces/tools/limitranges/defaults"));
  const spec = { containers: [{ name: "app", image: "app" }] };
  const probe = { apiVersion: "v1", kind: "Pod", metadata: { generateName: "probe-", namespace: "tools" }, spec };

  expect(await predict(probe)).toMatchObject({ replicas: 5, unmodelled: ["limit_ranges"] });
  expect(await scheduleUntilFull(probe)).toBe(5);
});

test.each([
  ["Ignore", "fails", 0],
  ["Honor", "survives", 2],
])("with nodeTaintsPolicy %s, a zone's loss is judged as the scheduler then acts", async (policy, verdict, bound) => {
  const zones = ["a", "b", "c"];
  const podSpec = spreadBy([ZONE], { app: "web" }, { nodeTaintsPolicy: policy });
  const replica = (name, on?) => makePod(name, { namespace: "shop", labels: { app: "web" }, node: on, podSpec });
  const nodes = zones.map((zone) => makeNode(`${zone}-${verdict}`, { zone, allocatable: { pods: "2" } }));
  const residents = zones.map((zone) => ({ pod: replica(`web-${zone}`, `${zone}-${verdict}`) }));
  await rig.build({ nodes, residents });
  expect(resilience(await rig.readInventory()).zones[0]).toMatchObject({ name: "a", verdict });

  const taints = [{ key: "node.kubernetes.io/unreachable", effect: "NoSchedule" }];
  await plane.request("PATCH", `/api/v1/nodes/a-${verdict}`, { spec: { taints } });
  await plane.request("DELETE", `${podsIn("shop")}/web-a`);
  await rig.waitForScheduler(`after-${verdict}`);
  const replacement = replica(undefined);
  Object.assign(replacement.metadata, { generateName: "probe-" });
  expect(await scheduleUntilFull(replacement)).toBe(bound);
});
