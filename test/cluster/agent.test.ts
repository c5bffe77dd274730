import { get } from "node:https";
import { pipeline } from "node:stream";
import pLimit from "p-limit";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { sendJson } from "../../cli/demo/loopback.ts";
import { makeDeployment, makeNamespace, makeNode, makePod } from "../../cli/demo/objects.ts";
import { startAgentProcess } from "../support/agent-process.ts";
import { startControlPlane } from "../support/control-plane.ts";
import { ADMIN_TOKEN, clientOf, eventually } from "../support/fleetlamp.ts";
import { runCommand, startCommand } from "../support/process.ts";
import { freePorts } from "../support/programs.ts";
import { scratchFolder } from "../support/scratch.ts";
import { listenWithTls } from "../support/tls-server.ts";

const scratch = scratchFolder();
const cwd = scratch.path;
const SECRET = "factory-agent-secret";
const env = { FLEETLAMP_ADMIN_TOKEN: ADMIN_TOKEN, FACTORY_AGENT_SECRET: SECRET };

// Both hold the same objects. "office" is read directly, and "factory" only through the agent.
const planes = await Promise.all([startControlPlane(), startControlPlane()]);
const [office, factory] = planes;
afterAll(() => Promise.all(planes.map((plane) => plane.stop())));

let pods = 0;
async function addPods(count) {
  const made = Array.from({ length: count }, () =>
    makePod(`web-${pods}`, { namespace: "shop", node: "ab"[pods++ % 2] }),
  );
  const create = (plane) => (pod) => plane.request("POST", "/api/v1/namespaces/shop/pods", pod);
  await Promise.all(planes.map((plane) => pLimit(8).map(made, create(plane))));
}

const web = makeDeployment("web", { namespace: "shop", available: 1 });
for (const plane of planes) await plane.apply(makeNode("a"), makeNode("b"), makeNamespace("shop"), web);
// More than one page.
await addPods(520);

const componentIn = (cluster) => ({
  name: cluster,
  targets: [{ cluster, kind: "Deployment", namespace: "shop", name: "web" }],
});
const config = scratch.write("fleetlamp.yaml", {
  refresh: "1h",
  damping: { fail: "0s", recover: "0s" },
  clusters: [
    { name: "office", context: office.context },
    { name: "factory", agent: "${FACTORY_AGENT_SECRET}" },
  ],
  components: ["office", "factory"].map(componentIn),
});
const files = ["--config", config, "--kubeconfig", office.kubeconfig];

/** `serve`, and an agent that runs as its manifest says, behind a proxy that can stall a list of pods. */
async function start() {
  const [port] = await freePorts(1);
  let server = await startCommand(["serve", ...files, "--port", String(port), "--data", `data-${port}`], { cwd, env });
  onTestFinished(() => server.kill());

  const { stdout } = await runCommand(
    ["manifest", "agent", "--config", config, "--cluster", "factory", "--image", "fleetlamp:1", "--url", server.url],
    { cwd },
  );
  // To both, so that they go on holding the same objects.
  for (const plane of planes) {
    await plane.apply(makeNamespace("fleetlamp", { labels: { "pod-security.kubernetes.io/warn": "restricted" } }));
    await plane.kubectl(["apply", "--server-side", "--validate=strict", "--warnings-as-errors", "-f", "-"], stdout);
  }
  const { serviceAccountName, containers } = parseAllDocuments(stdout).at(-1).toJS().spec.template.spec;
  const token = (await factory.kubectl(["-n", "fleetlamp", "create", "token", serviceAccountName])).trim();

  let onStall;
  const proxy = await listenWithTls(cwd, ({ url, headers }, response) => {
    const stalls = onStall && url.startsWith("/api/v1/pods?");
    if (stalls && url.includes("watch=")) return sendJson(response, 410, { kind: "Status", code: 410 });
    get(factory.url + url, { headers, ca: factory.ca }, (answer) => {
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      if (!stalls || !url.includes("continue=")) return pipeline(answer, response, () => {});
      answer.once("data", (bytes) => response.write(bytes.subarray(0, bytes.length >> 1), onStall));
    }).on("error", () => response.destroy());
  });
  onTestFinished(proxy.close);

  async function startAgent() {
    const agent = await startAgentProcess({ args: containers[0].args, secret: SECRET, api: { ...proxy, token }, cwd });
    onTestFinished(() => agent.stop("SIGKILL"));
    return agent;
  }
  return {
    lamp: clientOf(server.url),
    agent: await startAgent(),
    startAgent,
    async restartServer() {
      server = await server.restart();
    },
    /** Expires the pods' cursor, and resolves once the list that follows has stopped inside its second page. */
    stallNextList: () =>
      new Promise((resolve) => {
        onStall = resolve;
      }).finally(() => {
        onStall = undefined;
      }),
  };
}

/** Without what differs between any two clusters: their names, UIDs and times. */
const comparable = (answer) =>
  JSON.stringify(answer, undefined, 1)
    .replace(/office|factory/g, "CLUSTER")
    .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, "TIME")
    .replace(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g, "UID");

async function answersOf(lamp, cluster) {
  const { agents, ...summary } = await lamp.refresh(cluster);
  const under = `/api/clusters/${cluster}`;
  const paths = [
    "capacity",
    "capacity/nodes",
    "capacity/resilience",
    "resources?namespace=shop&kind=Deployment",
    "namespaces/shop",
  ];
  const answers = await Promise.all(paths.map((path) => lamp.get(`${under}/${path}`)));
  return comparable([summary, ...answers, await lamp.post(`${under}/capacity/fit`, makeDeployment("new"))]);
}

const podsIn = ({ coverage }) => coverage.find(({ kind }) => kind === "Pod");

async function expectSameAnswers(lamp) {
  await eventually(async () =>
    expect(podsIn(await lamp.refresh("factory"))).toMatchObject({ state: "available", count: pods }),
  );
  expect(await answersOf(lamp, "factory")).toBe(await answersOf(lamp, "office"));
}

test("a cluster that is read through the agent gives the answers of one that is read directly", async () => {
  const { lamp, agent } = await start();
  await expectSameAnswers(lamp);
  await addPods(3);
  await expectSameAnswers(lamp);
  await eventually(async () =>
    expect([await lamp.statusOf("office"), await lamp.statusOf("factory")]).toEqual([
      "degraded_performance",
      "degraded_performance",
    ]),
  );

  const doctor = await runCommand(["doctor", ...files], { cwd, env: { ...env, FLEETLAMP_URL: lamp.url } });
  expect(doctor.output).toMatch(/ok +Agent: It is read through 1 agent/);
  expect(doctor.code, doctor.output).toBe(0);
  expect([await agent.stop(), agent.output().includes(SECRET)]).toEqual([0, false]);
});

test("an agent that is killed in mid-list loses nothing, and the next one catches up", async () => {
  const { lamp, agent, startAgent, stallNextList } = await start();
  await expectSameAnswers(lamp);
  const before = pods;
  const stalled = stallNextList();
  await addPods(3);
  const refreshed = lamp.refresh("factory");
  await stalled;
  await agent.stop("SIGKILL");
  expect(podsIn(await refreshed)).toMatchObject({ count: before });

  await startAgent();
  await eventually(async () => expect(podsIn(await lamp.get("/api/clusters/factory")).count).toBe(pods));
  await expectSameAnswers(lamp);
});

test("a Fleetlamp that is killed in mid-list loses nothing, and the agent finds it again", async () => {
  const { lamp, restartServer, stallNextList } = await start();
  await expectSameAnswers(lamp);
  const before = pods;
  const stalled = stallNextList();
  await addPods(3);
  lamp.refresh("factory").catch(() => undefined);
  await stalled;
  await restartServer();
  await eventually(async () => {
    const { count } = podsIn(await lamp.get("/api/clusters/factory"));
    // Soft, so that a partial list fails the test even if a later try passes.
    expect.soft([before, pods]).toContain(count);
    expect(count).toBe(pods);
  });
  await expectSameAnswers(lamp);
});
