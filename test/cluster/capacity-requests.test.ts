import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from "vitest";
import { makeNode, makePod } from "../../cli/demo/objects.ts";
import {
  canonicalResources,
  formatAmounts,
  parseAmounts,
  subtractAmounts,
  sumResources,
} from "../../shared/kubernetes/amounts.ts";
import { startControlPlane } from "../support/control-plane.ts";
import { eventually } from "../support/fleetlamp.ts";
import { watchControlPlane } from "../support/real-fleetlamp.ts";

let plane;
let lamp;
beforeAll(async () => {
  plane = await startControlPlane({ scheduler: true });
  lamp = await watchControlPlane(plane);
});
afterEach(() => plane.clear("/api/v1/namespaces/default/pods", "/api/v1/nodes"));
afterAll(async () => {
  await lamp?.close();
  await plane?.stop();
});

const GROUP = "kops.k8s.io/instancegroup";
const alone = (name, options = {}) => makeNode(name, { ...options, labels: { [GROUP]: name } });
const container = (name, cpu, memory, more = {}) => ({
  name,
  image: "app",
  resources: { requests: { cpu, memory } },
  ...more,
});
const sidecar = (...size) => container("proxy", ...size, { restartPolicy: "Always" });
const exact = ({ cpu, memory }) => [...parseAmounts({ cpu, memory }).values()].map(({ nanos }) => nanos);
const requestsOn = async (name) =>
  (await lamp.capacity()).groups.find((group) => group.name === name).scheduledRequests.resources;

async function describedRequests(name) {
  const text = await plane.kubectl(["describe", "node", name]);
  const totals = text.slice(text.indexOf("Allocated resources:"));
  return { cpu: /^\s+cpu\s+(\S+)/m.exec(totals)[1], memory: /^\s+memory\s+(\S+)/m.exec(totals)[1] };
}

test("requests equal those of kubectl describe, on each node and in all", async () => {
  const overhead = { cpu: "250m", memory: "120Mi" };
  const specs = {
    plain: { containers: [container("a", "0.1", "1.5Gi"), container("b", "250m", "100M")] },
    init: { initContainers: [container("first", "2", "64Mi"), container("second", "50m", "3Gi")] },
    "sidecar-first": { initContainers: [sidecar("200m", "1Gi"), container("migrate", "600m", "32Mi")] },
    "sidecar-last": { initContainers: [container("migrate", "600m", "2Gi"), sidecar("200m", "1Gi")] },
    overhead: { runtimeClassName: "sandbox" },
    "limits-only": { containers: [{ name: "a", image: "app", resources: { limits: { cpu: "1", memory: "1e9" } } }] },
  };
  const names = [...Object.keys(specs), "finished"];
  await plane.apply(
    {
      apiVersion: "node.k8s.io/v1",
      kind: "RuntimeClass",
      metadata: { name: "sandbox" },
      handler: "sandbox",
      overhead: { podFixed: overhead },
    },
    names.map((name) => alone(name)),
    Object.entries(specs).map(([name, podSpec]) => makePod(name, { node: name, podSpec })),
    ["Succeeded", "Failed", "Pending", "Running"].map((phase) =>
      makePod(phase.toLowerCase(), { node: "finished", phase }),
    ),
    makePod("unplaced", { requests: { cpu: "64" } }),
  );
  // With no kubelet to confirm it, the pod stays terminating.
  await plane.request("DELETE", "/api/v1/namespaces/default/pods/running");

  const { groups, summary } = await lamp.capacity();
  const described = [];
  for (const name of names) {
    described.push(await describedRequests(name));
    const { resources } = groups.find((group) => group.name === name).scheduledRequests;
    expect(exact(resources), name).toEqual(exact(described.at(-1)));
  }
  expect(described[names.indexOf("overhead")]).toEqual({ cpu: "350m", memory: "248Mi" });
  expect(exact(summary.clusterScheduling.scheduledRequests.resources)).toEqual(
    exact(formatAmounts(sumResources(described))),
  );
  expect(summary).toMatchObject({ nodeCount: names.length, pendingPodCount: 1 });
});

test("pod-level requests count, exactly as the scheduler counts them", async () => {
  const resources = { requests: { cpu: "3", memory: "1Gi" } };
  await plane.apply(
    alone("pod-level", { cpu: "4" }),
    makePod("pod-level", { node: "pod-level", podSpec: { resources } }),
  );
  const requested = await requestsOn("pod-level");
  expect(requested).toMatchObject(resources.requests);

  const { cpu: left } = formatAmounts(subtractAmounts(parseAmounts({ cpu: "4" }), parseAmounts(requested)));
  async function verdictOn(name, cpu) {
    await plane.apply({
      ...makePod(name, { requests: { cpu }, podSpec: { nodeSelector: { [GROUP]: "pod-level" } } }),
      status: undefined,
    });
    return eventually(
      async () => (await plane.request("GET", `/api/v1/namespaces/default/pods/${name}`)).status.conditions[0].status,
    );
  }
  expect([await verdictOn("too-large", "1001m"), await verdictOn("just-right", left)]).toEqual(["False", "True"]);
});

test("quantities are written as the API server writes them", async () => {
  // The server echoes a number with exactly three decimals as it was given, so this one has six.
  const numbers = ["0", "1", "0.5", "1.25", "1000", "1024", "1536", "12000", "2.048000"];
  const suffixes = ["", "k", "M", "G", "Ki", "Mi", "Gi", "Ti", "e3", "e4"];
  const given = Object.fromEntries(
    numbers.flatMap((number) => suffixes.map((suffix) => [`example.com/q${number}${suffix}`, number + suffix])),
  );
  const range = {
    apiVersion: "v1",
    kind: "LimitRange",
    metadata: { name: "forms" },
    spec: { limits: [{ type: "Pod", max: given }] },
  };
  const stored = await plane.request("POST", "/api/v1/namespaces/default/limitranges?dryRun=All", range);
  expect(canonicalResources(given)).toEqual(stored.spec.limits[0].max);
});

test("with a role that cannot list pods, requests are absent and nothing reads zero", async () => {
  await plane.apply(alone("busy"), makePod("busy", { node: "busy" }));
  await plane.kubectl(["create", "serviceaccount", "no-pods"]);
  await plane.kubectl(["create", "clusterrole", "no-pods", "--verb=list,watch", "--resource=nodes"]);
  await plane.kubectl([
    "create",
    "clusterrolebinding",
    "no-pods",
    "--clusterrole=no-pods",
    "--serviceaccount=default:no-pods",
  ]);
  const token = (await plane.kubectl(["create", "token", "no-pods"])).trim();
  const limited = await watchControlPlane(plane, plane.kubeconfigFor(token));
  onTestFinished(limited.close);

  const overview = await limited.capacity();
  expect(overview.coverage).toMatchObject({
    nodes: { status: "available" },
    pods: { status: "denied", reasonCode: "pods_list_denied" },
    workloads: { status: "denied" },
    autoscalerStatus: { status: "denied" },
  });
  expect(overview.coverage.pods).not.toHaveProperty("itemCount");
  expect(overview.groups.find(({ name }) => name === "busy").allocatable.resources.cpu).toBe("4");
  expect(JSON.stringify(overview)).not.toMatch(/"(scheduledRequests|aggregateDemand|pendingPodCount)":/);
  expect(await limited.capacity("/demand")).not.toHaveProperty("summary");
  expect(Object.keys(await limited.get("/api/clusters/real"))).not.toContain("cpu");

  await plane.kubectl(["delete", "clusterrolebinding", "no-pods"]);
  await eventually(() => expect(limited.capacity()).rejects.toThrow(/403.*upstream_denied/));
});
