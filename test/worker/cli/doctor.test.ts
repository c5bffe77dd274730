import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { startFakeCluster } from "../../../cli/demo/kubernetes/server.ts";
import { listenOnLoopback } from "../../../cli/demo/loopback.ts";
import { makeDeployment, makeNode } from "../../../cli/demo/objects.ts";
import { runCommand } from "../../support/process.ts";
import { kubeconfigOf, scratchFolder } from "../../support/scratch.ts";

const scratch = scratchFolder();
const cwd = scratch.path;

const cluster = await startFakeCluster({ token: "cluster-token" });
afterAll(cluster.close);
const annotations = { "fleetlamp/component": "Search", "fleetlamp/description": "Finds things." };
cluster.apply(makeNode("a"), makeDeployment("web", { namespace: "shop", annotations }));

test("doctor lists what a visitor will see, discovered text included, and notifies nobody", async () => {
  const notified = [];
  const receiver = await listenOnLoopback((request, response) => {
    notified.push(request.url);
    response.end();
  });
  const config = scratch.write("shop.yaml", {
    title: "Acme",
    discovery: true,
    clusters: [{ name: "prod-eu", publicName: "Europe", url: cluster.url, token: "${TOKEN}" }],
    components: [{ name: "Ledger", public: false, targets: [{ http: `${cluster.url}/version` }] }],
    notify: [{ type: "webhook", url: receiver.url, audience: "operators" }],
  });
  const { code, output } = await runCommand(["doctor", "--config", config], { cwd, env: { TOKEN: cluster.token } });
  await receiver.stop();

  const [checks, page] = output.split("An anonymous visitor will see\n");
  expect(checks.match(/FAIL.*/g)).toEqual([expect.stringMatching(/Ledger: .* HTTP 401/)]);
  expect(page.match(/(Title|Component): .*/g).sort()).toEqual([
    "Component: Europe (europe): Operational",
    "Component: Search (search): Operational. Finds things.",
    "Title: Acme",
  ]);
  expect([code, notified, output.includes(cluster.token)]).toEqual([1, [], false]);
});

test("what init writes from a kubeconfig and a Paralus CLI config holds no secret, and doctor asks for them", async () => {
  const kubeconfig = scratch.write("kubeconfig", kubeconfigOf({ server: cluster.url }, { token: cluster.token }));
  const paralus = scratch.write("paralus.json", {
    rest_endpoint: "console.test",
    api_key: "key-1",
    api_secret: "secret-1",
    project: "shop",
  });
  const init = ["init", "--kubeconfig", kubeconfig, "--paralus", paralus];
  expect(await runCommand(init, { cwd })).toMatchObject({ code: 0 });
  const written = readFileSync(join(cwd, "fleetlamp.yaml"), "utf8");
  expect(written).toMatch(/context: test.*url: https:\/\/console.test.*- shop/s);
  expect(written).not.toMatch(/key-1|secret-1|cluster-token/);

  expect(await runCommand(init, { cwd })).toMatchObject({ code: 1, stderr: expect.stringContaining("already exists") });
  expect(await runCommand(["doctor"], { cwd })).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/FAIL.*fleetlamp.yaml:\d+:3 .*PARALUS_API_KEY, which is not set/),
  });
});
