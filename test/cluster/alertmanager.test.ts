import { expect, onTestFinished, test } from "vitest";
import { HOUR, iso } from "../../shared/lib/time.ts";
import { clientOf, eventually, startFleetlamp } from "../support/fleetlamp.ts";
import { freePorts, startDaemon } from "../support/programs.ts";
import { scratchFolder } from "../support/scratch.ts";

const SECRET = "secret-of-the-alert-hook";
const scratch = scratchFolder();

/** A Fleetlamp, and a real Alertmanager that sends to it and repeats each firing alert every second. */
async function start() {
  const lamp = await startFleetlamp({
    config: {
      components: [
        { name: "Payments", manual: true, alerts: { service: "payments" } },
        { name: "Search", manual: true },
      ],
      webhooks: [{ name: "alerts", type: "alertmanager", secret: SECRET }],
    },
  });
  onTestFinished(() => lamp.close());
  const [port] = await freePorts(1);
  const receiver = {
    url: `${lamp.url}/hooks/alerts`,
    send_resolved: true,
    http_config: { authorization: { credentials: SECRET } },
  };
  const config = {
    route: { receiver: "fleetlamp", group_by: ["..."], group_wait: "0s", group_interval: "1s", repeat_interval: "1s" },
    receivers: [{ name: "fleetlamp", webhook_configs: [receiver] }],
  };
  const api = clientOf(`http://127.0.0.1:${port}`, null);
  const flags = {
    "config.file": scratch.write(`${port}/alertmanager.yaml`, config),
    "storage.path": `${scratch.path}/${port}`,
    "web.listen-address": `127.0.0.1:${port}`,
    "cluster.listen-address": "",
  };
  const daemon = await startDaemon("prometheus-alertmanager", flags, () => api.get("/-/ready"));
  onTestFinished(() => daemon.kill());

  const startsAt = iso(Date.now() - HOUR);
  const send = (labels, endsAt) =>
    api.post("/api/v2/alerts", [{ labels, annotations: { summary: "private-summary" }, startsAt, endsAt }]);
  return {
    lamp,
    api,
    fire: (labels) => send(labels, iso(Date.now() + HOUR)),
    resolve: (labels) => send(labels, iso(Date.now())),
    alerts: async () => (await lamp.get("/api/alerts")).items,
    becomes: (id, status) => eventually(async () => expect(await lamp.statusOf(id)).toBe(status)),
  };
}

const DECLINED = { alertname: "CardsDeclined", service: "payments", severity: "critical" };
const SLOW = { alertname: "SlowQueries", fleetlamp_component: "Search", severity: "warning" };

test("alerts reach components by matcher or by label, stay private, and end when they resolve", async () => {
  const { lamp, fire, resolve, alerts, becomes } = await start();
  for (const labels of [{ alertname: "DiskFull", service: "backups" }, DECLINED, SLOW]) await fire(labels);
  await becomes("payments", "major_outage");
  await becomes("search", "degraded_performance");
  const listed = await alerts();
  expect(listed.map(({ name, components }) => [name, ...components]).sort()).toEqual([
    ["CardsDeclined", "payments"],
    ["SlowQueries", "search"],
  ]);
  expect(JSON.stringify(listed)).not.toContain("private-summary");
  expect(JSON.stringify(await lamp.visit("/api/status"))).not.toMatch(/CardsDeclined|SlowQueries/);

  await resolve(DECLINED);
  await becomes("payments", "operational");
  expect(await alerts()).toMatchObject([{ name: "SlowQueries" }]);
});

test("a cleared alert returns while it fires, and a silenced one stays until it is cleared", async () => {
  const { lamp, api, fire, alerts, becomes } = await start();
  const find = async (name) => (await alerts()).find((alert) => alert.name === name);
  /** Waits while Alertmanager sends the other alert three times, and so has had as many turns to send this one. */
  async function threeRepeats() {
    const seen = new Set();
    await eventually(async () => expect(seen.add((await find("SlowQueries")).expiresAt).size).toBeGreaterThan(3));
  }
  await fire(SLOW);
  await fire(DECLINED);
  await becomes("payments", "major_outage");
  const { id } = await find("CardsDeclined");
  await lamp.call("DELETE", `/api/alerts/${id}`);
  await eventually(async () => expect(await find("CardsDeclined")).toMatchObject({ id }));

  await api.post("/api/v2/silences", {
    matchers: [{ name: "service", value: "payments", isRegex: false }],
    startsAt: iso(Date.now()),
    endsAt: iso(Date.now() + HOUR),
    createdBy: "test",
    comment: "A false alarm",
  });
  await threeRepeats();
  expect(await lamp.statusOf("payments")).toBe("major_outage");

  await lamp.call("DELETE", `/api/alerts/${id}`);
  await threeRepeats();
  expect(await find("CardsDeclined")).toBeUndefined();
  await becomes("payments", "operational");
});
