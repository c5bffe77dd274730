import { describe, expect, test } from "vitest";
import { makeNodeClass, makeNodePool } from "../../../cli/demo/capacity/karpenter-objects.ts";
import { makeAutoscalerStatus } from "../../../cli/demo/capacity/reports.ts";
import { makeNode, makePod, makeStatefulSet, makeWorkload } from "../../../cli/demo/objects.ts";
import { DemandQuery } from "../../../shared/capacity/model/queries.ts";
import { capacityOf, NO_CPU } from "../../support/capacity.ts";

const waiting = (name, options = {}) => makePod(name, { unschedulable: NO_CPU, ...options });
const PREEMPTION =
  " no new claims to deallocate, preemption: 0/3 nodes are available: 3 Preemption is not helpful for scheduling.";

describe("the scheduler's message", () => {
  test.each([
    ["3 Insufficient nvidia.com/gpu", "InsufficientResource", "awaiting_capacity"],
    ["3 Too many pods", "InsufficientResource", "awaiting_capacity"],
    ["3 node(s) had untolerated taint {dedicated: db}", "UntoleratedTaint", "awaiting_capacity"],
    ["3 node(s) had untolerated taint(s)", "UntoleratedTaint", "awaiting_capacity"],
    [
      "3 node(s) had untolerated taint {node-role.kubernetes.io/control-plane: }",
      "NodeUnschedulable",
      "awaiting_capacity",
    ],
    ["3 node(s) had volume node affinity conflict", "VolumeNodeAffinity", "unknown"],
    ["3 node(s) didn't match PersistentVolume's node affinity", "VolumeNodeAffinity", "unknown"],
    ["3 node(s) didn't match pod anti-affinity rules", "PodAntiAffinity", "unknown"],
    ["3 node(s) didn't match Pod's node affinity/selector", "NodeAffinitySelector", "awaiting_capacity"],
    ["3 node(s) didn't match pod affinity rules", "PodAffinity", "unknown"],
    ["3 node(s) didn't match pod topology spread constraints", "TopologySpread", "unknown"],
    ["3 node(s) exceed max volume count", "VolumeCount", "awaiting_capacity"],
    ["3 node(s) didn't have free ports for the requested pod ports", "NoPorts", "awaiting_capacity"],
    ["pod has unbound immediate PersistentVolumeClaims", "VolumeBinding", "blocked"],
    ["3 node(s) were unschedulable", "NodeUnschedulable", "awaiting_capacity"],
    ["3 node(s) were too far away", "Other", "unknown"],
  ])("%s is %s", (message, code, state) => {
    const unschedulable = `0/3 nodes are available: ${message}.${PREEMPTION}`;
    expect(capacityOf([makePod("p", { unschedulable })]).demand().items).toMatchObject([
      { state, schedulerReasons: [{ code, message }] },
    ]);
  });

  test("a cluster with no nodes is awaiting capacity", () => {
    const { items } = capacityOf([makePod("p", { unschedulable: "no nodes available to schedule pods" })]).demand();
    expect(items[0].state).toBe("awaiting_capacity");
  });

  test("a pod that the scheduler has not judged waits for it, and one that it failed on is unknown", () => {
    const failed = waiting("failed");
    failed.status.conditions[0].reason = "SchedulerError";
    expect(capacityOf([makePod("new")]).demand().items).toMatchObject([
      { state: "waiting_for_scheduler", schedulerReasons: [] },
    ]);
    expect(capacityOf([failed]).demand().items).toMatchObject([
      { state: "unknown", schedulerReasons: [{ code: "SchedulerError" }] },
    ]);
  });

  test("reasons are merged across a group's pods, and the gravest decides", () => {
    const owner = makeStatefulSet("db");
    const mixed = "0/3 nodes are available: 3 Insufficient cpu, 1 node(s) didn't match pod affinity rules.";
    const pods = [
      waiting("db-0", { owner, createdAt: 2000 }),
      waiting("db-1", { owner, createdAt: 1000, unschedulable: mixed }),
    ];
    pods[0].status.nominatedNodeName = "a";
    expect(capacityOf(pods).demand().items).toMatchObject([
      {
        state: "unknown",
        podCount: 2,
        nominatedPodCount: 1,
        firstSeen: "1970-01-01T00:00:01.000Z",
        aggregateRequests: { resources: { cpu: "200m", pods: "2" } },
        schedulerReasons: [
          { code: "InsufficientResource", count: 2 },
          { code: "PodAffinity", count: 1 },
        ],
      },
    ]);
  });
});

describe("grouping", () => {
  const owner = makeStatefulSet("db");
  const groupsOf = (...specs) =>
    capacityOf(specs.map((podSpec, index) => waiting(`db-${index}`, { owner, podSpec }))).demand().items;

  test("the order of constraints and an implied operator make no difference", () => {
    const [a, b] = [
      { key: "a", value: "1" },
      { key: "b", operator: "Exists" },
    ];
    const first = { nodeSelector: { x: "1", y: "2" }, tolerations: [a, b] };
    expect(
      groupsOf(first, { nodeSelector: { y: "2", x: "1" }, tolerations: [b, { ...a, operator: "Equal" }] }),
    ).toHaveLength(1);
    expect(groupsOf(first, { ...first, nodeSelector: { x: "2", y: "1" } })).toHaveLength(2);
  });

  test("replicas with volume claims of their own are separate groups", () => {
    const claiming = (claimName) => ({ volumes: [{ name: "data", persistentVolumeClaim: { claimName } }] });
    expect(groupsOf(claiming("data-db-0"), claiming("data-db-1"))).toHaveLength(2);
    expect(groupsOf(claiming("shared"), claiming("shared"))).toHaveLength(1);
  });

  test("a group keeps its id as it grows, and lists at most 50 pods", () => {
    const of = (replicas) => capacityOf(makeWorkload("web", { replicas, unschedulable: NO_CPU })).demand().items[0];
    expect(of(60)).toMatchObject({
      id: of(1).id,
      owner: { kind: "Deployment" },
      podsMeta: { total: 60, returned: 50, truncated: true },
    });
  });
});

describe("with Karpenter", () => {
  const pinned = { nodeSelector: { "karpenter.sh/nodepool": "gone" } };
  const objects = [
    [
      makeNodePool("general"),
      makeNodePool("tainted", { taints: [{ key: "x", effect: "NoSchedule" }] }),
      makeNodeClass("default"),
    ],
    makeWorkload("web", { unschedulable: NO_CPU }),
    makeWorkload("lost", { unschedulable: NO_CPU, podSpec: pinned, replicas: 2 }),
    waiting("sandboxed", { podSpec: { runtimeClassName: "gvisor" } }),
  ];
  const capacity = capacityOf(objects);
  const owners = (query) => capacity.demand(query).items.map(({ owner }) => owner.name);

  test("the overview, the pools and the demand list share one classification", () => {
    expect(["blocked", "awaiting_capacity", "unknown"].flatMap((state) => owners({ state }))).toEqual([
      "lost",
      "web",
      "sandboxed",
    ]);
    expect(
      capacity
        .overview()
        .summary.actions.slice(0, 3)
        .map(({ code, count }) => [code, count]),
    ).toEqual([
      ["pending_demand_blocked", 1],
      ["pending_demand_resource_pressure", 1],
      ["pending_demand_unclassified", 1],
    ]);
    expect(["general", "tainted"].map((name) => capacity.pool(name).workloads.pendingEligibleGroupCount)).toEqual([
      1, 0,
    ]);
  });

  test("`blocked` speaks only for NodePools, even if there are none and another group could grow", () => {
    const member = makeNode("web-1", { labels: { "eks.amazonaws.com/nodegroup": "web" } });
    const mixed = [waiting("p"), member, makeAutoscalerStatus([{ name: "web", nodes: 1, min: 1, max: 9 }], 0)];
    const stateWith = (coverage) => capacityOf(mixed, { coverage }).demand().items[0].state;
    expect(stateWith({ NodePool: { state: "available" } })).toBe("blocked");
    expect(stateWith({})).toBe("awaiting_capacity");
  });

  test("`pool` narrows the evaluations, and leaves the state alone", () => {
    expect(capacity.demand({ pool: "tainted", owner: "default/deployment/web" }).items).toMatchObject([
      {
        state: "awaiting_capacity",
        poolEvaluations: [{ pool: { name: "tainted" }, result: "incompatible" }],
        poolEvaluationCounts: { declaredCompatible: 0, incompatible: 1, unknown: 0 },
      },
    ]);
    expect(() => capacity.demand({ pool: "gone" })).toThrow(expect.objectContaining({ code: "not_found" }));
  });

  test("`pod` finds its owner's demand, and the summary ignores the filters", () => {
    expect(owners({ pod: `default/${objects[1][2].metadata.name}` })).toEqual(["web"]);
    expect(capacity.demand({ pod: "default/unseen" })).toMatchObject({
      items: [],
      summary: { total: { groupCount: 3, podCount: 6 } },
    });
  });

  test("only pods that name a pool carry an issue", () => {
    expect(capacity.demand({ state: "blocked" }).items[0].issues).toMatchObject([
      { kind: "Deployment", name: "lost", category: "unschedulable", capacity_relevant: true, count: 2 },
    ]);
    expect(capacity.demand({ state: "awaiting_capacity" }).items[0].issues).toEqual([]);
  });
});

test.each([
  { limit: "26" },
  { limit: "0" },
  { limit: "1.5" },
  { limit: "1e1" },
  { limit: ["1", "1"] },
  { state: "stuck" },
  { pool: ["a", "b"] },
  { owner: "shop/web" },
  { pod: "web" },
  { owner: "shop/Deployment/web", pod: "shop/web-1" },
])("the query %j is refused", (query) => {
  expect(DemandQuery.safeParse(query).success).toBe(false);
});
