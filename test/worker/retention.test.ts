import { expect, onTestFinished, test } from "vitest";
import { DAY, iso } from "../../shared/lib/time.ts";
import { eventually, startFleetlamp } from "../support/fleetlamp.ts";
import { startRigged } from "../support/rig.ts";

const daysAgo = (days) => iso(Date.now() - days * DAY);
const outage = (days) => {
  const times = { startedAt: daysAgo(days), resolvedAt: daysAgo(days - 1) };
  return { title: `${days} days ago`, body: "Over.", impact: "critical", components: ["api"], ...times };
};

async function start(retention) {
  const components = [{ name: "API", manual: true, monitoredSince: daysAgo(1200).slice(0, 10) }];
  const lamp = await startFleetlamp({ config: { retention, components } });
  onTestFinished(() => lamp.close());
  return lamp;
}

test("retention decides how far back incidents, uptime and the history page reach", async () => {
  const lamp = await start("1100d");
  await lamp.post("/api/incidents", outage(1000));
  expect(await lamp.request("POST", "/api/incidents", { body: outage(1150) })).toMatchObject({
    status: 400,
    json: { error: expect.stringContaining("more than 1100 days ago") },
  });
  await eventually(async () => {
    const [api] = (await lamp.visit("/api/uptime?days=1100")).components;
    expect(api.uptime).toBeCloseTo(1 - 1 / 1100, 5);
  });
  expect((await lamp.request("GET", "/api/uptime?days=1101")).status).toBe(400);

  // One day of a month is 3.2% to 3.6% of it, and this one may lie in two months.
  expect(await lamp.visit("/history?show=uptime&page=3")).toMatch(/>9[678]\.\d\d%</);
  expect(await lamp.visit("/history?show=uptime")).not.toMatch(/>9\d\.\d\d%</);
  expect((await lamp.request("GET", "/history?show=uptime&page=5")).status).toBe(404);
});

test("an incident is deleted when it passes a longer retention, and not when it passes the default", async () => {
  const lamp = await startRigged({ config: { retention: "1100d", components: [{ name: "API", manual: true }] } });
  onTestFinished(() => lamp.close());
  await lamp.started();
  const kept = await lamp.post("/api/incidents", outage(500));
  await lamp.post("/api/incidents", outage(1095));

  await lamp.round(10 * DAY);
  await eventually(async () =>
    expect(await lamp.sql("journal", "SELECT id FROM incidents")).toEqual([{ id: kept.id }]),
  );
});
