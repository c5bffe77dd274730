import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { startDemoIdentityProvider } from "../../../cli/demo/identity-provider.ts";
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

test("doctor asks the identity provider, except with --offline", async () => {
  const provider = await startDemoIdentityProvider();
  const config = scratch.write("sign-in.yaml", { signIn: provider.config });
  const doctor = (...flags) => runCommand(["doctor", "--config", config, ...flags], { cwd });
  const answered = await doctor();
  await provider.stop();
  expect(answered).toMatchObject({ code: 0, stdout: expect.stringMatching(/Single sign-on\n +ok +Provider/) });
  expect(await doctor()).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/Single sign-on\n +FAIL +Connection/),
  });
  expect(await doctor("--offline")).toMatchObject({ code: 0 });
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

test("doctor reads the secrets file that serve is given", async () => {
  const config = scratch.write("service.yaml", { clusters: [{ name: "eu", url: cluster.url, token: "${EU_TOKEN}" }] });
  const doctor = (content, ...flags) =>
    runCommand(["doctor", "--config", config, "--secrets", scratch.write("secrets.env", content), ...flags], { cwd });
  expect(await doctor(`EU_TOKEN=${cluster.token}`)).toMatchObject({ code: 0 });
  expect(await doctor("EU_TOKEN=revoked")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/FAIL +Token: .* refused/),
  });
  expect(await doctor("EU_TOKEN")).toMatchObject({ code: 1, stdout: expect.stringMatching(/FAIL.*secrets.env:1 /) });
  expect(await doctor("", "--offline")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("cannot be used with"),
  });
});

test("offline, doctor checks the file alone, with no secret and no request", async () => {
  const config = (extra) => ({
    clusters: [
      { name: "eu", url: cluster.url, token: "${EU_TOKEN}" },
      { name: "us", context: "absent" },
    ],
    notify: [{ type: "slack", url: "${SLACK_URL}" }],
    ...extra,
  });
  const check = (extra) =>
    runCommand(["doctor", "--offline", "--json", "--config", scratch.write("offline.yaml", config(extra))], { cwd });
  cluster.requests.length = 0;
  const valid = await check({});
  expect([valid.code, JSON.parse(valid.stdout), cluster.requests]).toMatchObject([
    0,
    { faults: 0, checks: [{ level: "ok" }, { level: "note", text: expect.stringContaining("EU_TOKEN, SLACK_URL") }] },
    [],
  ]);
  const invalid = await check({ refersh: "1m" });
  expect([invalid.code, JSON.parse(invalid.stdout)]).toMatchObject([
    1,
    { faults: 1, checks: [{ section: "Config", level: "fault", text: expect.stringContaining('"refresh"') }] },
  ]);
});

test("doctor recognises a bot challenge in front of Fleetlamp's own address", async () => {
  const edge = await listenOnLoopback((_, response) => response.writeHead(403, { "cf-mitigated": "challenge" }).end());
  const config = scratch.write("challenged.yaml", { url: edge.url });
  const { code, stdout } = await runCommand(["doctor", "--json", "--config", config], { cwd });
  await edge.stop();
  expect([code, JSON.parse(stdout)]).toMatchObject([
    1,
    {
      checks: [{ section: "Public address", text: expect.stringContaining("Bot Fight Mode") }],
      page: expect.any(Array),
    },
  ]);
});

test("manifest rbac --served leaves out the groups that the cluster lacks", async () => {
  const kubeconfig = scratch.write("served", kubeconfigOf({ server: cluster.url }, { token: cluster.token }));
  const print = (...flags) =>
    runCommand(["manifest", "rbac", "--kubeconfig", kubeconfig, ...flags], {
      cwd: dirname(scratch.write("empty/kept", "")),
    });
  const [all, served, lost] = await Promise.all([print(), print("--served"), print("--served", "--context", "lost")]);
  expect(all.stdout).toContain("argoproj.io");
  expect(served.stdout).toContain("deployments");
  expect(served.stdout).not.toMatch(/argoproj|karpenter/);
  expect(lost).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining('no context "lost"') });
});
