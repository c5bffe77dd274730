import { expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { listAll } from "../../../cli/instance.ts";
import { importStatuspage } from "../../../cli/statuspage/import.ts";
import { DAY, HOUR, iso, MINUTE } from "../../../shared/lib/time.ts";
import { ADMIN_TOKEN, eventually, startFleetlamp } from "../../support/fleetlamp.ts";
import { runCommand } from "../../support/process.ts";
import { startReceiver } from "../../support/receiver.ts";
import { scratchFolder } from "../../support/scratch.ts";
import {
  PAGE_ID,
  STATUSPAGE_KEY,
  startStatuspage,
  statuspageComponent,
  statuspageIncident,
} from "../../support/statuspage.ts";

const { path: cwd } = scratchFolder();
const NAMES = ["API", "Web"];
const COMPONENTS = NAMES.map((name, index) => statuspageComponent(`c${index}`, name));

async function start(page, config = {}) {
  const statuspage = await startStatuspage({ components: COMPONENTS, ...page });
  const components = NAMES.map((name) => ({ name, manual: true }));
  const lamp = await startFleetlamp({ config: { retention: "1825d", components, ...config } });
  onTestFinished(() => Promise.all([lamp.close(), statuspage.close()]));
  const instance = { url: lamp.url, token: ADMIN_TOKEN };
  return {
    statuspage,
    lamp,
    run: () => importStatuspage(statuspage.access, instance),
    all: (path) => listAll(instance, { path }, z.looseObject({})),
  };
}

const maintenance = (id, start, steps) =>
  statuspageIncident(id, [[start - 5 * DAY, "scheduled"], ...steps], {
    name: `Maintenance ${id}`,
    impact: "maintenance",
    components: [{ id: "c0" }],
    scheduled_for: iso(start),
    scheduled_until: iso(start + 2 * HOUR),
  });

test("1,000 incidents and 5,000 subscribers, imported twice, are there once, with the right uptime", async () => {
  const today = Math.floor(Date.now() / DAY) * DAY;
  // One a day: some minutes of partial outage, then some of major outage, then an hour in which all is well again.
  const outages = Array.from({ length: 1000 }, (_, index) => ({
    component: index % 2,
    start: today - (index + 1) * DAY + 6 * HOUR,
    partial: (1 + (index % 7)) * 10 * MINUTE,
    major: (1 + (index % 11)) * 5 * MINUTE,
  }));
  const incidents = outages.map(({ component, start, partial, major }, index) =>
    statuspageIncident(`i${index}`, [
      [start, "investigating", { [`c${component}`]: "partial_outage" }],
      [start + partial, "identified", { [`c${component}`]: "major_outage" }],
      [start + partial + major, "monitoring", { [`c${component}`]: "operational" }],
      [start + partial + major + HOUR, "resolved"],
    ]),
  );
  const night = today - 800 * DAY;
  const past = maintenance("m1", night, [
    [night, "in_progress", { c0: "under_maintenance" }],
    [night + 2 * HOUR, "completed", { c0: "operational" }],
  ]);
  const subscribers = [
    ...Array.from({ length: 5000 }, (_, index) => ({
      id: `s${index}`,
      mode: "email",
      email: `person${index}@example.com`,
      components: index % 5 === 0 ? ["c1"] : [],
    })),
    { id: "bounced", mode: "email", email: "bounced@example.com", quarantined_at: iso(today) },
    { id: "phone", mode: "sms", email: null },
  ];
  const { statuspage, lamp, run, all } = await start({ incidents: [...incidents, past], subscribers });

  expect(await run()).toMatchObject({
    incidents: { added: 1000 },
    subscribers: { added: 5000 },
    left: [{ ids: ["phone"] }, { ids: ["bounced"] }],
  });
  expect(await run()).toMatchObject({
    incidents: { total: 1000, added: 0, updated: 0 },
    subscribers: { total: 5000, added: 0 },
  });
  expect(statuspage.refused).toBe(0);
  expect((await all("/api/ops/incidents")).map(({ id }) => id)).toEqual(incidents.map(({ id }) => id));
  const stored = await all("/api/subscribers");
  expect([stored.length, stored.filter(({ components }) => components.join() === "web").length]).toEqual([5000, 1000]);

  await eventually(async () => {
    const { components } = await lamp.visit("/api/uptime?days=1101");
    const elapsed = Date.now() - (today - 1100 * DAY);
    for (const index of [0, 1]) {
      const lost = outages.reduce(
        (sum, each) => sum + (each.component === index ? 0.3 * each.partial + each.major : 0),
        0,
      );
      const expected = 1 - lost / (elapsed - (index === 0 ? 2 * HOUR : 0));
      // Uptime is rounded down to a millionth.
      expect(Math.abs(components[index].uptime - expected)).toBeLessThan(1.1e-6);
    }
  });
  expect(await lamp.visit("/incidents/i999")).toContain("Incident i999");
  expect(await lamp.visit("/incidents/m1")).toContain("Maintenance m1");
  for (const feed of ["/history.atom", "/history.rss?utm_source=old"])
    expect(await lamp.visit(feed)).toContain("/incidents/i0<");
}, 300_000);

test("what is under way comes over unannounced, and a rerun brings its end but keeps edits made here", async () => {
  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  const began = Math.floor(Date.now() / MINUTE) * MINUTE - HOUR;
  const opening = [began, "investigating", { c1: "major_outage" }];
  const windows = [
    maintenance("running", began, [[began, "in_progress", { c0: "under_maintenance" }]]),
    maintenance("coming", began + 2 * DAY, []),
  ];
  const incidents = (...steps) => [...windows, ...["a", "b"].map((id) => statuspageIncident(id, [opening, ...steps]))];
  const { statuspage, lamp, run } = await start({ incidents: incidents() }, { notify: [receiver.entry("hook")] });

  await run();
  await eventually(async () => {
    const { components, maintenance } = await lamp.visit("/api/status");
    expect(components.map(({ status }) => status)).toEqual(["under_maintenance", "major_outage"]);
    expect(maintenance.map(({ id, status }) => `${id} ${status}`)).toEqual(["running in_progress", "coming scheduled"]);
  });

  await lamp.post("/api/incidents/b/updates", { status: "identified", body: "Written here." });
  statuspage.page.incidents = incidents([began + 30 * MINUTE, "resolved", { c1: "operational" }]);
  expect(await run()).toMatchObject({ incidents: { added: 0, updated: 1 }, left: [{ ids: ["b"] }] });
  expect([(await lamp.get("/api/ops/incidents/a")).status, (await lamp.get("/api/ops/incidents/b")).status]).toEqual([
    "resolved",
    "identified",
  ]);
  // A receiver gets its messages in order, so any from the first import would have come before this one.
  await eventually(() => expect(receiver.delivered("hook")).not.toEqual([]));
  expect(receiver.delivered("hook").map(({ body }) => body)).toEqual([expect.stringContaining("Written here.")]);
});

test("the command's dry run stores nothing, and prints the YAML for a component that the config lacks", async () => {
  const incidents = [statuspageIncident("a", [[Date.now() - DAY, "resolved"]])];
  const { statuspage, lamp, all } = await start({ components: [statuspageComponent("c7", "Billing")], incidents });
  const args = ["import", "--from", "statuspage", "--page", PAGE_ID, "--source", statuspage.url, "--dry-run"];
  const env = { FLEETLAMP_URL: lamp.url, FLEETLAMP_TOKEN: ADMIN_TOKEN };

  expect(await runCommand(args, { cwd, env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("STATUSPAGE_API_KEY"),
  });
  expect(await runCommand(args, { cwd, env: { ...env, STATUSPAGE_API_KEY: STATUSPAGE_KEY } })).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("Reading incidents: 1"),
    stdout: expect.stringMatching(/1 incident \(1 new.*components:\n {2}- name: Billing\n {4}id: billing/s),
  });
  expect(await all("/api/ops/incidents")).toEqual([]);
});
