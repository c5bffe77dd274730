import { afterEach, expect, test } from "vitest";
import { eventually, modelNumber } from "../support/fleetlamp.ts";
import { startRigged } from "../support/rig.ts";

let lamp: Awaited<ReturnType<typeof startRigged>>;
afterEach(() => lamp.close());

const config = { components: [{ name: "Web" }] };
const open = (title) => lamp.request("POST", "/api/incidents", { body: { title, impact: "minor", body: "Slow." } });
const titles = async () => (await lamp.visit("/api/status")).incidents.map(({ title }) => title);

test("a write names the model that shows it, and that model reaches KV", async () => {
  lamp = await startRigged({ config });
  const [first, second] = [modelNumber(await open("First")), modelNumber(await open("Second"))];
  expect(second).toBeGreaterThan(first);
  await lamp.published(second);
  expect(await titles()).toEqual(["Second", "First"]);
  const kv = await lamp.kv();
  await eventually(async () => expect((await kv.get("public", "json")).number).toBeGreaterThanOrEqual(second));
});

test("a writer reads its own write however long KV lags", async () => {
  lamp = await startRigged({ config });
  const kv = await lamp.kv();
  await lamp.post("/api/incidents", { title: "First", impact: "minor", body: "Slow." });
  await eventually(async () => expect((await kv.get("public", "json")).incidents).toHaveLength(1));
  await lamp.break("kv.put");
  await open("Second");
  await lamp.pass(60_000);
  expect(await titles()).toEqual(["Second", "First"]);
});

test("reads store nothing", async () => {
  const maintenance = [{ title: "Upgrade", start: "2099-01-01T00:00", duration: "1h", components: ["Web"] }];
  lamp = await startRigged({ config: { ...config, maintenance }, broken: ["journal.alarm"] });
  for (const path of ["status", "components", "maintenance", "clusters"]) await lamp.get(`/api/${path}`);
  expect((await lamp.inspect("journal")).keys).toEqual(["formatVersion"]);
});
