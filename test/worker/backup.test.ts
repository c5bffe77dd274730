import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { backupLines } from "../../shared/lib/backup-format.ts";
import { DAY, HOUR, iso } from "../../shared/lib/time.ts";
import { startFleetlamp } from "../support/fleetlamp.ts";
import { startUpload } from "../support/upload.ts";

const config = {
  components: [{ name: "Shop" }],
  webhooks: [{ name: "ci", type: "generic", secret: "a-secret-for-the-ci" }],
};
const midnight = Math.floor(Date.now() / DAY) * DAY;

let source;
let target;
let backup;

const send = (lamp, body) => lamp.request("POST", "/api/import", { body });

async function recordOf(lamp) {
  const { components } = await lamp.visit("/api/uptime?days=30");
  return {
    incidents: await lamp.get("/api/ops/incidents"),
    maintenance: await lamp.get("/api/maintenance"),
    deployments: await lamp.get("/api/deployments"),
    // Today is still going on.
    days: components.map(({ days }) => days.filter(({ date }) => Date.parse(date) < midnight)),
  };
}

beforeAll(async () => {
  [source, target] = await Promise.all([startFleetlamp({ config }), startFleetlamp({ config })]);
  // More rows than the export reads at a time.
  const spans = Array.from({ length: 1200 }, (_, index) => {
    const start = midnight - 26 * DAY + (index * HOUR) / 2;
    return {
      table: "history",
      row: { component: "shop", status: index % 7 ? "operational" : "partial_outage", start, end: start + HOUR / 2 },
    };
  });
  await send(source, [...backupLines(spans)].join(""));
  const times = { startedAt: iso(midnight - 2 * DAY), resolvedAt: iso(midnight - 2 * DAY + HOUR) };
  await source.post("/api/incidents", {
    title: "Ausfall 障害",
    body: 'Line\n"two"',
    impact: "critical",
    components: ["shop"],
    ...times,
  });
  await source.post("/api/incidents", { title: "Draft", body: "Later", impact: "none", draft: true });
  await source.post("/api/maintenance", {
    title: "Weekly",
    components: ["shop"],
    start: "2099-01-01T02:00",
    duration: "1h",
    repeat: "weekly",
  });
  const event = { id: "run-1", application: "shop", phase: "succeeded", revision: "abc" };
  await source.call("POST", "/hooks/ci", event, { token: "a-secret-for-the-ci" });
  backup = await source.get("/api/export");
});
afterAll(() => Promise.all([source?.close(), target?.close()]));

const lines = () => backup.trimEnd().split("\n");

test.each([
  ["cut between lines", () => lines().slice(0, -1).join("\n"), "cut short"],
  ["cut inside a line", () => backup.slice(0, -60), "cut short"],
  ["missing a line", () => lines().toSpliced(5, 1).join("\n"), "should hold"],
  ["from a later release", () => backup.replace(/"version":\d+/, '"version":99'), "Upgrade"],
  ["not a backup", () => "title: Status\n", "not a Fleetlamp backup"],
  [
    "with a row that is no incident",
    () => backup.replace('\\"impact\\":\\"critical\\"', '\\"impact\\":7'),
    "not a row of incidents",
  ],
  ["with a row that its table refuses", () => backup.replace('"actor":"admin"', '"actor":null'), "could not be stored"],
  ["with a table of its own", () => backup.replace('"table":"history"', '"table":"sessions"'), "unknown table"],
])("a file %s is refused and changes nothing", async (_, damaged, message) => {
  const before = await recordOf(target);
  const { status, json } = await send(target, damaged());
  expect([status, json.error]).toEqual([400, expect.stringContaining(message)]);
  expect(await recordOf(target)).toEqual(before);
});

test("a file that is refused at its first line is read to its end, so that the sender gets the answer", async () => {
  const { upload, answer } = startUpload(`${target.url}/api/import`);
  upload.write(backup.replace(/"version":\d+/, '"version":99'));
  expect(await Promise.race([answer, sleep(1000, "still reading")])).toBe("still reading");
  upload.end(backup);
  expect(await answer).toEqual({ status: 400, text: expect.stringContaining("Upgrade") });
});

test("an export imported into an empty instance gives the same record, and importing again overwrites nothing", async () => {
  const empty = await startFleetlamp({ config });
  onTestFinished(empty.close);
  const expected = await recordOf(source);
  expect([expected.incidents.items.length, expected.deployments.items.length]).toEqual([2, 1]);
  expect(expected.days[0].at(-3).uptime).toBeLessThan(1);

  const saved = `\uFEFF${backup.replaceAll("\n", "\r\n")}`;
  expect((await send(empty, saved)).json).toEqual({ imported: lines().length - 2, skipped: 0 });
  expect(await recordOf(empty)).toEqual(expected);

  const [{ id }] = (await empty.visit("/api/incidents")).items;
  await empty.call("PATCH", `/api/incidents/${id}`, { title: "Edited since" });
  expect((await send(empty, backup)).json.imported).toBe(0);
  expect((await empty.visit(`/api/incidents/${id}`)).title).toBe("Edited since");
});
