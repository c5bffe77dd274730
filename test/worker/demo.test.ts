import { afterAll, beforeAll, expect, test } from "vitest";
import { startDemoFleet } from "../../cli/demo/fleet.ts";
import { ADMIN_TOKEN, eventually, startFleetlamp } from "../support/fleetlamp.ts";

const errors = [];
let demo;
let fleetlamp;
beforeAll(async () => {
  demo = await startDemoFleet({ onError: (error) => errors.push(error) });
  fleetlamp = await startFleetlamp({ config: demo.config, variables: demo.variables });
  await demo.attach({ url: fleetlamp.url, adminToken: ADMIN_TOKEN });
});
afterAll(() => Promise.all([demo?.close(), fleetlamp?.close()]));

test("the real collectors read the simulated fleet", async () => {
  await eventually(async () => {
    const { items } = await fleetlamp.get("/api/clusters");
    expect(items).toHaveLength(12);
    expect(items.filter(({ source, connection }) => source === "direct" && connection === "connected")).toHaveLength(6);
    expect(items.filter(({ connection }) => connection !== "connected")).toMatchObject([
      { name: "store-madrid", connection: "unreachable" },
      { name: "store-oslo", connection: "pending" },
    ]);
  });
  expect(errors).toEqual([]);
});

test("the page opens with the shop up, a discovered component on it and the private one off it", async () => {
  await eventually(async () => {
    for (const id of ["storefront", "checkout", "recommendations", "europe", "berlin-store"]) {
      expect(await fleetlamp.statusOf(id), id).toBe("operational");
    }
  });
  expect(await fleetlamp.statusOf("monitoring")).toBeUndefined();
});

test("History begins with what was imported from Statuspage, and has no gap where Fleetlamp took over", async () => {
  await eventually(async () => {
    const { updates } = await fleetlamp.visit("/api/incidents/k7wq2m9xd4tb");
    expect(updates.map(({ status }) => status)).toEqual(["postmortem", "resolved", "investigating"]);
    const { components } = await fleetlamp.visit("/api/uptime?days=280");
    const checkout = components.find(({ id }) => id === "checkout");
    expect(checkout.coverage).toBeGreaterThan(0.999);
    expect(checkout.days.slice(0, 100).map(({ status }) => status)).toContain("major_outage");
  });
});
