import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { startFakeCluster } from "../../cli/demo/kubernetes/server.ts";
import { makeDaemonSet, makeNamespace, makeNode, makePod, makeWorkload } from "../../cli/demo/objects.ts";
import { faultsOf, launchBrowser, openTab, signIn } from "../support/browser.ts";
import { answerOf, rowsOf } from "../support/browser-ops.ts";
import { NO_CPU } from "../support/capacity.ts";
import { eventually, READ_TOKEN, startFleetlamp } from "../support/fleetlamp.ts";
import { conditions, manifestsOf } from "../support/resources.ts";

let clusters;
let lamp;
let browser;

function crashing() {
  const [deployment, replicaSet, pod] = makeWorkload("web", {
    namespace: "shop",
    nodes: ["n-119"],
    replicas: 1,
    available: 0,
  });
  const terminated = { exitCode: 137, reason: "OOMKilled", finishedAt: new Date().toISOString() };
  const container = {
    name: "web",
    restartCount: 4,
    state: { waiting: { reason: "CrashLoopBackOff" } },
    lastState: { terminated },
  };
  return [deployment, replicaSet, { ...pod, status: { phase: "Running", containerStatuses: [container] } }];
}

beforeAll(async () => {
  clusters = await Promise.all([startFakeCluster(), startFakeCluster()]);
  const labels = { disk: "ssd", "kops.k8s.io/instancegroup": "general" };
  const nodeSelectorTerms = ["hdd", "tape"].map((value) => ({
    matchExpressions: [{ key: "disk", operator: "In", values: [value] }],
  }));
  const affinity = { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } };
  const owner = { apiVersion: "example.com/v1", kind: "Trainer", metadata: { name: "ranker" } };
  const scaleTargetRef = { apiVersion: "apps/v1", kind: "Deployment", name: "web" };
  clusters[0].apply(
    Array.from({ length: 120 }, (_, index) => makeNode(`n-${String(index).padStart(3, "0")}`, { labels })),
    makeNamespace("shop"),
    crashing(),
    manifestsOf("autoscaling/v2", "HorizontalPodAutoscaler")(
      { scaleTargetRef, maxReplicas: 5 },
      { currentReplicas: 1, desiredReplicas: 0, ...conditions("ScalingActive=False/FailedGetResourceMetric") },
      { name: "web-scaler" },
    ),
    manifestsOf("v1", "ResourceQuota")({}, { hard: { pods: "1" }, used: { pods: "1" } }, { name: "team" }),
    makePod("ranker-0", { owner, unschedulable: NO_CPU, podSpec: { affinity } }),
    makePod("huge", { unschedulable: NO_CPU, requests: { cpu: "500" } }),
    makePod("gated", { podSpec: { schedulingGates: [{ name: "queue" }] } }),
    makePod("agent-1", { owner: makeDaemonSet("agent"), unschedulable: NO_CPU }),
  );
  clusters[1].apply(makeNode("only"));
  const config = { clusters: ["prod", "other"].map((name, index) => ({ name, url: clusters[index].url })) };
  [lamp, browser] = await Promise.all([startFleetlamp({ config }), launchBrowser()]);
  for (const { name } of config.clusters) await lamp.refresh(name);
});
afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
afterAll(() => Promise.all([browser?.close(), lamp?.close(), ...clusters.map((cluster) => cluster.close())]));

async function open(path) {
  const page = await openTab(browser, lamp.url);
  await signIn(page, READ_TOKEN);
  await page.goto(path);
  return page;
}
const link = (page, name) => page.getByRole("main").getByRole("link", { name, exact: typeof name === "string" });
const answers = (page, words) => eventually(async () => expect(await answerOf(page)).toContain(words));

test("the Fleet page and the tab give one total of pending pods, and each group says what holds it", async () => {
  const page = await open("/ops/");
  await link(page, "4 pending in prod: see why").click();
  await answers(page, "4 pods are pending: 2 waiting for a node, 1 held by a gate and 1 DaemonSet pod.");
  const card = (name) => page.getByRole("article", { name });
  expect(await card("huge").innerText()).toMatch(/Too large for any node.*would not help/s);
  expect(await card("agent").innerText()).toContain("only on its own node");
  expect(await card("ranker").innerText()).toMatch(/any one of.*hdd\s+or\s+disk In tape/is);
  expect(await card("ranker").getByRole("heading", { level: 2 }).getByRole("link").count()).toBe(0);
  expect(await faultsOf(page)).toEqual([]);
});

test("a workload leads to its cause and its autoscaler, and a pod back up to its workload", async () => {
  const page = await open("/ops/resources?cluster=prod&group=apps&kind=Deployment&namespace=shop&name=web");
  await answers(page, "1 pod is in CrashLoopBackOff: Container web exited with code 137 (OOMKilled)");
  expect(await faultsOf(page)).toEqual([]);
  await link(page, /^CrashLoopBackOff: web-/).click();
  await page.getByText("OOMKilled, code 137, in web").waitFor();
  await link(page, /^ReplicaSet web-/).click();
  await link(page, "Deployment web").click();
  await link(page, "web-scaler").click();
  expect(await page.getByText(/^Scales/).innerText()).toMatch(/now at 1\s*$/);
});

test("a namespace leads to its quota, and narrows the headline", async () => {
  const page = await open("/ops/resources?cluster=prod&kind=Namespace&name=shop");
  await link(page, "team").waitFor();
  await link(page, "team").click();
  await answers(page, "is degraded: Used up: pods");
  await link(page, "shop").click();
  await answers(page, "Of 5 resources in shop,");
});

test("sorting reaches nodes beyond the first page, and another cluster starts without this one's group", async () => {
  const page = await open("/ops/cluster?name=prod&view=groups&group=kops-instancegroup/general&sort-members=-Pods");
  expect((await rowsOf(page, "Nodes"))[0]).toContain("n-119");
  await page.getByRole("combobox", { name: "Cluster" }).selectOption("other");
  await link(page, "only").waitFor();
  expect(new URL(page.url()).searchParams.has("group")).toBe(false);
});

test("the menu has no Paralus when it is not configured", async () => {
  const page = await open("/ops/paralus");
  await answers(page, "Paralus is not configured.");
  expect(await page.getByRole("navigation").getByRole("link", { name: "Paralus" }).count()).toBe(0);
  expect(await faultsOf(page)).toEqual([]);
});
