import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { startFakeCluster } from "../../cli/demo/kubernetes/server.ts";
import { makeDeployment, makeNode } from "../../cli/demo/objects.ts";
import { eventually, startFleetlamp } from "../support/fleetlamp.ts";
import { startReceiver } from "../support/receiver.ts";
import { scratchFolder } from "../support/scratch.ts";

const folder = scratchFolder();
let receiver;
let cluster;
let lamp;

beforeEach(async () => {
  lamp = undefined;
  [receiver, cluster] = await Promise.all([startReceiver(), startFakeCluster({ token: "token" })]);
});
afterEach(() => Promise.all([lamp?.close(), receiver.close(), cluster.stop()]));

const pager = (more) => receiver.entry("pager", "pagerduty", { key: "routing-key", audience: "operators", ...more });
const paged = () => receiver.delivered("pager").map(({ json }) => `${json.event_action} ${json.dedup_key}`);

test("PagerDuty hears only of its components, and its alert is resolved by an incident that ends in silence", async () => {
  const components = [{ name: "Payments" }, { name: "Search" }];
  const notify = [pager({ components: ["Payments"] }), receiver.entry("teams", "teams")];
  lamp = await startFleetlamp({ config: { components, notify } });
  const open = (component) =>
    lamp.post("/api/incidents", { title: "Errors", body: "Looking.", impact: "major", components: [component] });
  await open("search");
  const { id } = await open("payments");
  await lamp.post(`/api/incidents/${id}/updates`, { status: "resolved", body: "Fixed.", notify: false });

  await eventually(() =>
    expect(paged()).toEqual([`trigger fleetlamp/incident/${id}`, `resolve fleetlamp/incident/${id}`]),
  );
  await eventually(() =>
    expect(receiver.delivered("teams").map(({ json }) => json.type)).toEqual(["message", "message"]),
  );
});

test("an item is raised once across a restart, only to those who ask, and is resolved when its cluster leaves", async ({
  task,
}) => {
  cluster.apply(makeNode("a"), makeDeployment("web", { available: 0 }), makeDeployment("api", { available: 0 }));
  const prod = { name: "prod", url: cluster.url, token: "token" };
  const notify = [pager({ events: ["attention"] }), receiver.entry("hook", "webhook", { audience: "operators" })];
  async function start(clusters) {
    await lamp?.close();
    lamp = await startFleetlamp({ dataDir: join(folder.path, task.id), config: { clusters, notify } });
  }
  const actions = () => paged().map((line) => line.split(" ")[0]);
  const isDrained = async () =>
    expect((await lamp.get("/api/notifications")).items.map(({ waiting }) => waiting)).toEqual([0, 0]);

  await start([prod]);
  await lamp.refresh("prod");
  await eventually(() => expect(actions()).toEqual(["trigger", "trigger"]));
  await eventually(isDrained);
  const first = await lamp.get("/api/attention?limit=1");
  const second = await lamp.get(`/api/attention?cursor=${first.page.nextCursor}`);
  expect([...first.items, ...second.items].map(({ ref }) => ref.name)).toEqual(["api", "web"]);
  expect((await lamp.request("GET", "/api/attention?cluster=prdo")).status).toBe(404);

  await start([prod]);
  await lamp.refresh("prod");
  expect((await lamp.get("/api/attention")).items[0].since).toBe(first.items[0].since);
  await start([]);
  await lamp.visit("/api/status");
  await eventually(() => expect(actions()).toEqual(["trigger", "trigger", "resolve", "resolve"]));
  expect(receiver.delivered("hook").filter(({ json }) => json.type.startsWith("attention"))).toEqual([]);
});
