import { afterAll, beforeAll, expect, test } from "vitest";
import { backupLines } from "../../shared/lib/backup-format.ts";
import { DAY, HOUR, iso, MINUTE } from "../../shared/lib/time.ts";
import { eventually, startFleetlamp } from "../support/fleetlamp.ts";
import { startReceiver } from "../support/receiver.ts";

let lamp;
let receiver;

const daily = (title, start = Date.now() - MINUTE) => ({
  title,
  components: ["mail"],
  start: iso(start),
  duration: "1h",
  repeat: "daily",
});

beforeAll(async () => {
  receiver = await startReceiver();
  lamp = await startFleetlamp({
    config: { components: [{ name: "Mail" }], maintenance: [daily("Configured")], notify: [receiver.entry("hook")] },
  });
});
afterAll(() => Promise.all([lamp?.close(), receiver.close()]));

const expectSent = (title, types) =>
  eventually(() => {
    const messages = receiver.delivered("hook").filter(({ json }) => json.data.maintenance.title === title);
    expect(messages.map(({ json }) => json.type.replace("maintenance.", ""))).toEqual(types);
  });
const inCalendar = async (title) => (await lamp.visit("/maintenance.ics")).split(`SUMMARY:${title}\r`).length - 1;

test("a window from the config is announced, and can be ended early and skipped", async () => {
  const { id, upcoming } = (await lamp.get("/api/maintenance")).items.find(({ origin }) => origin === "config");
  await expectSent("Configured", ["started"]);
  await lamp.post(`/api/maintenance/${id}/updates`, { status: "completed", body: "Done." });
  const { date, start } = upcoming[0];
  const skipped = await lamp.post(`/api/maintenance/${id}/skips`, { date });
  expect(skipped).toMatchObject({ version: 3, skipped: [date], next: { start: upcoming[1].start } });
  expect((await lamp.call("DELETE", `/api/maintenance/${id}/skips/${date}`)).next.start).toBe(start);
  await expectSent("Configured", ["started", "updated", "cancelled", "scheduled"]);
});

test("a stale version is refused, and nothing is saved", async () => {
  const { id, version, upcoming } = await lamp.post("/api/maintenance", daily("Contested", Date.now() + DAY));
  const path = `/api/maintenance/${id}`;
  const saved = await lamp.call("PATCH", path, { duration: "2h", version });
  for (const [method, suffix, body] of [
    ["PATCH", "", { title: "Mine" }],
    ["POST", "/updates", { status: "scheduled", body: "Mine" }],
    ["POST", "/skips", { date: upcoming[0].date }],
  ]) {
    const answer = await lamp.request(method, path + suffix, { body: { ...body, version } });
    expect(answer).toMatchObject({ status: 409, json: { error_code: "edited_meanwhile" } });
  }
  expect(await lamp.get(path)).toEqual(saved);
});

test("removing a running window ends it, and erases it only when asked", async () => {
  const [kept, erased] = await Promise.all(
    ["Kept", "Erased"].map((each) => lamp.post("/api/maintenance", daily(each))),
  );
  await lamp.call("DELETE", `/api/maintenance/${kept.id}`);
  await lamp.call("DELETE", `/api/maintenance/${erased.id}?erase=true`);
  expect([await inCalendar("Kept"), await inCalendar("Erased")]).toEqual([1, 0]);
  await expectSent("Kept", ["scheduled", "started", "completed", "cancelled"]);
});

test("a repeating window from a backup of format 1 has its whole past, which an edit and a new backup keep", async () => {
  const start = Date.now() - 60 * DAY + 2 * HOUR;
  const old = { ...daily("Old", start), id: "old", timeZone: "UTC", origin: "api", updatedAt: iso(start - HOUR) };
  const [, ...lines] = backupLines([{ table: "maintenance", row: { id: "old", body: JSON.stringify(old) } }]);
  await lamp.post("/api/import", ['{"fleetlamp":"backup","version":1}\n', ...lines].join(""));
  await lamp.call("PATCH", "/api/maintenance/old", { title: "Renamed", version: 1 });
  expect(await inCalendar("Old")).toBe(60);

  const restored = await startFleetlamp({ config: { components: [{ name: "Mail" }] } });
  try {
    await restored.post("/api/import", (await lamp.request("GET", "/api/export")).text);
    expect((await restored.visit("/maintenance.ics")).match(/SUMMARY:Old\r/g)).toHaveLength(60);
  } finally {
    await restored.close();
  }
});
