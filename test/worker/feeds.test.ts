import ICAL from "ical.js";
import Parser from "rss-parser";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startFakeCluster } from "../../cli/demo/kubernetes/server.ts";
import { makeDeployment, makeNode } from "../../cli/demo/objects.ts";
import { DAY, HOUR, iso } from "../../shared/lib/time.ts";
import { STATUSPAGE_DOCUMENTS } from "../../shared/public/feeds/statuspage.ts";
import { eventually, startFleetlamp } from "../support/fleetlamp.ts";

const TITLE = "Slow <b>search</b> & more";
const windowStart = iso(Math.floor(Date.now() / HOUR) * HOUR + 2 * DAY);
const outageStart = Math.floor(Date.now() / DAY) * DAY - 40 * DAY;
const monitoredSince = iso(outageStart).slice(0, 10);

/** A page with one healthy cluster, a past outage, a draft and two windows. */
async function startPage(timing) {
  const cluster = await startFakeCluster({ token: "cluster-token" });
  cluster.apply(makeNode("a"), makeDeployment("web", { namespace: "shop", replicas: 2 }));
  const targets = [{ kind: "Deployment", namespace: "shop", name: "web" }];
  const lamp = await startFleetlamp({
    config: {
      ...timing,
      clusters: [{ name: "prod", url: cluster.url, token: "cluster-token" }],
      components: [
        { name: "決済", group: "Shop", targets, monitoredSince },
        { name: "Ledger", public: false, targets, monitoredSince },
      ],
      maintenance: [
        { title: "Upgrade", components: ["決済", "ledger"], start: windowStart, duration: "2h" },
        { title: "Ledger work", components: ["ledger"], start: windowStart, duration: "1h" },
      ],
    },
  });
  const outage = { startedAt: iso(outageStart), resolvedAt: iso(outageStart + HOUR), impact: "critical" };
  await lamp.post("/api/incidents", { title: TITLE, body: "Over.", components: ["決済", "ledger"], ...outage });
  await lamp.post("/api/incidents", { title: "Ledger draft", body: "Unsure.", impact: "minor", draft: true });
  await lamp.refresh("prod");
  return { cluster, lamp };
}

let cluster;
let lamp;

beforeAll(async () => {
  ({ cluster, lamp } = await startPage({ refresh: "2s", staleAfter: "5m" }));
});
afterAll(() => Promise.all([lamp?.close(), cluster.close()]));

const visit = (path) => lamp.request("GET", path, { token: null });

test("a healthy page is green in every output", async () => {
  await eventually(async () => {
    expect((await lamp.visit("/api/v2/status.json")).status.indicator).toBe("none");
    expect(await lamp.visit("/badge/決済.json")).toMatchObject({ label: "決済", color: "green" });
    expect(await lamp.visit("/badge.svg")).toContain("status: operational");
    expect(await lamp.get("/metrics")).toContain('_status{component="ledger",status="operational"} 1');
  });
});

test.each([
  ...STATUSPAGE_DOCUMENTS.map(({ path }) => [`/api/v2/${path}`, "application/json"]),
  ["/feed.atom", "application/atom+xml"],
  ["/maintenance.ics", "text/calendar"],
  ["/badge.svg", "image/svg+xml"],
  ["/badge.json", "application/json"],
  ["/badge/決済.svg", "image/svg+xml"],
])("%s is open to any site, and holds nothing private", async (path, type) => {
  const { status, headers, text } = await visit(path);
  expect([status, headers.get("Access-Control-Allow-Origin")]).toEqual([200, "*"]);
  expect(headers.get("Content-Type")).toContain(type);
  expect(text).not.toMatch(/ledger|\bprod\b/i);
});

test("outside parsers read the feed and the calendar", async () => {
  const { items } = await new Parser().parseString(await lamp.visit("/feed.atom"));
  expect(items.map(({ title }) => title).sort()).toEqual(["Maintenance: Upgrade", TITLE]);
  expect(items.find(({ title }) => title === TITLE).link).toContain(`${lamp.url}/incidents/`);

  const events = new ICAL.Component(ICAL.parse(await lamp.visit("/maintenance.ics"))).getAllSubcomponents("vevent");
  expect(events.map((event) => new ICAL.Event(event).startDate.toJSDate())).toEqual([new Date(windowStart)]);
});

test("a private component's badge is as absent as one that never was", async () => {
  const answers = await Promise.all(
    ["ledger.svg", "ledger.json", "nothing.svg"].map((file) => visit(`/badge/${file}`)),
  );
  expect(answers.map(({ status }) => status)).toEqual([404, 404, 404]);
  expect(answers[0].text).toBe(answers[2].text);
});

test.each(["/metrics", "/api/uptime.csv", "/api/notifications"])("%s needs a token", async (path) => {
  expect((await visit(path)).status).toBe(401);
});

test("the CSV shows a past month's outage, for private components too", async () => {
  const date = iso(outageStart).slice(0, 10);
  const { text, headers } = await lamp.request("GET", `/api/uptime.csv?month=${date.slice(0, 7)}&by=day`);
  expect(headers.get("Content-Disposition")).toContain(`uptime-${date.slice(0, 7)}.csv`);
  expect(text.split("\r\n").filter((row) => row.startsWith(date))).toEqual([
    `${date},決済,決済,Shop,95.8333,100`,
    `${date},ledger,Ledger,,95.8333,100`,
  ]);
  await eventually(async () => expect(await lamp.get("/api/uptime.csv")).toMatch(/\n\d{4}-\d\d,ledger,Ledger,,100,/));
});

test.each([
  ["2026-13", "must be a month"],
  ["2999-01", "has not begun"],
])("the CSV refuses the month %s", async (month, error) => {
  const { status, json } = await lamp.request("GET", `/api/uptime.csv?month=${month}`);
  expect([status, json.error]).toEqual([400, expect.stringContaining(error)]);
});

test("once the data is stale, no output is green", async () => {
  const { cluster, lamp } = await startPage({ refresh: "1s", staleAfter: "4s" });
  onTestFinished(lamp.close);
  await eventually(async () => expect(await lamp.statusOf("決済")).toBe("operational"));
  await cluster.close();
  await eventually(async () => {
    const { status, components } = await lamp.visit("/api/v2/summary.json");
    expect(status).toEqual({ indicator: "minor", description: "Status Unknown" });
    expect(components.map((component) => component.status)).not.toContain("operational");
    expect(await lamp.visit("/badge/決済.json")).toMatchObject({ message: "unknown", color: "grey" });
    expect(await lamp.visit("/badge.svg")).toContain("status: unknown");
    expect(await lamp.get("/metrics")).not.toMatch(/"(operational|connected)"} 1|fleetlamp_cluster_nodes/);
  });
});
