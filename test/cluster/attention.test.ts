import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { kubeBridge } from "../../cli/bridge.ts";
import { makeAutoscalerStatus } from "../../cli/demo/capacity/reports.ts";
import { makeDeployment, makeNamespace, makePod } from "../../cli/demo/objects.ts";
import { loadKubeconfig } from "../../cli/kube/kubeconfig.ts";
import { backupLines } from "../../shared/lib/backup-format.ts";
import { DAY } from "../../shared/lib/time.ts";
import { historyRow, startOfDay } from "../../shared/planning/history/peaks.ts";
import { startControlPlane } from "../support/control-plane.ts";
import { eventually, startFleetlamp } from "../support/fleetlamp.ts";
import { startReceiver } from "../support/receiver.ts";

// The API server, the scheduler and the controllers are real. The tests play the kubelet and the cluster autoscaler.
const CONTROLLERS = ["deployment", "replicaset", "garbagecollector", "resourcequota", "horizontalpodautoscaling"];

let plane;
let lamp;
let receiver;
let namespace;
let tests = 0;

beforeAll(async () => {
  plane = await startControlPlane({ scheduler: true, controllers: CONTROLLERS });
});
afterAll(() => plane?.stop());

async function watch({ kubeconfig, context }) {
  const wants = { audience: "operators", events: ["attention"] };
  const notify = [
    receiver.entry("hook", "webhook", wants),
    receiver.entry("pager", "pagerduty", { ...wants, key: "key" }),
  ];
  const bridge = kubeBridge(await loadKubeconfig(kubeconfig));
  return startFleetlamp({ bridge, config: { clusters: [{ name: "real", context }], notify } });
}

beforeEach(async () => {
  namespace = `shop-${tests++}`;
  await plane.apply(makeNamespace(namespace));
  await plane.addNode("first");
  receiver = await startReceiver();
  lamp = await watch(plane);
  await lamp.refresh("real");
});

afterEach(async () => {
  await Promise.all([lamp?.close(), receiver?.close()]);
  await kubectl("delete", "horizontalpodautoscalers,resourcequotas", "--all");
  await plane.removeWorkloads(namespace);
  await plane.request(
    "DELETE",
    "/api/v1/namespaces/kube-system/configmaps?fieldSelector=metadata.name%3Dcluster-autoscaler-status",
  );
  await plane.request("DELETE", "/api/v1/nodes");
});

const kubectl = (...args) => plane.kubectl([`--namespace=${namespace}`, ...args]);

async function deploy(name, options, spec = {}) {
  const { status, ...manifest } = makeDeployment(name, { namespace, ...options });
  await plane.apply({ ...manifest, spec: { ...manifest.spec, ...spec } });
}

/** Plays the kubelet until the Deployment has settled. */
const settle = (name, replicas) =>
  eventually(async () => {
    await Promise.all([plane.markPodsReady(), plane.reapPods()]);
    const { status } = await plane.request("GET", `/apis/apps/v1/namespaces/${namespace}/deployments/${name}`);
    expect(status).toMatchObject({ replicas, updatedReplicas: replicas, availableReplicas: replicas });
  });

/** Each step must show in the API, the fleet's summary and the metrics, and send one message to each receiver. */
async function raisesAndClears(code, expected, cause, cure) {
  const listed = async () => {
    await lamp.refresh("real");
    return (await lamp.get(`/api/attention?cluster=real&code=${code}`)).items;
  };
  const gauge = async () =>
    [...(await lamp.get("/metrics")).matchAll(new RegExp(`^fleetlamp_attention\\{.*code="${code}".*\\} (\\d+)$`, "gm"))]
      .map(([, value]) => Number(value))
      .reduce((a, b) => a + b);
  const sent = () => receiver.delivered("hook").flatMap(({ json }) => (json.data.code === code ? json.type : []));
  const paged = () =>
    receiver.delivered("pager").flatMap(({ json }) => (json.dedup_key.includes(code) ? json.event_action : []));

  expect(await listed()).toEqual([]);
  await cause();
  await eventually(async () => expect(await listed()).toMatchObject([expected]));
  expect((await lamp.get("/api/clusters/real")).severity).toBeDefined();
  expect(await gauge()).toBeGreaterThan(0);
  await eventually(() => expect([sent(), paged()]).toEqual([["attention.raised"], ["trigger"]]));

  await cure();
  await eventually(async () => expect(await listed()).toEqual([]));
  expect(await gauge()).toBe(0);
  await eventually(() => expect(sent()).toEqual(["attention.raised", "attention.cleared"]));
  await eventually(() => expect(paged()).toEqual(["trigger", "resolve"]));
}

const saying = (pattern) => expect.stringMatching(pattern);

test("node_not_ready: a kubelet reports a fault", async () => {
  await plane.addNode("second");
  const report = (status) => () => {
    // Later than the node's creation, or it would count as still joining.
    const lastTransitionTime = new Date(Date.now() + 10_000).toISOString();
    const conditions = [{ type: "Ready", status, lastTransitionTime, message: "container runtime is down" }];
    return plane.request("PATCH", "/api/v1/nodes/second/status", { status: { conditions } });
  };
  const item = { ref: { kind: "Node", name: "second" }, message: saying(/runtime is down/) };
  await raisesAndClears("node_not_ready", item, report("False"), report("True"));
});

test("workload_unavailable: the only replica crash-loops", async () => {
  await deploy("web", { replicas: 1 });
  await settle("web", 1);
  const [{ metadata }] = (await plane.request("GET", `/api/v1/namespaces/${namespace}/pods`)).items;
  const report = (ready, container) => () =>
    plane.request("PATCH", `/api/v1/namespaces/${namespace}/pods/${metadata.name}/status`, {
      status: {
        conditions: [{ type: "Ready", status: ready ? "True" : "False" }],
        containerStatuses: [{ name: "web", image: "web", imageID: "", restartCount: 5, ready, ...container }],
      },
    });
  const crashed = {
    state: { waiting: { reason: "CrashLoopBackOff" } },
    lastState: { terminated: { exitCode: 137, reason: "OOMKilled" } },
  };
  await raisesAndClears(
    "workload_unavailable",
    { severity: "critical", ref: { kind: "Deployment", name: "web" }, message: saying(/0 of 1.*OOMKilled/) },
    async () => {
      await report(false, crashed)();
      await kubectl("wait", "--for=condition=Available=False", "deployment/web");
    },
    report(true, { state: { running: {} } }),
  );
});

test("pods_pending: the scheduler finds no room until a node is added", () =>
  raisesAndClears(
    "pods_pending",
    { ref: { kind: "Deployment", name: "big" }, count: 2, message: saying(/Insufficient cpu/) },
    () => deploy("big", { replicas: 2, requests: { cpu: "8" } }),
    () => plane.addNode("large", { cpu: "64" }),
  ));

test("deployment_failed: a rollout passes its deadline, and is rolled back", async () => {
  await deploy("api", { replicas: 1 });
  await settle("api", 1);
  await raisesAndClears(
    "deployment_failed",
    {
      ref: { name: "api" },
      message: saying(/failed: 0 of 1.*ProgressDeadlineExceeded/),
      link: saying(/^\/ops\/deployments\?id=/),
    },
    () => deploy("api", { replicas: 1, image: "registry.example.com/api:2" }, { progressDeadlineSeconds: 2 }),
    async () => {
      await deploy("api", { replicas: 1 });
      await settle("api", 1);
    },
  );
});

test("autoscaler_at_max: the controller holds a workload at the maximum until that is raised", async () => {
  await deploy("busy", { replicas: 4 });
  await settle("busy", 4);
  const autoscaler = (maxReplicas) => () =>
    plane.apply({
      apiVersion: "autoscaling/v2",
      kind: "HorizontalPodAutoscaler",
      metadata: { name: "busy", namespace },
      spec: { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "busy" }, maxReplicas },
    });
  await raisesAndClears(
    "autoscaler_at_max",
    { message: saying(/maximum of 3 replicas/) },
    autoscaler(3),
    autoscaler(10),
  );
});

test("quota_exhausted: admission refuses a pod that is larger than what is left", async () => {
  const quota = (cpu) =>
    plane.apply({
      apiVersion: "v1",
      kind: "ResourceQuota",
      metadata: { name: "compute", namespace },
      spec: { hard: { "requests.cpu": cpu } },
    });
  await quota("1");
  await kubectl("wait", "--for=jsonpath={.status.used}", "resourcequota/compute");
  await raisesAndClears(
    "quota_exhausted",
    { ref: { kind: "ResourceQuota", name: "compute" }, message: saying(/refuses pods of Deployment greedy/) },
    () => deploy("greedy", { replicas: 2, requests: { cpu: "600m" } }),
    async () => {
      await quota("2");
      await settle("greedy", 2);
    },
  );
});

test("pool_near_limit: a node group reaches its maximum size", async () => {
  const labels = { "eks.amazonaws.com/nodegroup": "general" };
  const name = "eks-general-6ac8f1d2-0b7e-4c59-93aa-51e0c27d84b6";
  const allow = (max) => plane.apply(makeAutoscalerStatus([{ name, nodes: 2, min: 1, max }], Date.now()));
  await plane.addNode("one", { labels });
  await allow(2);
  await raisesAndClears(
    "pool_near_limit",
    { severity: "critical", message: "Node group general has 2 of at most 2 nodes" },
    () => plane.addNode("two", { labels }),
    () => allow(10),
  );
});

test("zone_loss_fails: the scheduler fills two zones past half, and a third is added", async () => {
  const zoned = (zone) => plane.addNode(zone, { zone, cpu: "8" });
  await Promise.all(["a", "b"].map(zoned));
  await raisesAndClears(
    "zone_loss_fails",
    { message: saying(/^Losing any one zone/), link: "/ops/cluster?name=real&view=resilience" },
    async () => {
      await deploy("wide", { replicas: 2, requests: { cpu: "7" } });
      await settle("wide", 2);
    },
    () => zoned("c"),
  );
});

test("full_soon: requests have grown for three weeks, and a node is added", async () => {
  const { status, ...pod } = makePod("load", { namespace, requests: { cpu: "3" } });
  await plane.apply(pod);
  const dayOf = (ago) => ({
    day: startOfDay(Date.now()) - ago * DAY,
    peaks: { cpu: { allocatable: 4, requests: 3 - ago / 10 } },
  });
  const rows = Array.from({ length: 21 }, (_, ago) => ({
    table: "capacity_history",
    row: historyRow("real", dayOf(ago + 1)),
  }));
  await raisesAndClears(
    "full_soon",
    { message: "CPU requests reach allocatable (4 cores) in about 10 days" },
    () => lamp.post("/api/import", [...backupLines(rows)].join("")),
    () => plane.addNode("large", { cpu: "64" }),
  );
});

test("cluster_unreachable: the API server is killed, and started again", async () => {
  // A plane of its own, because the shared one's controllers might not outlive the outage.
  const own = await startControlPlane();
  try {
    await lamp.close();
    lamp = await watch(own);
    await raisesAndClears("cluster_unreachable", { severity: "critical" }, own.killApiServer, own.startApiServer);
  } finally {
    await own.stop();
  }
});
