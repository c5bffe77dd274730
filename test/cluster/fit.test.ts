import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { makeNamespace, makeNode, makePod } from "../../cli/demo/objects.ts";
import { fit } from "../../shared/planning/fit.ts";
import { resilience } from "../../shared/planning/resilience/resilience.ts";
import { startControlPlane } from "../support/control-plane.ts";
import { inventoryOf } from "../support/inventory.ts";
import { NAMESPACES, randomCluster } from "../support/random-cluster.ts";
import { read, spreadBy, ZONE } from "../unit/planning/fixtures.ts";

const SEEDS = Number(process.env.FLEETLAMP_TEST_SEEDS ?? 100);
const PATIENCE = { timeout: 60_000, interval: 50 };
const KINDS = { nodes: "Node", pods: "Pod", namespaces: "Namespace", limitranges: "LimitRange" };

let plane;
const answers = [];

beforeAll(async () => {
  plane = await startControlPlane({ scheduler: true });
  await plane.apply(Object.entries(NAMESPACES).map(([name, labels]) => makeNamespace(name, { labels })));
});
afterAll(() => plane?.stop());

const podsIn = (namespace) => `/api/v1/namespaces/${namespace}/pods`;
const create = (pod) => plane.request("POST", podsIn(pod.metadata.namespace), pod);

async function build({ nodes, residents }) {
  for (const name of ["default", ...Object.keys(NAMESPACES)]) {
    await plane.request("DELETE", `${podsIn(name)}?gracePeriodSeconds=0`);
  }
  await plane.request("DELETE", "/api/v1/nodes");
  await Promise.all(nodes.map((node) => plane.request("POST", "/api/v1/nodes", node)));
  await Promise.all(
    residents.map(async ({ pod, fate }) => {
      const { metadata } = await create(pod);
      const path = `${podsIn(metadata.namespace)}/${metadata.name}`;
      if (fate === "terminating") await plane.request("DELETE", path);
      else if (fate) await plane.request("PATCH", `${path}/status`, { status: { phase: fate } });
    }),
  );
  await waitForScheduler(`last-${nodes[0].metadata.name}`);
}

/** The scheduler sees nodes in order, and pods too. Once it has bound the last pod to the last node, it has seen all. */
async function waitForScheduler(name) {
  await plane.request("POST", "/api/v1/nodes", makeNode(name, { allocatable: { pods: "1" } }));
  await create(makePod(name, { podSpec: { nodeSelector: { "kubernetes.io/hostname": name } } }));
  const latest = () => plane.request("GET", `${podsIn("default")}/${name}`);
  await vi.waitUntil(async () => (await latest()).spec.nodeName, PATIENCE);
}

async function readInventory() {
  const lists = Object.entries(KINDS).map(async ([plural, kind]) => {
    const { items } = await plane.request("GET", `/api/v1/${plural}`);
    return items.map((item) => ({ apiVersion: "v1", kind, ...item }));
  });
  return inventoryOf((await Promise.all(lists)).flat());
}

const predict = async (manifest) => fit(read(JSON.stringify(manifest)), await readInventory());

/** Adds replicas until the scheduler refuses one. They are all alike, so it would refuse any other. */
async function scheduleUntilFull(probe) {
  const isRefused = ({ status }) => status.conditions?.some(({ reason }) => reason === "Unschedulable");
  for (;;) {
    await Promise.all(Array.from({ length: 8 }, () => create(probe)));
    const probes = await vi.waitUntil(async () => {
      const { items } = await plane.request("GET", podsIn(probe.metadata.namespace));
      const probes = items.filter(({ metadata }) => metadata.generateName);
      return probes.every((pod) => pod.spec.nodeName || isRefused(pod)) && probes;
    }, PATIENCE);
    const bound = probes.filter(({ spec }) => spec.nodeName);
    if (bound.length < probes.length) return bound.length;
  }
}

test.each(Array.from({ length: SEEDS }, (_, seed) => seed))(
  "the scheduler agrees on random cluster %i",
  async (seed) => {
    const cluster = randomCluster(seed);
    await build(cluster);
    const answer = await predict(cluster.probe);
    const bound = await scheduleUntilFull(cluster.probe);
    answers.push(answer);

    if (answer.certainty === "exact") expect(answer.replicas).toBe(bound);
    else expect(answer.replicas).toBeGreaterThanOrEqual(bound);
  },
);

test("the random clusters give both kinds of answer, and every limit", () => {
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
  await build({ nodes: [makeNode("ranged", { cpu: "4" })], residents: [] });
  const limits = [{ type: "Container", default: { cpu: "750m" } }];
  await plane.apply({
    apiVersion: "v1",
    kind: "LimitRange",
    metadata: { name: "defaults", namespace: "tools" },
    spec: { limits },
  });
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
  await build({ nodes, residents });
  expect(resilience(await readInventory()).zones[0]).toMatchObject({ name: "a", verdict });

  const taints = [{ key: "node.kubernetes.io/unreachable", effect: "NoSchedule" }];
  await plane.request("PATCH", `/api/v1/nodes/a-${verdict}`, { spec: { taints } });
  await plane.request("DELETE", `${podsIn("shop")}/web-a`);
  await waitForScheduler(`after-${verdict}`);
  const replacement = replica(undefined);
  Object.assign(replacement.metadata, { generateName: "probe-" });
  expect(await scheduleUntilFull(replacement)).toBe(bound);
});
