import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { componentFor, startClusterWithWeb } from "../../support/faults.ts";
import { ADMIN_TOKEN, clientOf, eventually, startFleetlamp } from "../../support/fleetlamp.ts";
import { startCommand } from "../../support/process.ts";
import { kubeconfigOf, scratchFolder } from "../../support/scratch.ts";

const scratch = scratchFolder();
const SECRET = "secret-of-the-pipeline";

async function serve(args) {
  const running = await startCommand(["serve", ...args], {
    cwd: scratch.path,
    env: { FLEETLAMP_ADMIN_TOKEN: ADMIN_TOKEN },
  });
  onTestFinished(running.kill);
  const outcomes = () => running.output().match(/Reloaded|not reloaded/g) ?? [];
  async function reload() {
    const before = outcomes().length;
    process.kill(running.pid, "SIGHUP");
    await eventually(() => expect(outcomes()).toHaveLength(before + 1));
    return outcomes().at(-1);
  }
  return { ...running, ...clientOf(running.url), reload };
}

test("twenty changes of the config under load fail no request and lose no webhook", { timeout: 300_000 }, async () => {
  const cluster = await startClusterWithWeb();
  onTestFinished(cluster.close);
  const kubeconfig = scratch.write("kubeconfig", kubeconfigOf({ server: cluster.url }, { token: cluster.token }, "eu"));
  const write = (title) =>
    scratch.write("load.yaml", {
      title,
      clusters: [{ name: "eu", context: "eu" }],
      components: [componentFor("eu")],
      webhooks: [{ name: "ci", type: "generic", secret: SECRET }],
    });
  const lamp = await serve(["--config", write("Change 0"), "--kubeconfig", kubeconfig, "--data", "load"]);
  await eventually(async () => expect(await lamp.statusOf("eu")).toBe("operational"));

  let isLoading = true;
  let posted = 0;
  const post = () =>
    lamp.call(
      "POST",
      "/hooks/ci",
      { id: ++posted, application: `app-${posted}`, phase: "succeeded" },
      { token: SECRET },
    );
  const failures = [];
  const load = [
    post,
    post,
    () => lamp.visit("/"),
    () => lamp.get("/api/clusters"),
    async () => expect(await lamp.statusOf("eu")).toBe("operational"),
  ].map(async (send) => {
    for (; isLoading; await sleep(20)) await send().catch((error) => failures.push(error));
  });
  try {
    for (let change = 1; change <= 20; change++) {
      write(`Change ${change}`);
      expect(await lamp.reload()).toBe("Reloaded");
      expect(await lamp.visit("/")).toMatch(new RegExp(`Change ${change}\\b`));
    }
  } finally {
    isLoading = false;
    await Promise.all(load);
  }

  expect(failures).toEqual([]);
  expect(posted).toBeGreaterThan(20);
  await eventually(async () => {
    const applications = [];
    let cursor = "";
    do {
      const { items, page } = await lamp.get(`/api/deployments?limit=100${cursor && `&cursor=${cursor}`}`);
      applications.push(...items.map(({ application }) => application));
      cursor = page.nextCursor ?? "";
    } while (cursor);
    expect([applications.length, new Set(applications).size]).toEqual([posted, posted]);
  });
});

test("a bad or missing config leaves the old one serving, and a good one brings its secrets", async () => {
  const write = (text) =>
    scratch.write("fleetlamp.yaml", `tokens: [{ name: ana, secret: "\${ANA}", scopes: [read] }]\n${text}`);
  const secrets = scratch.write("secrets.env", "\uFEFFANA=the-first-token-of-ana\r\n");
  write("title: First");
  const lamp = await serve(["--secrets", secrets, "--data", "bad"]);
  const statusWith = async (token) => (await lamp.request("GET", "/api/clusters", { token })).status;

  rmSync(write(""));
  expect(await lamp.reload()).toBe("not reloaded");
  write("titel: Second");
  expect(await lamp.reload()).toBe("not reloaded");
  expect(lamp.output()).toMatch(/fleetlamp.yaml does not exist[\s\S]+titel is not a setting/);
  expect(await lamp.visit("/")).toContain("First");
  expect(await statusWith("the-first-token-of-ana")).toBe(200);

  write("visibility: members");
  scratch.write("secrets.env", 'ANA="the-second-token-of-ana"');
  expect(await lamp.reload()).toBe("Reloaded");
  expect((await lamp.request("GET", "/api/status", { token: null })).status).toBe(401);
  expect([await statusWith("the-first-token-of-ana"), await statusWith("the-second-token-of-ana")]).toEqual([401, 200]);
});

test("serve opens a data folder that was written under Miniflare, and serves the site's files", async () => {
  const config = { components: [{ name: "Shop" }] };
  const earlier = await startFleetlamp({ config, dataDir: `${scratch.path}/earlier` });
  const incident = { title: "Slow", body: "On it.", impact: "minor", components: ["shop"] };
  const { id } = await earlier.post("/api/incidents", incident).finally(earlier.close);

  const lamp = await serve(["--config", scratch.write("earlier.yaml", config), "--data", "earlier"]);
  expect((await lamp.visit(`/api/incidents/${id}`)).title).toBe("Slow");
  const [script] = /\/_astro\/[^"]+\.js/.exec(await lamp.visit("/ops/incidents/"));
  const { headers } = await lamp.request("GET", script);
  expect([headers.get("Content-Type"), headers.get("Cache-Control")]).toEqual([
    "text/javascript; charset=utf-8",
    "public, max-age=31536000, immutable",
  ]);
  expect(await lamp.visit("/favicon.svg")).toContain("<svg");
  expect((await lamp.request("GET", "/nowhere")).text).toContain("<html");
});
