import { describe, expect, test } from "vitest";
import { makeNamespace, makeNode, makePod } from "../../../cli/demo/objects.ts";
import { Fit } from "../../../shared/planning/model.ts";
import { apartBy, fitOf, HOSTNAME, REQUIRED, spreadBy, web, ZONE } from "./fixtures.ts";

const asking = (resources, spec = {}) => web({ containers: [{ name: "web", resources }], ...spec });
const webPod = (name, on, options = {}) =>
  makePod(name, { node: on, labels: { app: "web" }, requests: {}, ...options });
const perNode = ({ nodes }) => Object.fromEntries(nodes.map((n) => [n.name, `${n.replicas} ${n.limitedBy}`]));
const inDefault = (kind, spec) => ({ apiVersion: "v1", kind, metadata: { name: "x", namespace: "default" }, spec });
const ZONES = [
  makeNode("a", { zone: "a", cpu: "8" }),
  makeNode("b", { zone: "b", cpu: "8" }),
  makeNode("c", { zone: "c", cpu: "2" }),
];

test("each node says what limits it, roomiest first", () => {
  const answer = fitOf(
    asking({ requests: { cpu: "1", memory: "1Gi" } }, { nodeSelector: { "kubernetes.io/os": "linux" } }),
    [
      makeNode("cores"),
      makeNode("memory", { memory: "2560Mi" }),
      makeNode("slots", { allocatable: { pods: "3" } }),
      makeNode("cordoned", { cordoned: true }),
      makeNode("down", { ready: false }),
      makeNode("tainted", { taints: [{ key: "team", value: "ml", effect: "NoSchedule" }] }),
      makeNode("windows", { labels: { "kubernetes.io/os": "windows" } }),
    ],
  );
  expect(Fit.parse(answer)).toMatchObject({ replicas: 9, certainty: "exact", unmodelled: [] });
  expect(answer.nodes).toEqual([
    { name: "cores", replicas: 4, limitedBy: "cpu" },
    { name: "slots", replicas: 3, limitedBy: "pods" },
    { name: "memory", replicas: 2, limitedBy: "memory" },
    { name: "cordoned", replicas: 0, limitedBy: "cordoned" },
    { name: "down", replicas: 0, limitedBy: "not_ready" },
    { name: "tainted", replicas: 0, limitedBy: "taint", detail: "team=ml:NoSchedule" },
    { name: "windows", replicas: 0, limitedBy: "node_selector" },
  ]);
});

describe("requests", () => {
  test.each([
    ["a limit with no request is the request", asking({ limits: { cpu: "2" } }), 2],
    ["a request of zero is not replaced by the limit", asking({ limits: { cpu: "2" }, requests: { cpu: 0 } }), 110],
    ["a pod's limit is its request", asking({}, { resources: { limits: { cpu: "2" } } }), 2],
    ["containers' requests come before a pod's limit", web({ resources: { limits: { cpu: "2" } } }), 4],
    ["tenths of a core add up exactly", asking({ requests: { cpu: 0.1 } }), 40],
    ["a resource that the node lacks fits nowhere", asking({ limits: { "nvidia.com/gpu": 1 } }), 0],
  ])("%s", (_, manifest, replicas) => expect(fitOf(manifest, [makeNode("a")]).replicas).toBe(replicas));

  test("a terminating pod holds its room, and a finished one does not", () => {
    const holding = (name, phase) => makePod(name, { node: "a", phase, requests: { cpu: "1" } });
    const terminating = holding("leaving", "Running");
    Object.assign(terminating.metadata, { deletionTimestamp: "2027-01-01T00:00:00Z" });
    expect(fitOf(web(), [makeNode("a"), terminating, holding("done", "Succeeded")]).replicas).toBe(3);
  });

  test("an overcommitted node takes nothing from the others", () => {
    expect(
      fitOf(web(), [makeNode("a"), makeNode("b"), makePod("big", { node: "a", requests: { cpu: "9" } })]).replicas,
    ).toBe(4);
  });
});

describe("other pods", () => {
  test("a host port allows one replica a node, and none where it is taken", () => {
    const spec = { hostNetwork: true, containers: [{ name: "web", ports: [{ containerPort: 80 }] }] };
    const answer = fitOf(web(spec), [makeNode("a"), makeNode("b"), makePod("ingress", { node: "a", podSpec: spec })]);
    expect(perNode(answer)).toEqual({ a: "0 host_port", b: "1 host_port" });
  });

  test("a running pod's anti-affinity keeps the new one out of its zone", () => {
    const answer = fitOf(web(), [...ZONES, makePod("db", { node: "a", podSpec: apartBy(ZONE) })]);
    expect(perNode(answer)).toEqual({ a: "0 pod_anti_affinity", b: "8 cpu", c: "2 cpu" });
  });

  test("anti-affinity by zone allows one replica a zone", () => {
    const answer = fitOf(web(apartBy(ZONE)), [...ZONES, makeNode("a2", { zone: "a" }), webPod("old", "c")]);
    expect(answer).toMatchObject({ replicas: 2, certainty: "exact" });
  });

  test("the smallest zone holds back a spread", () => {
    const answer = fitOf(web(spreadBy([ZONE])), [...ZONES, webPod("old", "a")]);
    expect(perNode(answer)).toEqual({ a: "2 topology_spread", b: "3 topology_spread", c: "2 cpu" });
  });

  test("one replica a node, spread over zones, is exact", () => {
    const more = ["a2", "a3", "a4"].map((name) => makeNode(name, { zone: "a" }));
    const answer = fitOf(web({ ...apartBy(HOSTNAME), ...spreadBy([ZONE]) }), [...ZONES, ...more]);
    expect(answer).toMatchObject({ replicas: 4, certainty: "exact" });
  });

  test("a rule on the revision is tried as a new one and as the running one", () => {
    const manifest = web(spreadBy([ZONE], { app: "web" }, { matchLabelKeys: ["pod-template-hash"] }));
    const running = webPod("old", "c", { labels: { app: "web", "pod-template-hash": "5d9" } });
    expect(fitOf(manifest, ZONES)).toMatchObject({ replicas: 8, unmodelled: [] });
    expect(fitOf(manifest, [...ZONES, running])).toMatchObject({ replicas: 10, unmodelled: ["revision"] });
  });

  test("a namespace selector needs the namespaces' labels", () => {
    const manifest = web(apartBy(ZONE, { app: "db" }, { namespaceSelector: { matchLabels: { team: "data" } } }));
    const db = makePod("db", { node: "a", namespace: "data", labels: { app: "db" }, requests: {} });
    const objects = [...ZONES, db, makeNamespace("data", { labels: { team: "data" } })];
    expect(fitOf(manifest, objects)).toMatchObject({ replicas: 10, unmodelled: [] });
    const blind = fitOf(manifest, objects, { Namespace: { state: "denied" } });
    expect(blind).toMatchObject({ replicas: 18, unmodelled: ["namespace_selector"] });
  });
});

describe("what is not modelled makes the answer an upper bound", () => {
  const claims = { ...web({}, "StatefulSet"), spec: { ...web().spec, volumeClaimTemplates: [{}] } };
  const together = { affinity: { podAffinity: { [REQUIRED]: [{ topologyKey: ZONE }] } } };

  test.each([
    ["volumes", web({ volumes: [{ persistentVolumeClaim: { claimName: "data" } }] })],
    ["volumes", web({ volumes: [{ gcePersistentDisk: { pdName: "data" } }] })],
    ["volumes", claims],
    ["dynamic_resources", web({ resourceClaims: [{ name: "gpu" }] })],
    ["pod_affinity", web(together)],
    ["several_topology_keys", web(spreadBy([ZONE, HOSTNAME]))],
    ["runtime_class", web({ runtimeClassName: "gvisor" })],
    ["scheduler", web({ schedulerName: "volcano" })],
    ["scheduling_gates", web({ schedulingGates: [{ name: "quota" }] })],
    ["pending_pods", web(), [makePod("waiting")]],
    ["quotas", web(), [inDefault("ResourceQuota", { hard: { pods: "5" } })]],
    ["quotas", web(), [], { ResourceQuota: { state: "denied" } }],
    ["limit_ranges", web(), [inDefault("LimitRange", { limits: [] })]],
    ["unread_pods", web(), [], { Pod: { skipped: 1 } }],
  ])("%s", (code, manifest, objects = [], coverage = {}) => {
    expect(fitOf(manifest, [...ZONES, ...objects], coverage)).toMatchObject({
      certainty: "upper_bound",
      unmodelled: [code],
    });
  });

  test("but a ConfigMap volume, a preference or a gated pod does not", () => {
    const manifest = web({
      volumes: [{ configMap: {} }],
      ...spreadBy([ZONE], {}, { whenUnsatisfiable: "ScheduleAnyway" }),
    });
    const gated = makePod("gated", { podSpec: { schedulingGates: [{ name: "quota" }] } });
    expect(fitOf(manifest, [...ZONES, gated])).toMatchObject({ replicas: 18, certainty: "exact" });
  });

  describe("a pod that the scheduler has refused", () => {
    const refused = (cpu, podSpec = {}) => makePod("waiting", { requests: { cpu }, unschedulable: "No room", podSpec });
    const huge = refused("64");

    test.each([
      ["is too large for every node", huge, []],
      ["selects no node", refused("1", { nodeSelector: { disk: "ssd" } }), []],
      ["would fit by now", refused("1"), ["pending_pods"]],
      ["is preempting others", { ...huge, status: { ...huge.status, nominatedNodeName: "a" } }, ["pending_pods"]],
      ["has a scheduler of its own", refused("64", { schedulerName: "volcano" }), ["pending_pods"]],
    ])("and that %s", (_, waiting, unmodelled) => {
      expect(fitOf(web(), [...ZONES, waiting]).unmodelled).toEqual(unmodelled);
    });
  });

  test("a runtime class may bring the toleration that a node needs", () => {
    const sandbox = makeNode("a", { taints: [{ key: "sandbox", effect: "NoSchedule" }] });
    expect(fitOf(web({ runtimeClassName: "gvisor" }), [sandbox, makeNode("b", { cordoned: true })]).replicas).toBe(4);
  });
});

test("a DaemonSet has one pod a node, cordoned or not", () => {
  const answer = fitOf(web({}, "DaemonSet"), [
    makeNode("a"),
    makeNode("b", { cordoned: true }),
    makeNode("c", { cpu: "500m" }),
  ]);
  expect(perNode(answer)).toEqual({ a: "1 one_per_node", b: "1 one_per_node", c: "0 cpu" });
});

describe("whether all that are wanted fit", () => {
  const withSpec = (manifest, spec) => ({ ...manifest, spec: { ...manifest.spec, ...spec } });

  test.each([
    ["a Deployment with no replicas", web(), 1, true],
    ["a Deployment that fills the cluster", withSpec(web(), { replicas: 18 }), 18, true],
    ["a Deployment of one more", withSpec(web(), { replicas: 19 }), 19, false],
    ["a Job", withSpec(web({}, "Job"), { parallelism: 50 }), 50, false],
    ["a Job with few completions", withSpec(web({}, "Job"), { parallelism: 50, completions: 5 }), 5, true],
    ["a DaemonSet", web({}, "DaemonSet"), 3, true],
    ["a DaemonSet for one zone", web({ nodeSelector: { [ZONE]: "a" } }, "DaemonSet"), 1, true],
    ["a DaemonSet for no node", web({ nodeSelector: { [ZONE]: "z" } }, "DaemonSet"), 0, false],
    ["a DaemonSet that is too large for one node", web({ overhead: { cpu: "2" } }, "DaemonSet"), 3, false],
    ["a manifest that Kubernetes would refuse", withSpec(web(), { selector: undefined }), 1, false],
  ])("%s", (_, manifest, wanted, fits) => expect(fitOf(manifest, ZONES)).toMatchObject({ wanted, fits }));

  const quota = (hard, used, scopes?) => ({ ...inDefault("ResourceQuota", { hard, scopes }), status: { hard, used } });
  const one = (resource, hard, used, scopes?) => quota({ [resource]: hard }, { [resource]: used }, scopes);
  const defaults = inDefault("LimitRange", { limits: [{ type: "Container", default: { cpu: "2" } }] });

  test.each([
    ["that is used up", [one("pods", "5", "5")], 0, "pods"],
    ["that is overdrawn", [one("count/pods", "5", "9")], 0, "count/pods"],
    ["on requests", [one("requests.cpu", "10", "6500m")], 3, "requests.cpu"],
    ["on cpu, which means requests", [one("cpu", "10", "8")], 2, "cpu"],
    ["on a limit that the pod does not state", [one("limits.cpu", "10", "0")], 0, "limits.cpu"],
    ["on a limit that a LimitRange fills in", [one("limits.cpu", "10", "0"), defaults], 5, "limits.cpu"],
    ["on what the pod does not use", [one("requests.nvidia.com/gpu", "0", "0")], 18, undefined],
    ["that leaves more than the nodes do", [one("pods", "99", "0")], 18, undefined],
    ["for best-effort pods", [one("pods", "0", "0", ["BestEffort"])], 18, undefined],
    ["for all other pods", [one("pods", "1", "0", ["NotBestEffort"])], 1, "pods"],
  ])("a quota %s", (_, objects, replicas, quotaResource) => {
    expect(fitOf(withSpec(web(), { replicas: 5 }), [...ZONES, ...objects])).toMatchObject({
      replicas,
      fits: replicas >= 5,
      quota: quotaResource && "x",
      quotaResource,
    });
  });
});

test("a pod that names its node goes there, past a cordon", () => {
  const answer = fitOf(web({ nodeName: "b" }), [makeNode("a"), makeNode("b", { cordoned: true })]);
  expect(perNode(answer)).toEqual({ a: "0 node_affinity", b: "4 cpu" });
});

test.each([
  ["Pod", "denied", "upstream_denied"],
  ["Node", "denied", "upstream_denied"],
  ["Pod", "syncing", "not_observed"],
  ["Node", "error", "not_observed"],
])("with %s %s there is no figure at all", (kind, state, code) => {
  expect(() => fitOf(web(), ZONES, { [kind]: { state } })).toThrow(expect.objectContaining({ code }));
});

test("a preferred affinity neither limits the answer nor is taken for a misspelling", () => {
  const preferred = { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1 }] };
  const affinity = { nodeAffinity: preferred, podAffinity: preferred, podAntiAffinity: preferred };
  expect(fitOf(web({ affinity, hostIPC: true, priorityClassName: "high" }), ZONES)).toMatchObject({
    replicas: 18,
    certainty: "exact",
  });
});
