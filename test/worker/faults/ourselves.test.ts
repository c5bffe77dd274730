import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { makeNode } from "../../../cli/demo/objects.ts";
import { MINUTE } from "../../../shared/lib/time.ts";
import { componentFor, direct, startClusterWithWeb, web } from "../../support/faults.ts";
import { eventually } from "../../support/fleetlamp.ts";
import { STALE_AFTER, startRigged } from "../../support/rig.ts";

const HOOK = { name: "ci", type: "generic", secret: "secret-of-the-hook" };
const KV = ["kv.get", "kv.put", "kv.delete"];

let cluster;
let lamp;

beforeAll(async () => {
  cluster = await startClusterWithWeb();
  cluster.apply(makeNode("a"));
  lamp = await startRigged({
    config: { clusters: [direct("prod", cluster)], components: [componentFor("prod")], webhooks: [HOOK] },
  });
  await lamp.started();
});
afterEach(async () => {
  await lamp.break();
  cluster.apply(web());
  await lamp.round();
  await becomes("operational");
});
afterAll(() => Promise.all([lamp?.close(), cluster.close()]));

const becomes = (status) => eventually(async () => expect(await lamp.statusOf("prod")).toBe(status));
const statusInKv = async () => JSON.parse(await (await lamp.kv()).get("public"))?.components[0].component.status;
const healthz = async () => (await lamp.request("GET", "/healthz")).status;
const post = (title) => lamp.request("POST", "/api/incidents", { body: { title, body: "Noted.", impact: "none" } });
const titles = async () => (await lamp.visit("/api/incidents")).items.map(({ title }) => title);

async function emptyKv() {
  const kv = await lamp.kv();
  for (const { name } of (await kv.list()).keys) await kv.delete(name);
}

test("with KV failing, answers come from their owners and writes are kept", async () => {
  await lamp.break(...KV);
  cluster.apply(web(0));
  await lamp.round();
  await becomes("major_outage");
  expect((await post("While KV failed")).status).toBe(201);
  expect(await titles()).toContain("While KV failed");
  expect(await lamp.get("/api/clusters/prod/capacity")).toMatchObject({ stale: false });
  expect(await healthz()).toBe(200);
});

test("emptying KV loses nothing, and the next refresh fills it again", async () => {
  await post("Before KV was emptied");
  await emptyKv();
  await lamp.pass(MINUTE);
  expect(await titles()).toContain("Before KV was emptied");
  expect(await lamp.statusOf("prod")).toBe("operational");
  expect(await lamp.get("/api/clusters/prod/capacity")).toMatchObject({ stale: false });

  await lamp.round();
  const kv = await lamp.kv();
  await eventually(async () =>
    expect((await kv.list()).keys).toMatchObject([{ name: "capacity/prod" }, { name: "public" }]),
  );
});

test("an outage that could not be written to KV is written as soon as it can be, and not a refresh later", async () => {
  await eventually(async () => expect(await statusInKv()).toBe("operational"));
  await lamp.break("kv.put");
  cluster.apply(web(0));
  await lamp.round();
  const before = await lamp.refusals();
  await eventually(async () => {
    await lamp.pass(5000);
    expect(await lamp.refusals()).toBeGreaterThan(before + 1);
  }, 15_000);
  await lamp.break();
  await eventually(async () => expect(await statusInKv()).toBe("major_outage"));
});

test("without the Journal, writes are refused, the page turns grey and /healthz fails", async () => {
  await post("Before the Journal went");
  await eventually(async () => expect(await (await lamp.kv()).get("public")).toContain("Before the Journal went"));
  await lamp.break("journal", "kv.put");
  cluster.apply(web(0));

  const delivery = { body: { id: "1", application: "web", phase: "succeeded" }, token: HOOK.secret };
  for (const answer of [await post("Never stored"), await lamp.request("POST", "/hooks/ci", delivery)])
    expect([answer.status, answer.json.error_code]).toEqual([503, "unavailable"]);

  await lamp.round(STALE_AFTER + MINUTE);
  expect([await lamp.statusOf("prod"), await healthz()]).toEqual(["unknown", 503]);
  expect(await titles()).toContain("Before the Journal went");
  expect((await lamp.request("GET", "/", { token: null })).status).toBe(200);

  await lamp.break();
  await lamp.round();
  await becomes("major_outage");
  await eventually(async () => expect(await healthz()).toBe(200));
  expect(await titles()).not.toContain("Never stored");
});

test("a Collector that falls silent fails /healthz, and one that has lost its alarm is started again", async () => {
  await lamp.break("collector.alarm");
  await lamp.round(STALE_AFTER + MINUTE);
  await becomes("unknown");
  await eventually(async () => expect(await healthz()).toBe(503));
  await eventually(async () => expect((await lamp.inspect("prod")).alarm).toBeNull());

  await lamp.break();
  await lamp.round();
  await eventually(async () => expect(await healthz()).toBe(200));
});
