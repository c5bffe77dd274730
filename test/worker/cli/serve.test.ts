import { once } from "node:events";
import { readdirSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { startFakeCluster } from "../../../cli/demo/kubernetes/server.ts";
import { makeDeployment } from "../../../cli/demo/objects.ts";
import { clientOf, eventually } from "../../support/fleetlamp.ts";
import { runCommand, startCommand } from "../../support/process.ts";
import { kubeconfigOf, scratchFolder } from "../../support/scratch.ts";

const scratch = scratchFolder();
const cwd = scratch.path;

const cluster = await startFakeCluster({ token: "cluster-token" });
afterAll(cluster.close);
cluster.apply(makeDeployment("web", { namespace: "shop", annotations: { "fleetlamp/component": "Checkout" } }));
const kubeconfig = scratch.write(
  "kubeconfig",
  kubeconfigOf({ server: cluster.url }, { token: cluster.token }, "staging"),
);

async function start(args, options = {}) {
  const running = await startCommand(args, { cwd, ...options });
  onTestFinished(running.kill);
  return { ...running, ...clientOf(running.url, running.token) };
}

test("a bare command runs the demo, and Ctrl-C leaves no process and no file", async () => {
  const temporary = join(scratch.write("tmp/kept", ""), "..");
  const ownFolder = join(scratch.write("bare/kept", ""), "..");
  const demo = await start([], { cwd: ownFolder, env: { TMPDIR: temporary } });
  await eventually(async () => expect((await demo.visit("/api/status")).components.length).toBeGreaterThan(3));
  await eventually(async () => expect((await demo.get("/api/clusters")).items.length).toBeGreaterThan(9));

  expect(await demo.stop("SIGINT")).toBe(0);
  expect(demo.isAnyProcessLeft()).toBe(false);
  expect(readdirSync(temporary)).toEqual(["kept"]);
  expect(readdirSync(ownFolder)).toEqual(["kept"]);
});

test("with no config, serve discovers the current context's components, and prints a link that signs in", async () => {
  const serve = await start(["serve", "--kubeconfig", kubeconfig]);
  await eventually(async () => expect(await serve.statusOf("checkout")).toBe("operational"));
  expect((await serve.get("/api/clusters")).items).toMatchObject([{ name: "staging", connection: "connected" }]);

  const port = new URL(serve.url).port;
  const samePort = await runCommand(["serve", "--kubeconfig", kubeconfig, "--data", "other", "--port", port], { cwd });
  expect([samePort.code, samePort.stderr.trimEnd().split("\n").at(-1)]).toEqual([
    1,
    `Port ${port} is already in use. Choose another with --port.`,
  ]);
  const sameData = await runCommand(["serve", "--kubeconfig", kubeconfig, "--port", "0"], { cwd });
  expect(sameData).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Another Fleetlamp is using the data folder"),
  });

  // Only Node gets this signal, as under a supervisor.
  process.kill(serve.pid, "SIGTERM");
  expect(await serve.closed).toBe(0);
  expect(serve.isAnyProcessLeft()).toBe(false);
});

test("a wrong context is reported and its cluster is unreachable, until a reload mends it", async () => {
  const write = (context) =>
    scratch.write("context.yaml", `clusters:\n  - { name: a, context: ${context} }\n  - { name: b, context: staging }`);
  const serve = await start(["--kubeconfig", kubeconfig, "serve", "--config", write("stagign"), "--data", "context"]);
  const connections = async () => (await serve.get("/api/clusters")).items.map(({ connection }) => connection);
  expect(serve.output()).toContain(
    'context.yaml:2:16  clusters[0].context cannot be used. The kubeconfig has no context "stagign". Did you mean "staging"?',
  );
  await eventually(async () => expect(await connections()).toEqual(["unreachable", "connected"]));
  await serve.refresh("a");

  write("staging");
  process.kill(serve.pid, "SIGHUP");
  await eventually(() => expect(serve.output()).toContain("Reloaded"));
  await serve.refresh("a");
  expect(await connections()).toEqual(["connected", "connected"]);
  await eventually(() =>
    expect(serve.output().match(/"event":"cluster_\w+","cluster":"\w"/g)).toEqual([
      '"event":"cluster_lost","cluster":"a"',
      '"event":"cluster_back","cluster":"a"',
    ]),
  );

  // A terminal that closes sends SIGHUP to every process of the group.
  expect(await serve.stop("SIGHUP")).toBe(0);
});

test("a body over the limit gets its 413, also from a caller who closes each connection", async () => {
  const serve = await start(["serve", "--kubeconfig", kubeconfig, "--data", "large"]);
  const body = Buffer.alloc(16 * 1024 * 1024, " ");
  for (const framing of [{ "Content-Length": body.length }, { "Transfer-Encoding": "chunked" }]) {
    const headers = { Authorization: `Bearer ${serve.token}`, "Content-Type": "application/json", ...framing };
    const sent = request(`${serve.url}/api/incidents`, { method: "POST", headers, agent: false }).end(body);
    const [[answer]] = await Promise.all([once(sent, "response"), once(sent, "finish")]);
    expect([answer.statusCode, await json(answer)]).toMatchObject([413, { error: expect.any(String) }]);
  }
});

test("a SIGKILL to Node alone takes workerd with it, and frees the port", async () => {
  const serve = await start(["serve", "--kubeconfig", kubeconfig, "--data", "killed"]);
  await serve.visit("/api/status");
  process.kill(serve.pid, "SIGKILL");
  await eventually(() => expect(fetch(serve.url)).rejects.toThrow());
});

test("history survives SIGKILL, and moves to another instance by export and import", async () => {
  const config = scratch.write("shop.yaml", 'title: "${CACHE}"\ncomponents: [{ name: Shop }]');
  const env = { FLEETLAMP_ADMIN_TOKEN: "chosen-token\n", CACHE: "Acme" };
  const client = (running) => clientOf(running.url, "chosen-token");
  const first = await start(["serve", "--config", config, "--data", "first"], { env });
  expect(first.output()).not.toContain("chosen-token");
  const incident = await client(first).post("/api/incidents", {
    title: "Späte Antworten",
    body: "On it.",
    impact: "minor",
    components: ["shop"],
  });

  const restarted = await first.restart();
  onTestFinished(restarted.kill);
  const refused = await runCommand(["export", "backup.ndjson", "--url", restarted.url, "--token", "wrong"], { cwd });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/token/i) });
  expect(await runCommand(["export", "backup.ndjson", "--url", `${restarted.url}/`], { cwd, env })).toMatchObject({
    code: 0,
  });

  const second = await start(["serve", "--config", config, "--data", "second"], { env });
  const imported = await runCommand(["import", "backup.ndjson", "--port", new URL(second.url).port], { cwd, env });
  expect(imported).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Imported [1-9]/) });
  await eventually(async () =>
    expect((await client(second).visit(`/api/incidents/${incident.id}`)).title).toBe("Späte Antworten"),
  );
});

describe("start-up stops with one clear message", () => {
  test.each([
    [
      ["serve", "--config", scratch.write("bad.yaml", "title: Acme\nrefersh: 1m")],
      'bad.yaml:2:1  refersh is not a setting. Did you mean "refresh"?',
    ],
    [["serve", "--config", "absent.yaml"], "absent.yaml does not exist."],
    [["serve"], "There is no fleetlamp.yaml here, and no kubeconfig."],
    [["serve", "--port", "http"], "--port must be a number"],
    [["deploy", "--dryrun"], "unknown option '--dryrun' (Did you mean --dry-run?)"],
    [["serve", "fleetlamp.yaml"], "too many arguments for 'serve'"],
    [["serve", "--config", "--data=here"], "--config needs a value."],
    [["serve", "--data="], "--data needs a value."],
    [["--config", "prod.yaml"], '--config needs a command, as in "fleetlamp serve --config prod.yaml".'],
    [["--data", "demo", "serve"], "There is no fleetlamp.yaml here, and no kubeconfig."],
  ])("%#", async (args, message) => {
    const { code, stderr } = await runCommand(args, { cwd });
    expect([code, stderr.trimEnd().split("\n")]).toEqual([1, [expect.stringContaining(message)]]);
  });
});
