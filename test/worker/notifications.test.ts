import { join } from "node:path";
import { Webhook } from "standardwebhooks";
import { afterEach, beforeEach, expect, test } from "vitest";
import { eventually, READ_TOKEN, startFleetlamp } from "../support/fleetlamp.ts";
import { SIGNING_SECRET, startReceiver } from "../support/receiver.ts";
import { scratchFolder } from "../support/scratch.ts";

const folder = scratchFolder();
let dataDir;
let receiver;
let lamp;

const start = () =>
  startFleetlamp({
    dataDir,
    config: {
      url: "https://status.example.com",
      components: [{ name: "Shop" }, { name: "Ledger", public: false }],
      notify: [
        receiver.entry("stuck"),
        receiver.entry("hook"),
        receiver.entry("slack", "slack", { audience: "operators" }),
        receiver.entry("discord", "discord"),
      ],
    },
  });

beforeEach(async ({ task }) => {
  dataDir = join(folder.path, task.id);
  receiver = await startReceiver();
  receiver.answers.stuck = () => {};
  lamp = await start();
});
afterEach(() => Promise.all([lamp?.close(), receiver.close()]));

const open = (title, more) =>
  lamp.post("/api/incidents", { title, body: "Looking.", impact: "major", components: ["shop", "ledger"], ...more });
const about = (name, title) => receiver.delivered(name).filter(({ body }) => body.includes(title));
const types = (name, title) => about(name, title).map(({ json }) => json.type);
const receivers = async () => (await lamp.get("/api/notifications")).items;

test("each change is one signed message, while another receiver hangs", async () => {
  const { id } = await open("Payments fail");
  await lamp.post(`/api/incidents/${id}/updates`, { status: "identified", body: "Found it." });
  await lamp.post(`/api/incidents/${id}/updates`, { status: "monitoring", body: "Quiet.", notify: false });
  await lamp.post(`/api/incidents/${id}/updates`, { status: "resolved", body: "Fixed." });

  await eventually(() =>
    expect(types("hook", "Payments")).toEqual(["incident.opened", "incident.updated", "incident.resolved"]),
  );
  expect((await receivers())[0]).toMatchObject({ name: "notify[0]", waiting: 3, failures: 0 });
  const { body, headers } = about("hook", "Payments").at(-1);
  expect(new Webhook(SIGNING_SECRET).verify(body, headers).data).toMatchObject({
    incident: { id, status: "resolved", components: ["shop"] },
    url: `https://status.example.com/incidents/${id}`,
  });
});

test("only operators hear of drafts and private components", async () => {
  await open("Hushed", { draft: true });
  await open("Announced");
  await eventually(() => {
    for (const name of ["hook", "slack", "discord"]) expect(about(name, "Announced")).toHaveLength(1);
  });
  expect(about("slack", "Hushed")[0].body).toMatch(/\[Draft\].*Shop, Ledger/);
  expect(JSON.stringify([receiver.attempts("hook"), receiver.attempts("discord")])).not.toMatch(/Hushed|ledger/i);
});

test("fifty concurrent updates are fifty messages", async () => {
  const { id } = await open("Busy");
  const bodies = Array.from({ length: 50 }, (_, index) => `Update ${index}`);
  await Promise.all(bodies.map((body) => lamp.post(`/api/incidents/${id}/updates`, { status: "identified", body })));
  await eventually(() => expect(about("hook", "Busy")).toHaveLength(51));
  const told = about("hook", "Busy").map(({ json }) => json.data.incident.updates[0].body);
  expect(told.sort()).toEqual(["Looking.", ...bodies].sort());
});

test("an operator sees what waits and why, and it arrives by itself after a restart", async () => {
  receiver.answers.hook = 503;
  await open("Delayed");
  await eventually(async () =>
    expect((await receivers())[1]).toMatchObject({
      waiting: 1,
      next: [{ type: "incident.opened" }],
      nextAttemptAt: expect.any(String),
      lastError: { message: "The receiver answered 503." },
    }),
  );
  expect(JSON.stringify(await receivers()) + (await lamp.get("/api/export"))).not.toMatch(/secret-path|whsec/);
  expect(await lamp.get("/metrics")).toContain(
    'fleetlamp_notifications_waiting{receiver="notify[1]",type="webhook"} 1',
  );

  await lamp.close();
  receiver.answers.hook = 200;
  lamp = await start();
  await eventually(() => expect(types("hook", "Delayed")).toEqual(["incident.opened"]));
});

test("an admin's test ends the day's rest of a webhook that was gone", async () => {
  receiver.answers.discord = 404;
  await open("Paused");
  await eventually(async () => expect((await receivers())[3].lastError?.message).toContain("the webhook is gone"));
  receiver.answers.discord = 200;

  expect((await lamp.request("POST", "/api/notifications/test", { token: READ_TOKEN })).status).toBe(403);
  expect((await lamp.request("POST", "/api/notifications/test")).status).toBe(202);
  await eventually(() =>
    expect(
      receiver
        .delivered("discord")
        .slice(-2)
        .map(({ json }) => json.embeds[0].title),
    ).toEqual(["Investigating: Paused", "Test from Status"]),
  );
});
