import { afterAll, beforeAll, expect, test } from "vitest";
import { startFakeCluster } from "../../cli/demo/kubernetes/server.ts";
import {
  makeDaemonSet,
  makeDeployment,
  makeNamespace,
  makeNode,
  makePod,
  makeStatefulSet,
} from "../../cli/demo/objects.ts";
import { startControlPlane } from "../support/control-plane.ts";
import { run } from "../support/programs.ts";

let real;
let fake;
beforeAll(async () => {
  [real, fake] = await Promise.all([startControlPlane({ scheduler: true, controllers: true }), startFakeCluster()]);
  const objects = [
    makeNamespace("shop"),
    makeNode("n"),
    ...["b", "a", "c"].map((name) => makePod(name, { namespace: "shop", node: "n" })),
  ];
  await real.apply(objects);
  fake.apply(objects);
});
afterAll(() => Promise.all([real?.stop(), fake?.close()]));

const outline = (status, body) => ({
  status,
  kind: body.kind ?? body,
  reason: body.reason,
  metadata: body.items && Object.keys(body.metadata).sort(),
  items: body.items?.map((item) => [item.kind, item.metadata.name, item.status.phase]),
});

test.each([
  "/apis",
  "/apis/apps",
  "/apis/apps/v1",
  "/apis/example.com/v1",
  "/apis/example.com/v1/widgets",
  "/api/v1/widgets",
  "/api/v1/namespaces/kube-system",
  "/api/v1/namespaces/shop/pods/missing",
  "/api/v1/namespaces/shop/pods",
  "/api/v1/namespaces/shop/pods?limit=2",
  "/api/v1/namespaces/shop/pods?fieldSelector=metadata.name!=b,status.phase=Running",
  "/api/v1/pods?limit=1&continue=nonsense",
])("the simulator answers %s as a real server does", async (path) => {
  const expected = await real.request("GET", path).then(
    (body) => outline(200, body),
    ({ status, body }) => outline(status, body),
  );
  const response = await fetch(fake.url + path);
  const body = await (response.headers.get("Content-Type").includes("json") ? response.json() : response.text());
  expect(outline(response.status, body)).toEqual(expected);
});

test("real controllers accept the built workloads and bring them up", async () => {
  await real.apply(
    [makeDeployment("web"), makeStatefulSet("db"), makeDaemonSet("agent")].map(({ status, ...rest }) => rest),
  );
  const readyPods = async () => {
    await real.markPodsReady({ namespace: "default" });
    const { items } = JSON.parse(await real.kubectl(["get", "deployments,statefulsets,daemonsets", "-o", "json"]));
    return items.map(({ status }) => status.availableReplicas ?? status.numberAvailable);
  };
  await expect.poll(readyPods, { timeout: 120_000, interval: 500 }).toEqual([3, 3, 1]);
});

test("the control plane tells its users apart, before and after a restart", async () => {
  await real.kubectl(["create", "serviceaccount", "reader"]);
  const reader = real.kubeconfigFor((await real.kubectl(["create", "token", "reader"])).trim());
  await real.killApiServer();
  await expect(real.request("GET", "/version")).rejects.toThrow();
  await real.startApiServer();

  const pods = (kubeconfig) => run("kubectl", [`--kubeconfig=${kubeconfig}`, "get", "--raw", "/api/v1/pods"]);
  await expect(pods(reader)).rejects.toThrow(/Forbidden/);
  expect(await pods(real.certificateKubeconfig)).toContain("PodList");
});
