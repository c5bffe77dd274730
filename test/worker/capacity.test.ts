import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { eventOn, makeNodeClaim, makeNodeClass, makeNodePool } from "../../cli/demo/capacity/karpenter-objects.ts";
import { makeAutoscalerStatus, makeNodeMetrics } from "../../cli/demo/capacity/reports.ts";
import { startFakeCluster } from "../../cli/demo/kubernetes/server.ts";
import { makeNode, makeWorkload } from "../../cli/demo/objects.ts";
import { ActivityResponse } from "../../shared/capacity/model/activity.ts";
import { DemandResponse } from "../../shared/capacity/model/demand.ts";
import { MembersResponse, NodeListResponse } from "../../shared/capacity/model/members.ts";
import { OverviewResponse } from "../../shared/capacity/model/overview.ts";
import { PoolListResponse, PoolResponse } from "../../shared/capacity/model/pools.ts";
import { NO_CPU, poolNode } from "../support/capacity.ts";
import { eventually, startFleetlamp } from "../support/fleetlamp.ts";

const PROD = "/api/clusters/prod/capacity";
const PLAIN = "/api/clusters/plain/capacity";
const pool = makeNodePool("general", { limits: { cpu: "8" }, provisioned: { cpu: "8" } });

/** A Fleetlamp that has read a cluster with Karpenter and one without. A test that changes either starts its own. */
async function startFleet(timing = {}) {
  const [prod, plain] = await Promise.all([startFakeCluster(), startFakeCluster()]);
  const now = Date.now();
  prod.apply(makeNodeClass("default"), pool, makeNodePool("spare", { replicas: 0 }));
  for (const name of ["a", "b"]) {
    const claim = makeNodeClaim(`general-${name}`, pool, { reached: "Ready", node: name, createdAt: now });
    prod.apply(claim, poolNode(name, "general"), makeNodeMetrics(name, { cpu: "1", memory: "4Gi" }, now));
  }
  prod.apply(
    makeWorkload("web", { nodes: ["a", "b"] }),
    makeWorkload("cart", { namespace: "shop", nodes: ["a"], replicas: 1 }),
  );
  prod.apply(makeWorkload("report", { unschedulable: NO_CPU }));
  plain.apply(
    makeNode("web-1", { labels: { "kops.k8s.io/instancegroup": "web" } }),
    makeWorkload("report", { unschedulable: NO_CPU }),
  );
  plain.apply(makeAutoscalerStatus([{ name: "web", nodes: 1, min: 1, max: 3 }], now));

  const clusters = [
    { name: "prod", url: prod.url },
    { name: "plain", url: plain.url },
    { name: "unread", url: `${plain.url}/nowhere` },
  ];
  const lamp = await startFleetlamp({ config: { clusters, ...timing } });
  await Promise.all([lamp.refresh("prod"), lamp.refresh("plain")]);
  return { prod, plain, lamp, close: () => Promise.all([lamp.close(), prod.close(), plain.close()]) };
}

async function ownFleet(timing?) {
  const fleet = await startFleet(timing);
  onTestFinished(fleet.close);
  return fleet;
}

let lamp;
let close;

beforeAll(async () => {
  ({ lamp, close } = await startFleet());
});
afterAll(() => close?.());

test.each([
  ["", OverviewResponse, { summary: { poolCount: 2, clusterScheduling: { actualUsage: { coveredNodes: 2 } } } }],
  ["/pools?limit=1", PoolListResponse, { items: [{ factCount: 1 }], page: { hasMore: true } }],
  ["/pools/general", PoolResponse, { pool: { ready: true, workloads: { scheduledPodCount: 4 } } }],
  ["/pools/general?namespace=shop", PoolResponse, { pool: { workloads: { scheduledPodCount: 1 } } }],
  ["/pools/general/members?type=node", MembersResponse, { items: [{ node: { podCount: 3, actualUsage: {} } }, {}] }],
  ["/nodes?limit=1", NodeListResponse, { items: [{ node: { podCount: 3 } }], page: { hasMore: true } }],
  ["/nodes?group=karpenter-nodepool/spare", NodeListResponse, { items: [] }],
  ["/demand", DemandResponse, { items: [{ state: "blocked", podCount: 3 }] }],
  ["/activity", ActivityResponse, { aggregate: { total: 2 }, observation: { gaps: [] } }],
])("capacity%s answers in the shape of its model", async (path, model, expected) => {
  const answer = await lamp.get(PROD + path);
  expect(model.parse(answer)).toEqual(answer);
  expect(answer).toMatchObject({ state: "available", stale: false, ...expected });
});

test("a cluster without Karpenter has groups and demand, and empty pools and activity", async () => {
  expect((await lamp.get(PLAIN)).groups).toMatchObject([{ name: "web", manager: "cluster_autoscaler" }]);
  expect((await lamp.get(`${PLAIN}/nodes?group=kops-instancegroup/web`)).items).toMatchObject([
    { resource: { ref: { name: "web-1" } } },
  ]);
  expect((await lamp.get(`${PLAIN}/demand`)).items).toMatchObject([
    { state: "awaiting_capacity", poolEvaluations: [] },
  ]);
  for (const path of ["/pools", "/pools/any/members?type=node", "/activity"]) {
    expect(await lamp.get(PLAIN + path)).toMatchObject({ state: "not_detected", items: [] });
  }
});

test.each([
  [`${PROD}/pools?limit=101`, 400, "invalid_request"],
  [`${PROD}/pools?limit=1&limit=2`, 400, "invalid_request"],
  [`${PROD}/pools?cursor=a&cursor=b`, 400, "capacity_cursor_invalid"],
  [`${PROD}/pools/general/members`, 400, "invalid_request"],
  [`${PROD}/demand?owner=a/B/c&pod=a/b`, 400, "invalid_request"],
  [`${PROD}/demand?cursor=nonsense`, 400, "capacity_cursor_invalid"],
  [`${PROD}/activity?workload=web`, 400, "invalid_request"],
  [`${PROD}/nodes?group=nowhere`, 404, "not_found"],
  [`${PROD}/pools/nowhere`, 404, "not_found"],
  [`${PROD}/demand?pool=nowhere`, 404, "not_found"],
  ["/api/clusters/nowhere/capacity", 404, "not_found"],
  ["/api/clusters/unread/capacity", 503, "not_observed"],
])("%s is refused with %i", async (path, status, code) => {
  const { json, ...response } = await lamp.request("GET", path);
  expect([response.status, json.error_code]).toEqual([status, code]);
});

test("the overview comes from KV, unless it is missing, broken or stale there, or the caller asks", async () => {
  const { lamp } = await ownFleet();
  const kv = await lamp.miniflare.getKVNamespace("CACHE");
  const cached = await kv.get("capacity/prod", "json");
  const nodeCount = async (headers?) => (await lamp.call("GET", PROD, undefined, { headers })).summary.nodeCount;
  cached.snapshot.summary.nodeCount = 99;
  await eventually(async () => {
    await kv.put("capacity/prod", JSON.stringify(cached));
    expect(await nodeCount()).toBe(99);
  });
  expect(await nodeCount({ "Cache-Control": "no-cache" })).toBe(2);

  const old = structuredClone(cached);
  old.snapshot.envelope.generatedAt = "2020-01-01T00:00:00Z";
  for (const value of [JSON.stringify(old), JSON.stringify({ ...cached, release: "0.0.0" }), "{"]) {
    await kv.put("capacity/prod", value);
    expect(await nodeCount()).toBe(2);
  }
  await kv.delete("capacity/prod");
  expect(await nodeCount()).toBe(2);
});

test("a class of a group that the cluster does not serve is not installed", async () => {
  const { prod, lamp } = await ownFleet();
  const foreign = makeNodePool("spare", { replicas: 0 });
  foreign.spec.template.spec.nodeClassRef = {
    group: "karpenter.example.com",
    kind: "ExampleNodeClass",
    name: "default",
  };
  prod.apply(foreign);
  await lamp.refresh("prod");
  expect((await lamp.get(`${PROD}/pools/spare`)).pool.issues).toMatchObject([{ reason: "NodeClassKindNotInstalled" }]);
});

test("a claim that lives between two refreshes is seen, and later refreshes add nothing", async () => {
  const { prod, lamp } = await ownFleet();
  const brief = makeNodeClaim("brief", pool, { createdAt: Date.now() });
  prod.apply(brief, eventOn(brief, "InsufficientCapacityError", { at: Date.now(), message: "None left" }));
  prod.remove(brief);
  await lamp.refresh("prod");
  const { items, coverage } = await lamp.get(`${PROD}/activity?claim=brief&pool=general`);
  expect(items.map(({ type, state }) => `${type}/${state}`)).toEqual([
    "termination/completed",
    "launch_failure/failed",
  ]);

  await lamp.refresh("prod");
  expect((await lamp.get(`${PROD}/activity`)).coverage.timeline.itemCount).toBe(coverage.timeline.itemCount);
});

test("when the watch has expired, the net change is logged and the gap is admitted", async () => {
  const { prod, lamp } = await ownFleet();
  prod.apply(makeNodeClaim("unwatched", pool, { createdAt: Date.now() }));
  prod.compact();
  await lamp.refresh("prod");
  expect(await lamp.get(`${PROD}/activity?claim=unwatched`)).toMatchObject({
    items: [{ state: "open" }],
    observation: { gaps: [{ reason: "watch_interrupted" }] },
  });
});

test("a cluster that has stopped answering is served as last seen, and marked stale", async () => {
  const { plain, lamp } = await ownFleet({ refresh: "1s", staleAfter: "3s" });
  // The outage begins with a refresh's discovery. One that began part-way would leave a snapshot with its nodes unread.
  let isDown = false;
  plain.intercept(({ url }, response) => {
    isDown ||= /^\/apis?(\?|$)/.test(url);
    if (isDown) response.writeHead(502).end();
    return isDown;
  });
  for (const path of ["", "/demand"])
    await eventually(async () => expect((await lamp.get(PLAIN + path)).stale).toBe(true));
  expect((await lamp.get(PLAIN)).summary.nodeCount).toBe(1);
});
