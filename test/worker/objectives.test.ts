import { expect, onTestFinished, test } from "vitest";
import { calendarMonth, monthOf } from "../../shared/lib/days.ts";
import { DAY, iso, MINUTE } from "../../shared/lib/time.ts";
import { eventually, startFleetlamp } from "../support/fleetlamp.ts";
import { startReceiver } from "../support/receiver.ts";
import { startRigged } from "../support/rig.ts";

test("an incident in last month spends that month's budget, which only operators can read", async () => {
  const components = [{ name: "Desk", manual: true, objective: "99.9%" }];
  const lamp = await startFleetlamp({ config: { components } });
  onTestFinished(() => lamp.close());
  const thisMonth = calendarMonth(monthOf(Date.now(), "UTC"), "UTC");
  const { month, start, end } = calendarMonth(monthOf(thisMonth.start - 1, "UTC"), "UTC");
  const row = { component: "desk", status: "operational", start, end };
  const [header] = (await lamp.get("/api/export")).split("\n");
  await lamp.post(
    "/api/import",
    [header, JSON.stringify({ table: "history", row }), JSON.stringify({ end: true, rows: 1 })].join("\n"),
  );
  await lamp.post("/api/incidents", {
    title: "Down",
    body: "It was down.",
    impact: "critical",
    components: ["desk"],
    startedAt: iso(start + DAY),
    resolvedAt: iso(start + DAY + 50 * MINUTE),
  });

  expect((await lamp.get(`/api/objectives?month=${month}`)).items).toMatchObject([
    { component: "desk", objective: 0.999, spentMinutes: 50, met: false, final: true },
  ]);
  expect((await lamp.get("/api/objectives")).items).toMatchObject([{ spentMinutes: 0, final: false }]);
  expect(await lamp.get("/metrics")).toContain('fleetlamp_objective_ratio{component="desk"} 0.999');
  expect((await lamp.request("GET", "/api/objectives", { token: null })).status).toBe(401);
  for (const query of ["month=2027-13", "month=January", "mnth=2027-01"])
    expect((await lamp.request("GET", `/api/objectives?${query}`)).status, query).toBe(400);
});

test("an outage tells operators, and nobody else, when half of the budget and then all of it is spent", async () => {
  const receiver = await startReceiver();
  onTestFinished(() => receiver.close());
  const notify = [receiver.entry("team", "webhook", { audience: "operators" }), receiver.entry("all", "webhook")];
  const components = [{ name: "Desk", manual: true, objective: "99.9%" }];
  const lamp = await startRigged({ config: { components, notify } });
  onTestFinished(() => lamp.close());
  await lamp.started();
  const typesSentTo = (name) => receiver.delivered(name).map(({ json }) => json.type);
  // Well inside a month, whose budget is 40 to 45 minutes. A round is ten.
  await lamp.round(calendarMonth(monthOf(Date.now(), "UTC"), "UTC").end + DAY - Date.now());
  await lamp.post("/api/incidents", { title: "Down", body: "It is down.", impact: "critical", components: ["desk"] });

  for (let round = 0; round < 3; round++) await lamp.round();
  await eventually(() => expect(typesSentTo("team")).toEqual(["incident.opened", "objective.half_spent"]));
  for (let round = 0; round < 2; round++) await lamp.round();
  await eventually(() => expect(typesSentTo("team").slice(1)).toEqual(["objective.half_spent", "objective.spent"]));
  expect(typesSentTo("all")).toEqual(["incident.opened"]);
});
