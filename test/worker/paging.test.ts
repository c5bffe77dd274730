import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually, startFleetlamp } from "../support/fleetlamp.ts";
import { startReceiver } from "../support/receiver.ts";

let receiver;
let lamp;

beforeAll(async () => {
  receiver = await startReceiver();
  const withLogin = receiver.entry("login");
  lamp = await startFleetlamp({
    config: {
      components: [{ name: "Shop" }, { name: "Search" }],
      notify: [
        receiver.entry("pager", "pagerduty", { key: "routing", audience: "operators", components: ["Shop"] }),
        receiver.entry("planned", "webhook", { events: ["maintenance"] }),
        { ...withLogin, url: withLogin.url.replace("//", "//me:p%40ss@") },
      ],
    },
  });
});
afterAll(() => Promise.all([lamp?.close(), receiver.close()]));

const open = (title, components = ["shop"]) =>
  lamp.post("/api/incidents", { title, body: "Looking.", impact: "major", components });
const resolve = (id, more) => lamp.post(`/api/incidents/${id}/updates`, { status: "resolved", body: "Over.", ...more });
const actions = (key) =>
  receiver
    .delivered("pager")
    .filter(({ json }) => json.dedup_key.endsWith(key))
    .map(({ json }) => json.event_action);
const allSent = () =>
  eventually(async () => expect((await lamp.get("/api/notifications")).items.filter((r) => r.waiting)).toEqual([]));

test("a user name and password in a receiver's URL arrive as basic authentication", async () => {
  await open("Signed in");
  await allSent();
  expect(receiver.delivered("login")[0].headers.authorization).toBe(`Basic ${btoa("me:p@ss")}`);
});

test("a receiver hears only of its components and its events, and a pager never of maintenance", async () => {
  const [ours, theirs] = [await open("Shop fails"), await open("Search fails", ["search"])];
  await Promise.all([resolve(ours.id), resolve(theirs.id)]);
  const window = { title: "Upgrade", components: ["shop"], start: "2099-01-01T00:00Z", duration: "1h" };
  await lamp.post("/api/maintenance", window);
  await allSent();

  expect([actions(ours.id), actions(theirs.id)]).toEqual([["trigger", "resolve"], []]);
  expect(JSON.stringify(receiver.delivered("pager"))).not.toContain("Upgrade");
  const planned = receiver.delivered("planned").map(({ json }) => json.type);
  expect(planned.filter((type) => type !== "test")).toEqual(["maintenance.scheduled"]);
});

test("an alert is resolved even after its incident has moved to other components", async () => {
  const { id } = await open("Moved");
  await lamp.request("PATCH", `/api/incidents/${id}`, { body: { components: ["search"] } });
  await resolve(id);
  await eventually(() => expect(actions(id)).toEqual(["trigger", "trigger", "resolve"]));
});

test("a test alert is resolved at once", async () => {
  await lamp.request("POST", "/api/notifications/test");
  await eventually(() => expect(actions("/test")).toEqual(["trigger", "resolve"]));
});
