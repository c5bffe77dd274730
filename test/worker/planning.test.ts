import { afterAll, beforeAll, expect, test } from "vitest";
import { stringify } from "yaml";
import { makeNodeMetrics } from "../../cli/demo/capacity/reports.ts";
import { startFakeCluster } from "../../cli/demo/kubernetes/server.ts";
import { makeDeployment, makeNode, makeWorkload } from "../../cli/demo/objects.ts";
import { backupLines } from "../../shared/lib/backup-format.ts";
import { DAY } from "../../shared/lib/time.ts";
import { historyRow, startOfDay } from "../../shared/planning/history/peaks.ts";
import { CapacityHistory, FitReport, ResilienceReport } from "../../shared/planning/model.ts";
import { eventually, READ_TOKEN, startFleetlamp } from "../support/fleetlamp.ts";
import { startWithJournalSql } from "../support/journal-sql.ts";
import { autoscalerStatus, inGkePool } from "../unit/planning/fixtures.ts";

const NAMES = ["blind", "large", "small"];
const MANIFEST = makeDeployment("api", { requests: { cpu: "1" } });
const capacityOf = (name) => `/api/clusters/${name}/capacity`;

let clusters;
let lamp;

beforeAll(async () => {
  clusters = await Promise.all(NAMES.map(() => startFakeCluster({ token: "token" })));
  const [blind, large, small] = clusters;
  blind.apply(makeNode("a", { cpu: "64" }));
  blind.deny("pods");
  large.apply(makeNode("gke-main-1", { cpu: "16", ...inGkePool("main") }), autoscalerStatus({ main: 3 }));
  small.apply(
    ["a", "b"].map((zone) => makeNode(zone, { zone })),
    ["a", "b"].map((name) => makeNodeMetrics(name, { cpu: "500m", memory: "1Gi" }, Date.now())),
    makeWorkload("web", { replicas: 5, nodes: ["a", "b"], requests: { cpu: "1" } }),
  );
  const configured = NAMES.map((name, index) => ({ name, url: clusters[index].url, token: "token" }));
  lamp = await startWithJournalSql({ config: { refresh: "1h", staleAfter: "5h", clusters: configured } });
  for (const name of NAMES) await lamp.refresh(name);
});
afterAll(() => Promise.all([lamp?.close(), ...clusters.map((cluster) => cluster.close())]));

const ask = (name, body, options?) =>
  lamp.request("POST", `${capacityOf(name)}/fit`, { body, token: READ_TOKEN, ...options });

test.each(["application/json", "application/yaml", "application/x-www-form-urlencoded"])(
  "a reader may ask for a fit in YAML labelled %s",
  async (type) => {
    const { json } = await ask("small", stringify(MANIFEST), { headers: { "Content-Type": type } });
    expect(FitReport.parse(json)).toMatchObject({ replicas: 3, certainty: "exact", stale: false });
    expect(json.nodes).toEqual([
      { name: "b", replicas: 2, limitedBy: "cpu" },
      { name: "a", replicas: 1, limitedBy: "cpu" },
    ]);
  },
);

test("a manifest may be in UTF-16", async () => {
  const response = await fetch(`${lamp.url}${capacityOf("small")}/fit`, {
    method: "POST",
    headers: { Authorization: `Bearer ${READ_TOKEN}` },
    body: Buffer.from(`\uFEFF${stringify(MANIFEST)}`, "utf16le"),
  });
  expect(await response.json()).toMatchObject({ replicas: 3 });
});

test("an autoscaled cluster also has room within its limits", async () => {
  expect((await ask("large", MANIFEST)).json).toMatchObject({ replicas: 16, growth: { replicas: 32 } });
});

test("a faulty manifest, an unknown cluster and a stranger are refused", async () => {
  expect(await ask("small", "kind: Service")).toMatchObject({ status: 400, json: { error_code: "invalid_manifest" } });
  expect(await ask("small", undefined)).toMatchObject({ status: 400, json: { error_code: "invalid_manifest" } });
  expect((await ask("nowhere", MANIFEST)).status).toBe(404);
  expect((await ask("small", MANIFEST, { token: null })).status).toBe(401);
});

test("the fleet is listed roomiest first, and a cluster that hides its pods has no figure", async () => {
  const first = await lamp.post("/api/capacity/fit?limit=2", MANIFEST);
  expect(first.items.map(({ cluster, replicas }) => `${cluster} ${replicas}`)).toEqual(["large 16", "small 3"]);
  const { items } = await lamp.post(`/api/capacity/fit?cursor=${first.page.nextCursor}`, MANIFEST);
  expect(items).toEqual([{ cluster: "blind", error: expect.stringContaining("pods"), error_code: "upstream_denied" }]);
});

test("a reader may ask a scenario in YAML or JSON, and a lost cluster's workloads are looked for elsewhere", async () => {
  const post = (body) => lamp.request("POST", "/api/capacity/scenarios", { body, token: READ_TOKEN });
  expect((await post("clusters: small\nsteps:\n  - scale: { factor: 2 }")).json).toMatchObject({
    verdict: "fails",
    clusters: [{ cluster: "small", added: 5, placed: 3, shortfall: { cpu: "2" }, stale: false }],
  });
  const steps = [{ lose: { cluster: "small" } }, { add: { manifest: stringify(MANIFEST) } }];
  expect((await post({ steps })).json).toMatchObject({
    verdict: "unknown",
    clusters: [
      { cluster: "blind", verdict: "unknown", summary: expect.stringContaining("pods") },
      { cluster: "large", verdict: "fits", added: 3 },
    ],
    lost: [{ cluster: "small", stranded: [{ ref: { name: "web" }, replicas: 5 }] }],
  });
  expect(await post({ steps: [] })).toMatchObject({ status: 400, json: { error_code: "invalid_request" } });
});

test("with pods denied there is no verdict, and the history has no requests", async () => {
  expect((await lamp.request("GET", `${capacityOf("blind")}/resilience`)).status).toBe(403);
  expect((await lamp.get(`${capacityOf("blind")}/history`)).points.at(-1).cpu).toEqual({ allocatable: 64 });
});

test("resilience names the workload that would not fit", async () => {
  const { busiestNode, zones } = ResilienceReport.parse(await lamp.get(`${capacityOf("small")}/resilience`));
  expect(busiestNode).toMatchObject({ name: "a", verdict: "fails", shortfall: { cpu: "1" } });
  expect(zones[1].unplaced).toMatchObject([{ workload: { kind: "Deployment", name: "web" }, pods: 1 }]);
});

test("the history keeps a peak that has passed", async () => {
  const burst = makeWorkload("burst", { replicas: 1, nodes: ["b"], requests: { cpu: "2" } });
  for (const change of [clusters[2].apply, clusters[2].remove]) {
    change(burst);
    await lamp.refresh("small");
  }
  const { points } = CapacityHistory.parse(await lamp.get(`${capacityOf("small")}/history?days=1`));
  expect(points.map(({ cpu }) => cpu)).toContainEqual({ allocatable: 8, requests: 7, usage: 1 });
});

const restore = (rows) => {
  const body = [...backupLines(rows.map((row) => ({ table: "capacity_history", row })))].join("");
  return lamp.request("POST", "/api/import", { body });
};

test("imported days give a forecast, and are in the next backup", async () => {
  const today = startOfDay(Date.now());
  const dayOf = (ago) => ({ day: today - ago * DAY, peaks: { cpu: { allocatable: 8, requests: 5 - ago / 10 } } });
  await restore(Array.from({ length: 20 }, (_, index) => historyRow("small", dayOf(index + 1))));

  expect((await lamp.get(`${capacityOf("small")}/history`)).forecast).toMatchObject({ resource: "cpu", limit: 8 });
  expect(await lamp.get("/api/export")).toContain(JSON.stringify(historyRow("small", dayOf(20))));
});

test("hours are kept for a week, and days for 400", async () => {
  const today = startOfDay(Date.now());
  const peaks = { cpu: { allocatable: 8 } };
  await restore(
    [401, 398, 9, 5].map((ago) => historyRow("old", { day: today - ago * DAY, peaks, hours: { 9: peaks } })),
  );
  const journals = await lamp.miniflare.getDurableObjectNamespace("JOURNAL");
  await journals.get(journals.idFromName("journal")).prune(Date.now());

  const rows = await lamp.sql("SELECT day, hours FROM capacity_history WHERE cluster = 'old' ORDER BY day");
  const kept = rows.map(({ day, hours }) => `${(today - day) / DAY} ${hours ? "hourly" : "daily"}`);
  expect(kept).toEqual(["398 daily", "9 daily", "5 hourly"]);
});

test("an imported day that could not be read back is refused", async () => {
  const { status, json } = await restore([{ cluster: "small", day: DAY, peaks: '{"cpu":4}', hours: null }]);
  expect({ status, error: json.error }).toEqual({ status: 400, error: expect.stringContaining("peaks.cpu") });
});

test("a cluster that has gone away gives a stale answer, after those that are current", async () => {
  const gone = await startFakeCluster({ token: "token" });
  gone.apply(makeNode("a", { cpu: "64" }));
  const both = Object.entries({ gone, small: clusters[2] }).map(([name, { url }]) => ({ name, url, token: "token" }));
  const other = await startFleetlamp({ config: { refresh: "1s", clusters: both } });
  try {
    await other.refresh("gone").finally(gone.close);
    await eventually(async () =>
      expect((await other.post("/api/capacity/fit", MANIFEST)).items).toMatchObject([
        { cluster: "small", stale: false },
        { cluster: "gone", stale: true, replicas: 64 },
      ]),
    );
  } finally {
    await other.close();
  }
});
