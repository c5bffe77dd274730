import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { stringify } from "yaml";
import { startFakeCluster } from "../../../cli/demo/kubernetes/server.ts";
import { makeDeployment, makeNode, makeWorkload } from "../../../cli/demo/objects.ts";
import { READ_TOKEN, startFleetlamp } from "../../support/fleetlamp.ts";
import { runCommand } from "../../support/process.ts";

let cluster;
let lamp;
let cwd;

beforeAll(async () => {
  cwd = mkdtempSync(join(tmpdir(), "fleetlamp-planning-"));
  cluster = await startFakeCluster({ token: "token" });
  cluster.apply(
    makeNode("a", { cpu: "4" }),
    makeWorkload("web", { replicas: 2, nodes: ["a"], requests: { cpu: "1" } }),
  );
  const clusters = [{ name: "main", url: cluster.url, token: "token" }];
  lamp = await startFleetlamp({ config: { refresh: "1h", staleAfter: "5h", clusters } });
  await lamp.refresh("main");
});
afterAll(async () => {
  await Promise.all([lamp?.close(), cluster?.close()]);
  rmSync(cwd, { recursive: true });
});

const run = (args, stdin?) =>
  runCommand([...args, "--url", lamp.url], { cwd, stdin, env: { FLEETLAMP_TOKEN: READ_TOKEN } });
const manifest = (replicas, podSpec?) =>
  stringify(makeDeployment("api", { replicas, requests: { cpu: "1" }, podSpec }));

test.each([
  [0, /main +Fits +2 +2 +cpu/, manifest(2)],
  [1, /main +Too few +2 +3 +cpu/, manifest(3)],
  [2, /May fit.*default scheduler/s, manifest(2, { schedulerName: "other" })],
  [3, /Did you mean "Deployment"/, "kind: Deploymnet"],
])("fit exits %i and prints %s", async (code, output, stdin) => {
  expect(await run(["fit", "-"], stdin)).toMatchObject({ code, output: expect.stringMatching(output) });
});

test("fit reads a file in UTF-16, and prints JSON for one cluster", async () => {
  writeFileSync(join(cwd, "api.yaml"), `\uFEFF${manifest(1)}`, "utf16le");
  const { stdout } = await run(["fit", "api.yaml", "--cluster", "main", "-n", "shop", "--json"]);
  expect(JSON.parse(stdout).items).toMatchObject([{ cluster: "main", replicas: 2, fits: true }]);
});

test("scenario prints the gap, and exits by its verdict", async () => {
  expect(await run(["scenario", "-"], "steps: [{ scale: { factor: 3 } }]")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/main +Does not fit +4 +2 +0.*lack 2 cores.*1 more node.*default\/web: 2 pods/s),
  });
  const { code, stdout } = await run(["scenario", "-", "--json"], "steps: [{ scale: { factor: 2 } }]");
  expect({ code, ...JSON.parse(stdout) }).toMatchObject({ code: 0, verdict: "fits" });
  expect(await run(["scenario", "absent.yaml"])).toMatchObject({ code: 3, stderr: "absent.yaml does not exist.\n" });
});
