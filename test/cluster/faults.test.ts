import fc from "fast-check";
import { afterEach, beforeEach, expect, test } from "vitest";
import { kubeBridge } from "../../cli/bridge.ts";
import { makeDeployment, makeNode, makePod } from "../../cli/demo/objects.ts";
import { loadKubeconfig } from "../../cli/kube/kubeconfig.ts";
import { startControlPlane } from "../support/control-plane.ts";
import { componentFor, web } from "../support/faults.ts";
import { eventually } from "../support/fleetlamp.ts";
import { storedRecords } from "../support/record-store.ts";
import { STALE_AFTER, startRigged } from "../support/rig.ts";

const requested = [];
let plane;
let forward;
let lamp;

/** Puts a new control plane behind the one address that Fleetlamp knows. */
async function build() {
  await plane?.stop();
  plane = await startControlPlane();
  forward = kubeBridge(await loadKubeconfig(plane.kubeconfig));
}

async function start(bridge) {
  const config = {
    clusters: [{ name: "real", context: plane.context }],
    components: [componentFor("real")],
    // A pending pod is listed once it is old enough, and that moment may fall between the answers of two Fleetlamps.
    attention: { ignore: [{ codes: ["pods_pending"] }] },
  };
  const started = await startRigged({ config, bridge });
  await started.started();
  return started;
}

function notingBridge(request, response) {
  requested.push(request.url);
  return forward(request, response);
}

beforeEach(async () => {
  await build();
  await plane.apply(web(), makeNode("of-the-first"));
  lamp = await start(notingBridge);
});
afterEach(() => Promise.all([lamp?.close(), plane?.stop()]));

const becomes = (status) => eventually(async () => expect(await lamp.statusOf("real")).toBe(status));
const revision = async () => Number((await plane.request("GET", "/api/v1/configmaps")).metadata.resourceVersion);

const recordsOf = (from) => storedRecords(from, "real");

async function expectSameAsFreshSync() {
  const fresh = await start(forward);
  try {
    const records = await recordsOf(fresh);
    expect(await recordsOf(lamp)).toEqual(records);
    const [kept, read] = await Promise.all([lamp, fresh].map(({ get }) => get("/api/clusters/real")));
    const timeless = ({ asOf, coverage, ...rest }) => ({
      ...rest,
      coverage: coverage.map(({ asOf, ...kind }) => kind),
    });
    expect(timeless(kept)).toEqual(timeless(read));
    return records;
  } finally {
    await fresh.close();
  }
}

test("a cluster rebuilt behind the same address, whose revisions have passed the old cursors, is read afresh", async () => {
  await becomes("operational");
  const cursor = await revision();
  await build();
  await plane.apply(web(0));
  for (let write = 0; (await revision()) <= cursor; write++)
    await plane.apply({ apiVersion: "v1", kind: "Secret", metadata: { name: `noise-${write}` } });

  await lamp.round();
  await becomes("major_outage");
  expect(JSON.stringify(await expectSameAsFreshSync())).not.toContain("of-the-first");
});

test("through an API server restart nothing is green that is stale, and what changed meanwhile is caught up", async () => {
  await becomes("operational");
  const { id } = await lamp.post("/api/incidents", { title: "Before the restart", body: "Kept.", impact: "none" });

  // The restarted server has no history of this write to replay.
  await plane.apply(web(0));
  await plane.killApiServer();
  await lamp.round(STALE_AFTER + 1);
  expect(await lamp.get("/api/clusters/real")).toMatchObject({ connection: "unreachable", stale: true });
  await becomes("unknown");

  await plane.startApiServer();
  await lamp.round(STALE_AFTER / 3);
  await becomes("major_outage");
  expect((await lamp.visit(`/api/incidents/${id}`)).title).toBe("Before the restart");
  await expectSameAsFreshSync();
});

const PODS = "/api/v1/namespaces/default/pods";
const remove = (path) => plane.request("DELETE", `${path}?gracePeriodSeconds=0`);
const setStatus = (name, status) => plane.request("PATCH", `${PODS}/${name}/status`, { status });

/** Each takes a number that picks the object, and one that picks its values. */
const CHANGES = [
  (n, v) =>
    plane.request("POST", PODS, makePod(`p${n}`, { node: v ? `n${v}` : undefined, requests: { cpu: `${v + 1}00m` } })),
  (n, v) => plane.request("POST", PODS, makePod(`p${n}`, { node: `n${v}`, labels: { tier: `t${v}` } })),
  (n, v) => setStatus(`p${n}`, { phase: "Running", conditions: [{ type: "Ready", status: v % 2 ? "True" : "False" }] }),
  // It leaves the field selector, and is reported as deleted with its old body.
  (n, v) => setStatus(`p${n}`, { phase: v % 2 ? "Succeeded" : "Failed" }),
  (n, v) => plane.request("PATCH", `${PODS}/p${n}`, { metadata: { labels: { tier: v ? `t${v}` : null } } }),
  (n) => remove(`${PODS}/p${n}`),
  (n, v) => plane.apply(makeNode(`n${n % 6}`, { ready: v > 0, cordoned: v === 1, cpu: `${v + 2}` })),
  (n) => remove(`/api/v1/nodes/n${n % 6}`),
  (n, v) => plane.apply(makeDeployment(`d${n % 10}`, { replicas: 4, available: v })),
  (n) => remove(`/apis/apps/v1/namespaces/default/deployments/d${n % 10}`),
];

/** A change picked at random may name an object that is not there, or is already. */
function unlessMisaimed(error) {
  if (![404, 409].includes(error.status)) throw error;
}

test("after seeded random changes, what is kept by watch equals a fresh sync", async () => {
  const change = fc.tuple(fc.constantFrom(...CHANGES), fc.nat(39), fc.nat(4));
  const batches = fc.sample(fc.array(change, { minLength: 60, maxLength: 60 }), {
    seed: 8,
    numRuns: 12,
    unbiased: true,
  });
  const run = async (batch) => {
    for (const [apply, object, value] of batch) await apply(object, value).catch(unlessMisaimed);
  };

  requested.length = 0;
  for (const [index, batch] of batches.entries()) {
    // Half of the changes land while a refresh is under way.
    await run(batch.slice(0, 30));
    await Promise.all([lamp.refresh("real"), run(batch.slice(30))]);
    if (index % 4 < 3) continue;
    await lamp.refresh("real");
    const kinds = (await expectSameAsFreshSync()).map(([kind]) => kind);
    expect(kinds).toEqual(expect.arrayContaining(["/Pod", "/Node", "apps/Deployment"]));
  }
  const changed = requested.filter((url) => /\/(pods|nodes|deployments)\?/.test(url));
  expect(changed.filter((url) => !/watch=true|limit=1\b/.test(url))).toEqual([]);
});
