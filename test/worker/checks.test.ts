import { once } from "node:events";
import { createServer } from "node:net";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { listenOnLoopback } from "../../cli/demo/loopback.ts";
import { checkComponent } from "../../cli/doctor/targets.ts";
import { resolveConfig } from "../../shared/config/config.ts";
import { HOUR } from "../../shared/lib/time.ts";
import { eventually } from "../support/fleetlamp.ts";
import { STALE_AFTER, startRigged } from "../support/rig.ts";

const hinted = (send) => (_, response) => {
  response.writeEarlyHints({ link: "</a.css>; rel=preload" });
  setTimeout(() => send(response), 20);
};

/** By name: a check's settings, how the service answers, and what must come of it. */
const CASES = {
  post: [
    { method: "POST", body: '{"é":1}', contains: 'POST application/json {"é":1}' },
    async (request, response) =>
      response.end(`${request.method} ${request.headers["content-type"]} ${await text(request)}`),
    "up",
  ],
  json: [{ json: { "db.state": "up" } }, (_, response) => response.end('{"db":{"state":"up"}}'), "up"],
  gzip: [
    { contains: "ok" },
    (_, response) => response.setHeader("Content-Encoding", "gzip").end(gzipSync("x".repeat(99) + "ok".repeat(99))),
    "up",
  ],
  wrong: [
    { json: { privateKey: "privateWanted" } },
    (_, response) => response.end('{"privateKey":"privateBody"}'),
    "down",
  ],
  slow: [{ slowAbove: "50ms" }, (_, response) => setTimeout(() => response.end(), 200), "degraded"],
  challenged: [{}, (_, response) => response.writeHead(403, { "cf-mitigated": "challenge" }).end(), "unknown"],
  hints: [{ contains: "ready" }, hinted((response) => response.end("ready")), "up"],
  "hints-chunked": [{ json: { a: 1 } }, hinted((response) => response.write('{"a"', () => response.end(":1}"))), "up"],
  "hints-500": [{}, hinted((response) => response.writeHead(500).end()), "down"],
  "hints-moved": [{}, hinted((response) => response.writeHead(302, { Location: "/json" }).end()), "up"],
  stalled: [{ contains: "ok", timeout: "1s" }, (_, response) => response.write("The body never ends."), "down"],
};
const EXPECTED = [
  ...Object.entries(CASES).map(([name, [, , state]]) => [name, state]),
  ["open", "up"],
  ["closed", "down"],
];

let site;
let port;
let config;
let lamp;

beforeAll(async () => {
  site = await listenOnLoopback((request, response) => CASES[request.url.slice(1)][1](request, response));
  port = createServer((socket) => socket.on("error", () => {}).resume()).listen(0, "127.0.0.1");
  await once(port, "listening");
  const gone = await listenOnLoopback(() => {});
  config = {
    components: [
      ...Object.entries(CASES).map(([name, [settings]]) => ({
        name,
        showLatency: name === "slow",
        targets: [{ http: `${site.url}/${name}`, timeout: "1m", ...settings }],
      })),
      { name: "open", targets: [{ tcp: `127.0.0.1:${port.address().port}`, timeout: "1m" }] },
      { name: "closed", targets: [{ tcp: new URL(gone.url).host }] },
    ],
  };
  await gone.stop();
  lamp = await startRigged({ config });
});
afterAll(() => Promise.all([lamp?.close(), site.stop(), port.close()]));

const reaches = (id, state, instance = lamp) =>
  eventually(async () => {
    const [target] = (await instance.get(`/api/components/${id}`)).targets;
    expect(target.reason).not.toBe("Not checked yet");
    expect(target).toMatchObject({ state });
  }, 20_000);

test.each(EXPECTED)("the check %s is %s, and doctor agrees", async (name, state) => {
  await reaches(name, state);
  const component = resolveConfig(config, () => undefined).components.find(({ id }) => id === name);
  const [{ level }] = await checkComponent(component, new Map());
  expect(level).toBe({ up: "ok", degraded: "note" }[state] ?? "fault");
});

test("neither an answer's body nor the reason for a failed assertion is public", async () => {
  await eventually(async () => expect(await lamp.statusOf("wrong")).toBe("major_outage"));
  const operators = JSON.stringify(await lamp.get("/api/components/wrong"));
  expect(operators).toContain("privateKey does not have the expected value");
  expect(operators).not.toMatch(/privateBody|privateWanted/);
  for (const path of ["/", "/history", "/api/status", "/api/incidents", "/api/v2/summary.json", "/feed.atom"])
    expect(JSON.stringify(await lamp.visit(path)), path).not.toMatch(
      /private[KWB]|expected value|127\.0\.0\.1:\d+\/wrong/,
    );
});

test("response times are kept by the hour, are backed up, and are public only with showLatency", async () => {
  await reaches("slow", "degraded");
  await lamp.round(HOUR);
  const hours = await eventually(async () => {
    const { items } = await lamp.get("/api/components/slow/response-times?days=7");
    expect(items).toMatchObject([{ target: site.url, hours: { length: 2 } }]);
    return items[0].hours;
  });
  for (const { meanMs } of hours) expect(meanMs).toBeGreaterThanOrEqual(190);
  expect((await lamp.get("/api/components/hints-500/response-times")).items).toEqual([]);
  expect(await lamp.get("/api/export")).toContain('"table":"response_times"');
  await eventually(async () => {
    const { components } = await lamp.visit("/api/status");
    expect(components.filter(({ latency }) => latency).map(({ id }) => id)).toEqual(["slow"]);
  });
  for (const [path, status] of [
    ["slow/response-times?days=31", 400],
    ["slow/response-times?day=1", 400],
    ["none/response-times", 404],
  ])
    expect((await lamp.request("GET", `/api/components/${path}`)).status, path).toBe(status);
});

test("a heartbeat is up from an empty POST with its secret until it is late", async () => {
  const own = await startRigged({
    config: {
      webhooks: [{ name: "job", type: "heartbeat", secret: "beat" }],
      components: [{ name: "Job", targets: [{ heartbeat: "job", every: "15m" }] }],
    },
  });
  onTestFinished(own.close);
  const becomes = (status) => eventually(async () => expect(await own.statusOf("job")).toBe(status));
  await own.started();
  expect((await own.request("POST", "/hooks/job", { token: "wrong" })).status).toBe(401);
  await reaches("job", "unknown", own);
  await own.call("POST", "/hooks/job", undefined, { token: "beat" });
  await becomes("operational");
  await own.round();
  await own.round();
  await becomes("major_outage");
  await own.call("POST", "/hooks/job", "done", { token: "beat" });
  await becomes("operational");

  await own.round(2 * STALE_AFTER);
  await reaches("job", "unknown", own);
});

test("when checks fall behind, /healthz fails and their targets are unknown, until they catch up", async () => {
  const own = await startRigged({
    config: { components: [{ name: "Shop", targets: [{ http: `${site.url}/json` }] }] },
  });
  onTestFinished(own.close);
  const shows = (healthz, status) =>
    eventually(async () =>
      expect([(await own.request("GET", "/healthz")).status, await own.statusOf("shop")]).toEqual([healthz, status]),
    );
  await shows(200, "operational");
  await own.break("prober");
  await own.round(2 * STALE_AFTER);
  await shows(503, "unknown");
  await own.break();
  await own.round();
  await shows(200, "operational");
});
