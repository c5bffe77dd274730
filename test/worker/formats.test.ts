import { readFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { startFleetlamp } from "../support/fleetlamp.ts";

vi.mock("cloudflare:workers", () => ({ RpcTarget: class {}, DurableObject: class {} }));
vi.mock("fleetlamp:config", () => ({ default: {} }));

const statements = (sql) => sql.split(";").map((statement) => statement.replace(/\s+/g, " ").trim());

// An instance that has run a step never runs it again, so an edit to one would reach new instances only.
test.each(["journal", "collector"])("the %s's first migration is as it was released", async (object) => {
  const exported = await import(`../../functions/${object}/migrations.ts`);
  const steps = exported[`${object.toUpperCase()}_MIGRATIONS`];
  expect(statements(steps[0])).toEqual(statements(readFileSync(`test/formats/1/${object}.sql`, "utf8")));
});

test.each(["journal", "collector", "subscribers"])(
  "the %s's migrations begin with those of format 2",
  async (object) => {
    const exported = await import(`../../functions/${object}/migrations.ts`);
    const released = readFileSync(`test/formats/2/${object}.sql`, "utf8")
      .split(/^-- Step \d+\n/m)
      .slice(1);
    const steps = exported[`${object.toUpperCase()}_MIGRATIONS`].map((step) =>
      typeof step === "string" ? step : "-- In code",
    );
    expect(released).not.toEqual([]);
    expect(steps.slice(0, released.length).map(statements)).toEqual(released.map(statements));
  },
);

test("a backup of format 1 opens whole", async () => {
  const lamp = await startFleetlamp({ config: { components: [{ name: "Monitoring" }] } });
  onTestFinished(lamp.close);
  expect(await lamp.post("/api/import", readFileSync("test/formats/1/backup.ndjson", "utf8"))).toEqual({
    imported: 16,
    skipped: 0,
  });

  const itemsOf = async (path) => (await lamp.get(path)).items;
  expect(await itemsOf("/api/incidents")).toMatchObject([
    { title: "Errors in North America", impact: "major", updates: { length: 4 } },
    { title: "Card payments are failing", impact: "critical", updates: { length: 3 } },
  ]);
  expect(await itemsOf("/api/maintenance")).toMatchObject([{ title: "Sign-in service upgrade", duration: "1h" }]);
  expect((await itemsOf("/api/deployments"))[0]).toMatchObject({ application: "catalog-ap", cluster: "prod-ap" });
  expect((await itemsOf("/api/audit")).at(-1)).toMatchObject({ path: "/api/import", at: "2026-12-25T09:49:31.985Z" });
  expect(await lamp.statusOf("monitoring")).toBe("operational");
});

test("a backup of format 2 opens whole", async () => {
  const names = ["Order events", "Payments", "Search", "Accounts"];
  const lamp = await startFleetlamp({ config: { retention: "3660d", components: names.map((name) => ({ name })) } });
  onTestFinished(lamp.close);
  expect(await lamp.post("/api/import", readFileSync("test/formats/2/backup.ndjson", "utf8"))).toEqual({
    imported: 24,
    skipped: 0,
  });

  const itemsOf = async (path) => (await lamp.get(path)).items;
  const incidents = (await itemsOf("/api/ops/incidents")).map(({ title, updates }) => [title, updates.length]);
  expect(Object.fromEntries(incidents)).toEqual({
    "Order events are delayed": 5,
    "Errors in North America": 4,
    "Some wallet payments are declined": 2,
    "Search results are slow": 3,
    "Card payments are failing": 4,
  });
  expect(await itemsOf("/api/maintenance")).toMatchObject([
    { title: "Weekly node patching", repeat: "weekly" },
    { title: "Sign-in service upgrade", duration: "1h" },
  ]);
  expect((await itemsOf("/api/deployments"))[0]).toMatchObject({ application: "catalog-ap", cluster: "prod-ap" });
  expect(await itemsOf("/api/subscribers")).toContainEqual(
    expect.objectContaining({ email: "finance@reseller.example", components: ["payments"], confirmed: true }),
  );
});
