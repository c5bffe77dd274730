import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { makePod } from "../../../cli/demo/objects.ts";
import { BlockWriter } from "../../../functions/collector/blocks.ts";
import { DAY } from "../../../shared/lib/time.ts";
import { CLUSTER_TOKEN, componentFor, direct, isLaterPage, startClusterWithWeb, web } from "../../support/faults.ts";
import { clientOf, eventually } from "../../support/fleetlamp.ts";
import { startCommand } from "../../support/process.ts";
import { storedRecords } from "../../support/record-store.ts";
import { REFRESH, startRigged } from "../../support/rig.ts";
import { fillPath, workerRoutes } from "../../support/routes.ts";
import { kubeconfigOf, scratchFolder } from "../../support/scratch.ts";

const scratch = scratchFolder();

/** One data folder, and one Fleetlamp at a time on it. */
function restartable(name) {
  let lamp;
  onTestFinished(() => lamp?.close());
  return async (config, options) => {
    await lamp?.close();
    lamp = await startRigged({ config, dataDir: join(scratch.path, name), ...options });
    return lamp;
  };
}

async function cluster() {
  const started = await startClusterWithWeb();
  onTestFinished(started.close);
  return started;
}

/** All that a visitor can get from the Worker's routes, with these ids in their paths. */
async function publicText(lamp, routes, ids) {
  const values = ids.flatMap((id) => [id, `${id}.svg`, `${id}.json`]);
  const reads = routes.filter(({ method }) => method === "GET");
  const paths = new Set(reads.flatMap(({ path }) => values.map((value) => fillPath(path, value))));
  const answers = await Promise.all([...paths].map((path) => lamp.request("GET", path, { token: null })));
  return answers.flatMap(({ status, text }) => (status === 200 ? text : [])).join();
}

test("what is made private is gone from every public route at once, though KV holds the old model", async () => {
  const [start, prod, routes] = [restartable("private"), await cluster(), await workerRoutes()];
  prod.apply(web(0));
  const configOf = (isPublic) => ({
    clusters: [{ ...direct("prod", prod), probe: { http: `${prod.url}/` }, ...(isPublic && { publicName: "Zembla" }) }],
    components: [componentFor("prod", { name: "Shop" }), componentFor("prod", { name: "Zanzibar", public: isPublic })],
    maintenance: [{ title: "Upgrade", components: ["zanzibar"], start: "2099-01-01T00:00", duration: "1h" }],
  });
  let lamp = await start(configOf(true));
  await lamp.started();
  await prod.stop();
  await lamp.refresh("prod");
  const [{ id, title }] = (await lamp.visit("/api/status")).incidents;
  expect(title).toBe("Major outage: Shop, Zanzibar and Zembla");
  const ids = [id, "zanzibar", "zembla"];
  expect(await publicText(lamp, routes, ids)).toMatch(/zanzibar/i);
  const old = await eventually(async () => {
    const model = await (await lamp.kv()).get("public");
    expect(model).toContain("Zembla");
    return model;
  });

  lamp = await start(configOf(false));
  await lamp.break("kv.put", "journal");
  await (await lamp.kv()).put("public", old);
  expect(await publicText(lamp, routes, ids)).not.toMatch(/zanzibar|zembla/i);
  expect(await lamp.statusOf("shop")).toBe("unknown");

  await lamp.break("kv.put");
  await lamp.pass(5000);
  expect(await lamp.visit(`/api/incidents/${id}`)).toMatchObject({ title: "Major outage: Shop", components: ["shop"] });
  expect(await publicText(lamp, routes, ids)).not.toMatch(/zanzibar|zembla/i);
});

test("a cluster that leaves the config is no longer read, and all that was kept of it goes, even if KV fails at first", async () => {
  const [start, kept, gone] = [restartable("removed"), await cluster(), await cluster()];
  let lamp = await start({ clusters: [direct("kept", kept), direct("gone", gone)] });
  await lamp.started();
  const snapshot = await (await lamp.kv()).get("capacity/gone");
  expect(snapshot).not.toBeNull();
  expect((await lamp.inspect("journal")).keys).toContain("report/gone");

  gone.requests.length = 0;
  lamp = await start({ clusters: [direct("kept", kept)] }, { broken: ["kv.delete"] });
  await (await lamp.kv()).put("capacity/gone", snapshot);
  for (const path of ["", "/capacity", "/resources"])
    expect((await lamp.request("GET", `/api/clusters/gone${path}`)).status).toBe(404);
  await eventually(async () => expect(await lamp.refusals()).toBeGreaterThan(0));

  await lamp.break();
  await lamp.round();
  await eventually(async () => expect((await lamp.inspect("journal")).keys).not.toContain("report/gone"));
  expect(await (await lamp.kv()).get("capacity/gone")).toBeNull();
  expect(await lamp.inspect("gone")).toEqual({ alarm: null, keys: [] });
  expect(await lamp.sql("gone", "SELECT name FROM sqlite_master WHERE name NOT GLOB '_*'")).toEqual([]);
  expect(gone.requests).toEqual([]);
  expect((await lamp.get("/api/clusters")).items).toMatchObject([{ name: "kept", connection: "connected" }]);
});

test("a Collector that its own alarm wakes after a restart knows its cluster, and what it had seen there", async () => {
  const [start, prod] = [restartable("woken"), await cluster()];
  const config = { clusters: [direct("prod", prod)], components: [componentFor("prod")] };
  let lamp = await start(config);
  await lamp.started();
  await lamp.break("collector.hang");
  await lamp.pass(REFRESH);

  prod.remove(web());
  lamp = await start(config);
  await eventually(async () => expect((await lamp.get("/api/components/prod")).reason).toContain("It was deleted"));
});

test("data from a later format is refused with its cause, and nothing is green", async () => {
  const [start, prod] = [restartable("later"), await cluster()];
  const config = { clusters: [direct("prod", prod)], components: [componentFor("prod")] };
  let lamp = await start(config);
  await lamp.started();
  for (const object of ["prod", "journal"]) await lamp.put(object, "formatVersion", 99);

  lamp = await start(config);
  const incident = { title: "Refused", body: "Refused.", impact: "none" };
  for (const { status, json } of [
    await lamp.request("POST", "/api/incidents", { body: incident }),
    await lamp.request("GET", "/api/clusters/prod/resources"),
  ])
    expect([status, json.error]).toEqual([503, expect.stringContaining("format 99, from a later Fleetlamp")]);
  expect(await lamp.statusOf("prod")).toBe("unknown");
  expect((await lamp.request("GET", "/healthz")).status).toBe(503);
});

test("data from the future, as after a clock was set back, holds up neither collection nor the page", async () => {
  const [start, prod] = [restartable("clock"), await cluster()];
  const config = { clusters: [direct("prod", prod)], components: [componentFor("prod")] };
  let lamp = await start(config);
  await lamp.started();
  prod.apply(web(0));
  // The Journal's alarm may run before the Collector's, and then takes in its report a moment after the round.
  const incidentBecomes = (status) =>
    eventually(async () => expect((await lamp.get("/api/ops/incidents")).items).toMatchObject([{ status }]));
  await lamp.round(DAY);
  await incidentBecomes("investigating");

  prod.apply(web());
  lamp = await start(config);
  await eventually(async () => expect(await lamp.statusOf("prod")).toBe("operational"));
  await lamp.round(DAY + REFRESH);
  await incidentBecomes("resolved");
});

test("after SIGKILL in the middle of a list, the last whole one stands, and collection resumes by itself", async () => {
  const prod = await cluster();
  const pods = (prefix) => Array.from({ length: 600 }, (_, index) => makePod(`${prefix}${index}`));
  prod.apply(pods("old"));
  const kubeconfig = scratch.write("killed/kubeconfig", kubeconfigOf({ server: prod.url }, { token: CLUSTER_TOKEN }));
  scratch.write("killed/fleetlamp.yaml", {
    refresh: "2s",
    staleAfter: "5m",
    damping: { fail: "0s", recover: "0s" },
    clusters: [{ name: "prod", context: "test" }],
    components: [componentFor("prod")],
  });
  let served = await startCommand(["serve", "--kubeconfig", kubeconfig], { cwd: join(scratch.path, "killed") });
  onTestFinished(() => served.kill());
  const lamp = () => clientOf(served.url, served.token);
  const pendingPods = async () => (await lamp().get("/api/clusters/prod")).pendingPods;
  await eventually(async () => expect(await pendingPods()).toBe(600));

  const held = [];
  prod.intercept((request, response) => isLaterPage(request) && held.push(response));
  prod.apply(pods("new"), web(0));
  prod.compact();
  await eventually(() => expect(held).toHaveLength(1));
  const { id } = await lamp().post("/api/incidents", { title: "Last words", body: "Kept.", impact: "none" });
  served = await served.restart();

  await eventually(() => expect(held.length).toBeGreaterThan(1));
  expect(await pendingPods()).toBe(600);
  expect((await lamp().visit(`/api/incidents/${id}`)).title).toBe("Last words");
  prod.intercept();
  for (const response of held) response.destroy();
  await eventually(async () =>
    expect([await pendingPods(), await lamp().statusOf("prod")]).toEqual([1200, "major_outage"]),
  );
});

test("a Collector's records and activity of format 1 are served while its cluster cannot be reached", async () => {
  const [start, prod] = [restartable("format-1"), await cluster()];
  const config = { clusters: [direct("prod", prod)] };
  let lamp = await start(config);
  await lamp.started();
  await prod.stop();

  const { layout: _, ...state } = JSON.parse(await lamp.value("prod", "state"));
  const [, record] = (await storedRecords(lamp, "prod")).find(([kind]) => kind === "apps/Deployment");
  const [oldChunks] = readFileSync("test/formats/1/collector.sql", "utf8").match(/CREATE TABLE chunks[^;]+/);
  await lamp.sql("prod", `DROP TABLE chunks; DROP TABLE change_log; ${oldChunks}`);
  for (const [first, name] of Object.entries({ "": "api", "default/web": "web" })) {
    const block = new BlockWriter();
    block.add({ ...record, name });
    await lamp.sql("prod", "INSERT INTO chunks VALUES ('apps/Deployment', ?, ?)", first, block.toString());
  }
  await lamp.sql("prod", "INSERT INTO activity VALUES (1, 'key', ?, '{}')", Date.now());
  await lamp.put("prod", "state", JSON.stringify(state));
  await lamp.put("prod", "formatVersion", 1);

  lamp = await start(config);
  await lamp.refresh("prod");
  const { items } = await lamp.get("/api/clusters/prod/resources?kind=Deployment");
  expect(items.map(({ ref }) => ref.name)).toEqual(["api", "web"]);
  expect(await lamp.sql("prod", "SELECT key FROM activity")).toEqual([{ key: "key" }]);
});
