import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startDemoFleet } from "../../cli/demo/fleet.ts";
import { DAY, HOUR, iso } from "../../shared/lib/time.ts";
import { launchBrowser, openTab } from "../support/browser.ts";
import { ADMIN_TOKEN, eventually, startFleetlamp } from "../support/fleetlamp.ts";
import { startReceiver } from "../support/receiver.ts";
import { scratchFolder } from "../support/scratch.ts";

const WEBHOOK_SECRET = "a-secret-for-the-examples";
const CLUSTER = "prod-eu";
const scratch = scratchFolder();

let fleet;
let receiver;
let browser;
let lamp;
beforeAll(async () => {
  [fleet, receiver, browser] = await Promise.all([startDemoFleet(), startReceiver(), launchBrowser()]);
  for (const type of ["generic", "alertmanager"])
    fleet.config.webhooks.push({ name: `example-${type}`, type, secret: WEBHOOK_SECRET });
  lamp = await startFleetlamp({
    config: { ...fleet.config, refresh: "60s", staleAfter: "10m", notify: [receiver.entry("chat")] },
    variables: fleet.variables,
  });
  await lamp.refresh(CLUSTER);
});
afterAll(() =>
  Promise.all([browser?.close(), lamp?.close()]).then(() => Promise.all([fleet.close(), receiver.close()])),
);

/** Each route's example as a visitor reads it, by the route's name. */
async function printedExamples() {
  const page = await openTab(browser, lamp.url);
  await page.goto("/ops/api");
  const routes = page.locator("details.fold:has(> summary .method)");
  await routes.first().waitFor();
  await routes.evaluateAll((all) => all.map((each) => each.setAttribute("open", "")));
  await eventually(async () => expect(await routes.locator("pre").count()).toBe(await routes.count()));
  return routes.evaluateAll((all) =>
    all.map((each) => ["summary code", "pre"].map((part) => each.querySelector(part).textContent)),
  );
}

const first = async (path) => (await lamp.get(path)).items[0];
const hook = (type, body) => lamp.call("POST", `/hooks/example-${type}`, body, { token: WEBHOOK_SECRET });
const DATE = iso(Date.now() + 3 * DAY).slice(0, 10);
const START = iso(Date.now() + DAY);

/** What a reader would set for a route: the names of things that exist. The first pattern that matches counts. */
const VARIABLES = [
  [/\/hooks\//, () => ({ NAME: "example-generic" })],
  [
    /\/incidents\/\{id/,
    async () => ({ ID: (await lamp.post("/api/incidents", { title: "T", body: "B", impact: "minor" })).id }),
  ],
  [
    /\/maintenance\/\{id/,
    async (route) => {
      const window = { title: "T", components: ["search"], start: START, duration: "1h", repeat: "daily" };
      const { id } = await lamp.post("/api/maintenance", window);
      if (route.endsWith("{date}")) await lamp.post(`/api/maintenance/${id}/skips`, { date: DATE });
      return { ID: id };
    },
  ],
  [/\/(components|badge)\/\{id/, () => ({ ID: "search" })],
  [
    /\/pools\/\{pool/,
    async () => {
      for (const { name } of fleet.config.clusters.filter(({ url }) => url)) {
        await lamp.refresh(name);
        const pool = await first(`/api/clusters/${name}/capacity/pools`);
        if (pool) return { CLUSTER: name, POOL: pool.resource?.ref.name ?? pool.name };
      }
    },
  ],
  [/\/namespaces\/\{name/, () => ({ NAME: "shop" })],
  [
    /\/(applications|topology)/,
    () => ({ NAME: "checkout", NAMESPACE: "shop", KIND: "Deployment", REVISION: "2.14.0" }),
  ],
  [/\/paralus\//, () => ({ PROJECT: "stores", NAME: "store-lisbon" })],
  [
    /\/deployments\/\{id/,
    async () => {
      await hook("generic", { id: "run-0", application: "shop", phase: "succeeded" });
      return { ID: (await first("/api/deployments")).id };
    },
  ],
  [
    /\/alerts\/\{id/,
    async () => {
      await hook("alertmanager", { alerts: [{ status: "firing", labels: { fleetlamp_component: "search" } }] });
      return { ID: (await first("/api/alerts")).id };
    },
  ],
  [
    /\/sessions\/\{id/,
    async () => {
      await lamp.post("/api/session", { token: ADMIN_TOKEN });
      return { ID: (await first("/api/sessions")).id };
    },
  ],
  [
    /\/subscribers\/\{id/,
    async () => {
      await lamp.post("/api/subscribers", { subscribers: [{ email: "leaver@example.com" }] });
      return { ID: (await first("/api/subscribers")).id };
    },
  ],
  [
    /\/imports\/\{id\}(\/apply)?$/,
    async () => {
      const ID = randomUUID();
      await lamp.call("PUT", `/api/imports/${ID}/parts/1`, await lamp.get("/api/export"));
      return { ID };
    },
  ],
  [
    /\/import/,
    async () => ({ ID: "example", PART: "1", FILE: scratch.write("backup.ndjson", await lamp.get("/api/export")) }),
  ],
];

test("every example in the API reference succeeds as printed", async () => {
  const examples = await printedExamples();
  const { paths } = await lamp.visit("/api/openapi.json");
  expect(examples).toHaveLength(Object.values(paths).flatMap(Object.keys).length);

  const common = {
    TOKEN: ADMIN_TOKEN,
    WEBHOOK_SECRET,
    CLUSTER,
    COMPONENT: "search",
    EMAIL: "reader@example.com",
    START,
    DATE,
    UNTIL: iso(Date.now() + HOUR),
  };
  // curl reads its options from here, so that the command itself runs unchanged.
  scratch.write(".curlrc", "fail-with-body\nsilent\nshow-error\n");
  const failures = [];
  // What is deleted goes last, once the examples that read it have run.
  for (const [route, command] of examples.sort(([a], [b]) => a.startsWith("DELETE") - b.startsWith("DELETE"))) {
    const own = await VARIABLES.find(([pattern]) => pattern.test(route))?.[1](route);
    const env = { PATH: process.env.PATH, CURL_HOME: scratch.path, ...common, ...own };
    await promisify(execFile)("sh", ["-uc", command], { env, maxBuffer: 2 ** 26 }).catch(({ stdout, stderr }) =>
      failures.push(`${route}: ${stderr} ${stdout}`),
    );
  }
  expect(failures).toEqual([]);
});
