import { readdirSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startFakeCluster } from "../../cli/demo/kubernetes/server.ts";
import { sendJson } from "../../cli/demo/loopback.ts";
import { makeDeployment, makeNode, makeWorkload } from "../../cli/demo/objects.ts";
import { startFakeParalus } from "../../cli/demo/paralus/server.ts";
import { HOUR, iso } from "../../shared/lib/time.ts";
import { eventually, READ_TOKEN, startFleetlamp } from "../support/fleetlamp.ts";
import { fillPath, workerRoutes } from "../support/routes.ts";

/** The whole public surface. A route that is not here must refuse an anonymous request. */
const PUBLIC = [
  /^GET \/(\*|history\/?|incidents\/:id\/?|components\/:id|ops\/\*|favicon\.svg|healthz|feed\.atom|maintenance\.ics|badge[./].*)?$/,
  /^GET \/api\/(status|uptime|incidents|incidents\/:id|openapi\.json|v2\/.+)$/,
  /^(POST|DELETE) \/api\/session$/,
  /^GET \/(history\.(atom|rss)|embed\/script\.js|uptime(\/:component)?)$/,
  /^GET \/auth\/(login|callback)$/,
  /^(GET|POST) \/(subscribe(\/confirm|\/manage)?|unsubscribe)$/,
];
const isPublic = ({ method, path }) => PUBLIC.some((pattern) => pattern.test(`${method} ${path}`));

const LEAK = /marker|sensitive-|token-for-tests|127\.0\.0\.1:(?!OWN)/i;

const SUPPORT = "token-of-support";
const IMPORTER = "token-of-an-importer";

let upstreams;
let lamp;
let routes;
let ids;

beforeAll(async () => {
  routes = await workerRoutes();
  const [healthy, broken, paralus] = await Promise.all([
    startFakeCluster({ token: "marker-token", version: "v1.34.3-marker" }),
    startFakeCluster(),
    startFakeParalus({ clusters: [{ name: "marker-cluster" }, { name: "marker-edge" }] }),
  ]);
  upstreams = [healthy, broken, paralus];
  const meta = { namespace: "marker-namespace", image: "marker-image:marker-tag", labels: { marker: "marker" } };
  healthy.apply(
    makeNode("marker-node", { zone: "marker-zone" }),
    makeWorkload("marker-app", { ...meta, available: 0 }),
    makeDeployment("marker-found", { ...meta, annotations: { "fleetlamp/component": "Found" } }),
  );
  broken.intercept((_, response) => sendJson(response, 500, { kind: "Status", code: 500, message: "marker-error" }));
  const app = { kind: "Deployment", namespace: "marker-namespace", name: "marker-app" };

  lamp = await startFleetlamp({
    config: {
      discovery: true,
      paralus: paralus.config,
      tokens: [
        { name: "marker-name", secret: "marker-secret-of-a-token", scopes: ["admin"] },
        { name: "support", secret: SUPPORT, scopes: ["incidents"] },
        { name: "importer", secret: IMPORTER, scopes: ["paralus"] },
      ],
      clusters: [
        {
          name: "marker-cluster",
          publicName: "Europe",
          publishCapacity: true,
          labels: { region: "marker" },
          url: healthy.url,
          token: "marker-token",
        },
        {
          name: "marker-broken",
          publicName: "Asia",
          url: broken.url,
          token: "marker-token",
          probe: { http: `${broken.url}/marker` },
        },
      ],
      components: [
        { name: "Shop", targets: [{ cluster: "marker-cluster", ...app }, { http: `${broken.url}/marker?key=marker` }] },
        { name: "Marker private", group: "Marker", public: false, targets: [{ cluster: "marker-cluster", ...app }] },
        { name: "Mail" },
      ],
      maintenance: [
        { title: "Marker work", components: ["marker-private"], start: "2099-01-01T00:00", duration: "1h" },
      ],
      webhooks: [{ name: "marker-hook", type: "alertmanager", secret: "marker-secret-of-a-hook" }],
    },
  });
  await Promise.all([lamp.refresh("marker-cluster"), lamp.refresh("marker-broken")]);
  await eventually(async () => expect((await lamp.get("/api/clusters")).items).toHaveLength(3));

  const write = (method, path, body, token = "marker-secret-of-a-token") => lamp.call(method, path, body, { token });
  const labels = { alertname: "Marker", fleetlamp_component: "found", severity: "critical" };
  await write("POST", "/hooks/marker-hook", { alerts: [{ status: "firing", labels }] }, "marker-secret-of-a-hook");
  await write("PUT", "/api/components/mail/override", {
    status: "partial_outage",
    until: iso(Date.now() + HOUR),
    reason: "Marker",
  });
  await write("POST", "/api/incidents", { title: "Marker", body: "Marker", impact: "minor", draft: true });
  await write("POST", "/api/incidents", {
    title: "Mixed",
    body: "Text",
    impact: "minor",
    components: ["shop", "marker-private"],
  });
  await write("POST", "/api/maintenance", {
    title: "Mixed",
    components: ["mail", "marker-private"],
    start: "2099-01-01T00:00",
    duration: "1h",
  });

  const known = [...(await lamp.get("/api/ops/incidents")).items, ...(await lamp.get("/api/components")).items];
  ids = known.map(({ id }) => id);
});
afterAll(() => Promise.all([lamp?.close(), ...upstreams.map((upstream) => upstream.stop())]));

const withoutOwnAddress = (text) => text.replaceAll(new URL(lamp.url).host, "127.0.0.1:OWN");

test("the markers are there for operators to see", async () => {
  const text = JSON.stringify([await lamp.get("/api/components"), await lamp.get("/api/clusters")]);
  for (const marker of ["marker-app", "marker-error", "marker-edge", "Marker private"]) expect(text).toContain(marker);
  expect(await lamp.statusOf("shop")).toBe("major_outage");
  expect(text).not.toMatch(/marker-(token|secret)|key=marker/);
});

test("no public route or asset shows an internal name, a secret or an upstream error, or reaches a cluster", async () => {
  const variants = ids.flatMap((id) => [id, `${id}.svg`, `${id}.json`]);
  const assets = readdirSync("dist/site", { recursive: true }).map((file) => `/${file.replace(/index\.html$/, "")}`);
  const paths = routes
    .filter((route) => isPublic(route) && route.method === "GET")
    .flatMap(({ path }) => variants.map((value) => fillPath(path, value)));
  const [healthy] = upstreams;
  healthy.requests.length = 0;

  const answered = [];
  for (const path of new Set([...paths, ...assets, "/history?show=maintenance"])) {
    const { status, text, headers } = await lamp.request("GET", path, {
      token: null,
      headers: { "Cache-Control": "no-cache" },
    });
    // Scripts and styles are the same for everyone, and "marker" is a word of CSS and SVG.
    const leak = path.startsWith("/_astro/") ? /marker-(?!end|start|mid)|sensitive-|token-for-tests/ : LEAK;
    expect(withoutOwnAddress(text + JSON.stringify([...headers])), path).not.toMatch(leak);
    if (status === 200) answered.push(path);
  }
  expect(answered).toEqual(expect.arrayContaining(["/", "/api/v2/summary.json", "/badge/shop.svg", "/ops/"]));
  expect(answered).not.toContain("/badge/marker-private.svg");
  expect(healthy.requests).toEqual([]);
});

test("every route outside the public list refuses an anonymous request, and a wrong token", async () => {
  // `use` registers under ALL, and what it guards is registered under its own method.
  const closed = routes.filter((route) => !isPublic(route) && route.method !== "ALL");
  expect(closed.length).toBeGreaterThan(40);
  for (const { method, path } of [...closed, { method: "POST", path: "/hooks/:name" }]) {
    for (const token of [null, "wrong"]) {
      const { status, text } = await lamp.request(method, fillPath(path, "marker-hook"), { token });
      expect([method, path, status]).toEqual([method, path, 401]);
      expect(text).not.toMatch(/marker-(?!hook)/);
    }
  }
});

test("the read scope writes nothing", async () => {
  const writes = routes.filter(
    ({ method, path }) => !["GET", "ALL"].includes(method) && /^\/api\/(?!session|.*\/(fit|scenarios)$)/.test(path),
  );
  expect(writes.length).toBeGreaterThan(10);
  for (const { method, path } of writes) {
    const { status } = await lamp.request(method, fillPath(path, "marker-cluster"), { token: READ_TOKEN });
    expect([method, path, status]).toEqual([method, path, 403]);
  }
});

/** Each GET under /api that the token may make and a visitor may not, with its answers. */
async function readableWith(token, values) {
  const found = new Map();
  for (const route of routes.filter((each) => each.method === "GET" && !isPublic(each))) {
    for (const path of new Set(values.map((value) => fillPath(route.path, value)))) {
      const { status, text } = await lamp.request("GET", path, { token });
      if (![401, 403].includes(status) && !route.path.endsWith("*"))
        found.set(route.path, (found.get(route.path) ?? "") + text);
    }
  }
  return found;
}

test("the incidents scope alone reads what its pages need, and no answer to it holds cluster detail", async () => {
  const DETAIL = /marker-(cluster|broken|edge|namespace|app|found|node|error|image)|127\.0\.0\.1|replicas/;
  const { id } = (await lamp.get("/api/ops/incidents")).items.find(({ title }) => title === "Mixed");
  expect(JSON.stringify(await lamp.get(`/api/ops/incidents/${id}`))).toMatch(DETAIL);

  const readable = await readableWith(SUPPORT, ids);
  expect([...readable.keys()]).toEqual(
    expect.arrayContaining(["/api/ops/incidents", "/api/ops/incidents/:id", "/api/components", "/api/maintenance"]),
  );
  for (const [path, text] of readable) expect(text, path).not.toMatch(DETAIL);

  const override = { status: "major_outage", until: iso(Date.now() + HOUR), reason: "R" };
  for (const [method, path, body] of [
    ["POST", "/api/incidents", { title: "T", body: "B", impact: "none", components: ["shop"], draft: true }],
    ["POST", `/api/incidents/${id}/updates`, { status: "identified", body: "B" }],
    ["PATCH", `/api/incidents/${id}`, { impact: "minor" }],
    ["PUT", "/api/components/marker-private/override", override],
    ["DELETE", "/api/components/marker-private/override"],
  ]) {
    expect(JSON.stringify(await lamp.call(method, path, body, { token: SUPPORT })), path).not.toMatch(DETAIL);
  }
});

test("the paralus scope alone reads the inventory, and nothing else", async () => {
  const readable = await readableWith(IMPORTER, ["default"]);
  expect(readable.get("/api/paralus/projects/:project/clusters")).toContain("marker-edge");
  expect([...readable.keys()].filter((path) => !path.startsWith("/api/paralus/"))).toEqual(["/api/session"]);
});
