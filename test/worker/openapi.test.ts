import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startDemoFleet } from "../../cli/demo/fleet.ts";
import { makeWorkload } from "../../cli/demo/objects.ts";
import { HOUR, iso } from "../../shared/lib/time.ts";
import { ADMIN_TOKEN, eventually, startFleetlamp } from "../support/fleetlamp.ts";
import { startReceiver } from "../support/receiver.ts";
import { workerRoutes } from "../support/routes.ts";

const HOOK_SECRET = "a-secret-for-the-contract";

let routes;
let fleet;
let receiver;
let lamp;
let document;
let ajv;
const tried = new Set();

beforeAll(async () => {
  routes = await workerRoutes();
  [fleet, receiver] = await Promise.all([startDemoFleet(), startReceiver()]);
  fleet.config.webhooks.push({ name: "contract", type: "generic", secret: HOOK_SECRET });
  fleet.config.webhooks.push({ name: "contract-alerts", type: "alertmanager", secret: HOOK_SECRET });
  lamp = await startFleetlamp({
    config: { ...fleet.config, refresh: "60s", staleAfter: "10m", notify: [receiver.entry("chat")] },
    variables: fleet.variables,
  });
  await fleet.attach({ url: lamp.url, adminToken: ADMIN_TOKEN });
  await eventually(async () => expect(JSON.stringify(await lamp.get("/api/clusters"))).not.toContain('"syncing"'));
  document = await lamp.visit("/api/openapi.json");
  ajv = addFormats(new Ajv({ strict: false, allErrors: true })).addSchema(document, "openapi");
});
afterAll(() => lamp?.close().then(() => Promise.all([fleet.close(), receiver.close()])));

const operations = () =>
  Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => ({ method: method.toUpperCase(), path })),
  );

/** Makes the request, which must succeed, and holds the answer against the document. */
async function conforms(method, template, values = {}, options = {}) {
  const [path] = template.split("?");
  const url = template.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(values[name]));
  const { status, headers, json, text } = await lamp.request(method, url, options);
  expect(status, `${method} ${url}: ${text.slice(0, 300)}`).toBeLessThan(300);
  tried.add(`${method} ${path}`);
  const response = document.paths[path][method.toLowerCase()].responses[status];
  expect(response, `${method} ${path} does not document ${status}`).toBeDefined();
  if (status === 204) return undefined;

  const [type] = headers.get("Content-Type").split(";");
  expect(
    Object.keys(response.content).map((each) => each.split(";")[0]),
    url,
  ).toContain(type);
  if (json === undefined) return text;
  const pointer = ["paths", path, method.toLowerCase(), "responses", String(status), "content", type, "schema"];
  const validate = ajv.getSchema(
    `openapi#/${pointer.map((part) => encodeURIComponent(part.replaceAll("/", "~1"))).join("/")}`,
  );
  expect(validate(json) ? [] : validate.errors.slice(0, 3), url).toEqual([]);
  return json;
}

test("every API route is in the document, with a summary and its access", () => {
  const shape = ({ method, path }) => `${method} ${path.replace(/:\w+|\{\w+\}/g, "*")}`;
  const served = routes.filter(
    ({ method, path }) => method !== "ALL" && /^\/(api\/|metrics|healthz)/.test(path) && !path.endsWith("*"),
  );
  expect(operations().map(shape)).toEqual(expect.arrayContaining(served.map(shape)));
  expect(document.openapi).toBe("3.1.0");
  for (const operation of Object.values(document.paths).flatMap(Object.values)) {
    expect(operation).toMatchObject({
      summary: expect.any(String),
      security: expect.any(Array),
      responses: { default: {} },
    });
  }
  expect(document.paths["/api/export"].get.security).toEqual([{ token: ["admin"] }, { session: ["admin"] }]);
});

async function readEachCluster() {
  const clusters = (await conforms("GET", "/api/clusters")).items.filter(
    ({ source, connection }) => source === "direct" && connection === "connected",
  );
  const manifest = makeWorkload("probe")[0];
  for (const { name: cluster } of clusters) {
    const under = (path, values, ...rest) =>
      conforms("GET", `/api/clusters/{cluster}${path}`, { cluster, ...values }, ...rest);
    for (const { method, path } of operations()) {
      if (method === "GET" && /^\/api\/clusters\/\{cluster\}[^{]*$/.test(path) && !path.endsWith("/topology"))
        await conforms(method, path, { cluster });
    }
    for (const pool of (await under("/capacity/pools")).items) {
      const values = { pool: pool.resource?.ref.name ?? pool.name };
      await under("/capacity/pools/{pool}", values);
      for (const type of ["node", "claim", "workload"])
        await under(`/capacity/pools/{pool}/members?type=${type}`, values);
    }
    const [{ ref }] = (await under("/resources?kind=Deployment")).items;
    await under("/namespaces/{name}", { name: ref.namespace });
    await under(`/topology?${new URLSearchParams(ref)}`);
    await conforms("POST", "/api/clusters/{cluster}/capacity/fit", { cluster }, { body: manifest });
  }
  await conforms("POST", "/api/clusters/{cluster}/refresh", { cluster: clusters[0].name });
  await conforms("POST", "/api/capacity/fit", {}, { body: manifest });
  const steps = [{ scale: { factor: 3 } }, { lose: { cluster: clusters[0].name } }];
  await conforms("POST", "/api/capacity/scenarios", {}, { body: { steps } });
}

async function writeToTheRecord() {
  const write = (method, path, values, body) => conforms(method, path, values, { body });
  const incident = await write(
    "POST",
    "/api/incidents",
    {},
    { title: "T", body: "B", impact: "minor", components: ["search"] },
  );
  await write("POST", "/api/incidents/{id}/updates", incident, { status: "identified", body: "B" });
  await write("PATCH", "/api/incidents/{id}", incident, { title: "U" });
  for (const path of ["/api/incidents/{id}", "/api/ops/incidents/{id}", "/api/ops/incidents/{id}/postmortem"])
    await conforms("GET", path, incident);
  await write("DELETE", "/api/incidents/{id}", incident);

  const window = await write(
    "POST",
    "/api/maintenance",
    {},
    { title: "T", components: ["search"], start: iso(Date.now()), duration: "1h" },
  );
  await write("PATCH", "/api/maintenance/{id}", window, { repeat: "daily" });
  await write("POST", "/api/maintenance/{id}/updates", window, { status: "completed", body: "B" });
  const date = iso(Date.now() + 72 * HOUR).slice(0, 10);
  await write("POST", "/api/maintenance/{id}/skips", window, { date });
  await write("DELETE", "/api/maintenance/{id}/skips/{date}", { ...window, date });
  await conforms("GET", "/api/maintenance/{id}", window);
  await write("DELETE", "/api/maintenance/{id}", window);

  expect((await conforms("GET", "/api/components/{id}/response-times", { id: "storefront" })).items).toHaveLength(1);
  const search = { id: "search" };
  await write("PUT", "/api/components/{id}/override", search, {
    status: "operational",
    until: iso(Date.now() + HOUR),
    reason: "R",
  });
  for (const path of ["/api/components/{id}", "/badge/{id}.svg", "/badge/{id}.json"])
    await conforms("GET", path, search);
  await write("DELETE", "/api/components/{id}/override", search);
  await write("POST", "/api/session", {}, { token: ADMIN_TOKEN });
  await write("DELETE", "/api/sessions/{id}", (await conforms("GET", "/api/sessions")).items[0]);
  await write("DELETE", "/api/session");
  await write("POST", "/api/import", {}, await conforms("GET", "/api/export"));
  await write("PUT", "/api/imports/{id}/parts/{part}", { id: "a", part: 1 }, await lamp.get("/api/export"));
  await write("POST", "/api/imports/{id}/apply", { id: "a" });
  await conforms("GET", "/api/imports/{id}", { id: "a" });
}

async function useHooksAndParalus() {
  const event = { id: "run-1", application: "shop", phase: "succeeded" };
  await conforms("POST", "/hooks/{name}", { name: "contract" }, { body: event, token: HOOK_SECRET });
  await conforms("GET", "/api/deployments/{id}", (await lamp.get("/api/deployments")).items[0]);
  await conforms("GET", "/api/applications/{name}/landing?revision=2.14.0", { name: "checkout" });
  await conforms("POST", "/api/notifications/test");

  await conforms("POST", "/api/subscribers", {}, { body: { subscribers: [{ email: "contract@example.com" }] } });
  await conforms("POST", "/api/subscribers/search", {}, { body: { search: "contract" } });
  await conforms("DELETE", "/api/subscribers/{id}", (await lamp.get("/api/subscribers")).items[0]);

  const alerts = [{ status: "firing", labels: { fleetlamp_component: "search", severity: "info" } }];
  await conforms("POST", "/hooks/{name}", { name: "contract-alerts" }, { body: { alerts }, token: HOOK_SECRET });
  await conforms("DELETE", "/api/alerts/{id}", (await conforms("GET", "/api/alerts")).items[0]);

  const clusters = "/api/paralus/projects/{project}/clusters";
  const values = { project: "stores", name: "store-lisbon" };
  const body = { metadata: { name: values.name }, spec: { clusterType: "imported" } };
  await conforms("POST", clusters, values, { body });
  await conforms("PUT", `${clusters}/{name}`, values, { body });
  for (const path of ["", "/{name}", "/{name}/download"]) await conforms("GET", clusters + path, values);
  await conforms("DELETE", `${clusters}/{name}`, values);
}

test("every operation in the document is tried, and answers as documented", async () => {
  await readEachCluster();
  await writeToTheRecord();
  await useHooksAndParalus();
  for (const { method, path } of operations())
    if (method === "GET" && !path.includes("{")) await conforms(method, path);
  expect(operations().filter(({ method, path }) => !tried.has(`${method} ${path}`))).toEqual([]);
});
