import { text } from "node:stream/consumers";
import { afterEach, beforeEach, expect, onTestFinished, test } from "vitest";
import { startFakeCluster } from "../../../cli/demo/kubernetes/server.ts";
import { listenOnLoopback } from "../../../cli/demo/loopback.ts";
import { makeDeployment, makeNode } from "../../../cli/demo/objects.ts";
import { ADMIN_TOKEN, READ_TOKEN, startFleetlamp } from "../../support/fleetlamp.ts";
import { runCommand } from "../../support/process.ts";
import { scratchFolder } from "../../support/scratch.ts";

const { path: cwd } = scratchFolder();
const web = (available) => makeDeployment("web", { namespace: "shop", replicas: 2, available });
let cluster;
let lamp;

beforeEach(async () => {
  cluster = await startFakeCluster();
  cluster.apply(makeNode("a"), web(2));
  const components = [{ name: "Shop", targets: [{ kind: "Deployment", namespace: "shop", name: "web" }] }];
  lamp = await startFleetlamp({ config: { clusters: [{ name: "prod", url: cluster.url }], components } });
});
afterEach(() => Promise.all([lamp?.close(), cluster.close()]));

const fleetlamp = (args, { stdin = "", ...env } = {}) =>
  runCommand(args, { cwd, stdin, env: { FLEETLAMP_URL: lamp.url, FLEETLAMP_TOKEN: ADMIN_TOKEN, ...env } });

test("status exits 0 when all is up, 1 for an outage, 2 for the unknown and 3 without an answer", async () => {
  await lamp.refresh("prod");
  expect(await fleetlamp(["status"])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Overall: Operational.*prod +connected +1\/1/s),
  });
  cluster.deny("deployments");
  await lamp.refresh("prod");
  const unknown = await fleetlamp(["status", "--json"]);
  expect([unknown.code, JSON.parse(unknown.stdout).status]).toEqual([2, "unknown"]);

  cluster.allow("deployments");
  cluster.apply(web(0));
  await lamp.refresh("prod");
  expect(await fleetlamp(["status"])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/Shop +Major outage +.*0 of 2 available.*Major outage: Shop/s),
  });
  expect(await fleetlamp(["status"], { FLEETLAMP_TOKEN: "wrong" })).toMatchObject({ code: 3, stdout: "" });
});

test("a question that is refused exits 3, because 1 would mean that the release failed or the shop is down", async () => {
  const wait = ["wait", "web", "--revision", "2"];
  for (const [args, reason, env] of [
    [[...wait, "--timout", "1s"], "unknown option '--timout'"],
    [[...wait, "--timeout", "soon"], "--timeout is not a duration"],
    [[...wait, "--clusters="], "--clusters needs a value"],
    [[...wait, "--clusters", "env=none"], "env=none"],
    [["wait", "web"], "--revision"],
    [wait, "valid token", { FLEETLAMP_TOKEN: "wrong" }],
    [["status", "--jsno"], "unknown option"],
  ]) {
    expect(await fleetlamp(args, env), args.join(" ")).toMatchObject({
      code: 3,
      stderr: expect.stringContaining(reason),
    });
  }
  expect(await fleetlamp(["wait", "--help"])).toMatchObject({ code: 0 });
  expect(await fleetlamp([...wait, "--clusters", "prod", "--timeout", "1s"])).toMatchObject({ code: 2 });
});

test("an incident is opened, updated and resolved from the terminal", async () => {
  const open = ["incident", "open", "Slow\u001b[2J", "--impact", "minor", "-m", "Looking.", "--status", "identified"];
  expect(await fleetlamp([...open, "-c", "Shpo"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('"Shpo"'),
  });
  expect(await fleetlamp(open, { FLEETLAMP_TOKEN: READ_TOKEN })).toMatchObject({ code: 1 });
  const { id } = JSON.parse((await fleetlamp(["--json", ...open, "-c", "Shop"])).stdout);

  await fleetlamp(["incident", "update", id, "-m", "-"], { stdin: "From a pipe.\n" });
  await fleetlamp(["incident", "update", id, "--internal", "-m", "It is the cache."]);
  const listed = await fleetlamp(["incident", "list"]);
  expect(listed.stdout).toMatch(new RegExp(`${id} +Identified +minor .* Slow \\[2J`));
  expect(await fleetlamp(["incident", "resolve", id, "-m", "Over."])).toMatchObject({ code: 0 });

  expect((await lamp.visit(`/api/incidents/${id}`)).updates.map(({ status, body }) => `${status}: ${body}`)).toEqual([
    "resolved: Over.",
    "identified: From a pipe.",
    "identified: Looking.",
  ]);
  expect((await fleetlamp(["incident", "list"])).stdout).toBe("There is no open incident.\n");
});

test("a post whose answer is lost is sent again, and stored once", async () => {
  let posts = 0;
  const proxy = await listenOnLoopback(async (request, response) => {
    const headers = { "Content-Type": "application/json", "Idempotency-Key": request.headers["idempotency-key"] };
    const answer = await lamp.request("POST", request.url, { body: await text(request), headers });
    if (++posts === 1) response.destroy();
    else response.writeHead(answer.status).end(answer.text);
  });
  onTestFinished(proxy.stop);
  const { code } = await fleetlamp(["incident", "open", "Once", "--impact", "none", "-m", "Hi.", "--url", proxy.url]);
  expect([code, posts, (await lamp.visit("/api/incidents")).items.length]).toEqual([0, 2, 1]);
});
