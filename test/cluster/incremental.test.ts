import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { makeDeployment, makeNode, makePod, makeReplicaSet } from "../../cli/demo/objects.ts";
import { startControlPlane } from "../support/control-plane.ts";
import { serveControlPlanes } from "../support/real-fleet.ts";

const PODS = "/api/v1/namespaces/default/pods";
const APPS = "/apis/apps/v1/namespaces/default";
const WORKLOADS = 8;

const QUESTIONS = [
  "/api/clusters/real",
  ...["Pod", "ReplicaSet", "Deployment", "Node"].map((kind) => `/api/clusters/real/resources?kind=${kind}&limit=100`),
  ...["", "/nodes", "/resilience"].map((path) => `/api/clusters/real/capacity${path}`),
  "/api/applications",
  "/api/attention",
  ...Array.from({ length: WORKLOADS }, (_, n) => `/api/applications/d${n}/landing?revision=1`),
];

/** When something was read or first noticed is all that may differ between two Fleetlamps. */
const TIMES = /^(at|asOf|generatedAt|observedAt|checkedAt|changedAt|since|nextCursor)$/;

async function answersOf(lamp) {
  await lamp.refreshAll();
  const manifest = makeDeployment("new", { requests: { cpu: "300m" } });
  const answers = { fit: await lamp.post("/api/clusters/real/capacity/fit", manifest) };
  for (const path of QUESTIONS) answers[path] = await lamp.get(path);
  // These are listed by when each was first noticed.
  answers["/api/attention"].items.sort((a, b) => a.id.localeCompare(b.id));
  return JSON.parse(JSON.stringify(answers, (key, value) => (TIMES.test(key) ? undefined : value)));
}

function changesOn(plane) {
  const remove = (path) => plane.request("DELETE", `${path}?gracePeriodSeconds=0`);
  const setStatus = (n, status) => plane.request("PATCH", `${PODS}/${podName(n)}/status`, { status });
  const top = (n, v = 0) =>
    makeDeployment(`d${n % WORKLOADS}`, { replicas: 4, available: v, image: `example.com/app:${1 + (v % 2)}` });
  const set = (n) => makeReplicaSet(top(n));
  // One pod in five is not named after its owner.
  const podName = (n) => (n % 5 === 0 ? `adopted-${n}` : `${set(n).metadata.name}-${n}`);
  const zone = (n) => `zone-${n % 2}`;
  const addPod = (n, v) => {
    const options = {
      owner: set(n),
      node: `n${v}`,
      requests: { cpu: `${v + 1}00m`, memory: `${n + 1}Mi` },
    };
    return plane.request("POST", PODS, makePod(podName(n), options));
  };
  /** A pod that no scheduler has refused is listed only once it is old enough, which could fall between two answers. */
  const addOrRemoveWaitingPod = async (n, v) => {
    const name = `waiting-${n % 6}`;
    if (v === 0) return remove(`${PODS}/${name}`);
    await plane.request("POST", PODS, makePod(name, { owner: set(n), requests: { cpu: `${v}` } }));
    const refused = { type: "PodScheduled", status: "False", reason: "Unschedulable", message: "Insufficient cpu" };
    await plane.request("PATCH", `${PODS}/${name}/status`, { status: { conditions: [refused] } });
  };
  /** Each takes a number that picks the object, and one that picks its values. */
  const changes = [
    addPod,
    addPod,
    addOrRemoveWaitingPod,
    (n, v) => setStatus(n, { phase: "Running", conditions: [{ type: "Ready", status: v % 2 ? "True" : "False" }] }),
    (n, v) => setStatus(n, { phase: v % 2 ? "Succeeded" : "Failed" }),
    (n, v) => plane.request("PATCH", `${PODS}/${podName(n)}`, { metadata: { labels: { tier: v ? `t${v}` : null } } }),
    (n) => remove(`${PODS}/${podName(n)}`),
    (n, v) => plane.apply(makeNode(`n${n % 6}`, { cordoned: v === 1, cpu: `${v + 2}`, zone: zone(n) })),
    (n, v) => plane.apply(top(n, v)),
    (n) => plane.apply(set(n)),
    (n) => remove(`${APPS}/replicasets/${set(n).metadata.name}`),
  ];
  const begin = () =>
    plane.apply(
      makeNode("n1", { zone: zone(1) }),
      ...Array.from({ length: WORKLOADS }, (_, n) => [top(n, 4), set(n)]).flat(),
      // These never change. They keep the log small beside the chunks, so that it outlives some refreshes.
      ...Array.from({ length: 40 }, (_, n) => makePod(`steady-${n}`, { node: "n1", image: `${n}`.repeat(1000) })),
    );
  return { changes, begin };
}

/** A change picked at random may name an object that is not there, or is already. */
function unlessMisaimed(error) {
  if (![404, 409].includes(error.status)) throw error;
}

test("after seeded random changes and SIGKILLs, every answer that is kept up to date equals a fresh sync's", async () => {
  const plane = await startControlPlane();
  onTestFinished(() => plane.stop());
  const { changes, begin } = changesOn(plane);
  await begin();
  const lamp = await serveControlPlanes({ real: plane });
  onTestFinished(() => lamp.close());
  await lamp.refreshAll();

  const change = fc.tuple(fc.constantFrom(...changes), fc.nat(39), fc.nat(4));
  const round = fc.tuple(fc.array(change, { minLength: 40, maxLength: 40 }), fc.nat(1500));
  const rounds = fc.sample(round, { seed: 17, numRuns: 9, unbiased: true });
  const run = async (batch) => {
    for (const [apply, object, value] of batch) await apply(object, value).catch(unlessMisaimed);
  };

  for (const [index, [batch, killAfter]] of rounds.entries()) {
    await run(batch.slice(0, 20));
    // Half of the changes land during a refresh, and one refresh in three is cut off at some point.
    const isKilled = index % 3 === 1;
    const refreshed = isKilled ? lamp.refreshAll().catch(() => undefined) : lamp.refreshAll();
    await Promise.all([refreshed, run(batch.slice(20)), isKilled && sleep(killAfter).then(() => lamp.restart())]);
    if (index % 3 < 2) continue;

    const fresh = await serveControlPlanes({ real: plane });
    try {
      const expected = await answersOf(fresh);
      expect(expected["/api/attention"].items).not.toEqual([]);
      // The first refresh applies changes. The later ones find none, and so use what the others stored.
      for (let refreshes = 0; refreshes < 3; refreshes++) expect(await answersOf(lamp)).toEqual(expected);
    } finally {
      await fresh.close();
    }
  }
}, 400_000);
