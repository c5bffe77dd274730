import { describe, expect, test } from "vitest";
import { makeNodeClaim, makeNodeClass, makeNodePool, step } from "../../../cli/demo/capacity/karpenter-objects.ts";
import { makeNodeMetrics } from "../../../cli/demo/capacity/reports.ts";
import { makeDaemonSet, makeNode, makePod } from "../../../cli/demo/objects.ts";
import { MINUTE } from "../../../shared/lib/time.ts";
import { capacityOf, NO_CPU, NOW, poolNode } from "../../support/capacity.ts";

const cpu = (amount) => ({ requests: { cpu: amount } });
const DENIED = { state: "denied" };
const general = makeNodePool("general");
const karpenter = [
  general,
  makeNodeClass("default"),
  poolNode("a", "general"),
  makePod("web", { node: "a", ...cpu("1") }),
];

describe("the cluster's figures", () => {
  test("cordoned, unready and tainted nodes count as allocatable", () => {
    const taints = [{ key: "dedicated", effect: "NoSchedule" }];
    const nodes = [makeNode("a", { cordoned: true }), makeNode("b", { ready: false }), makeNode("c", { taints })];
    expect(capacityOf(nodes).overview().summary.clusterScheduling.allocatable).toMatchObject({
      resources: { cpu: "12", memory: "48Gi", pods: "330" },
      certainty: "exact",
    });
  });

  test("a pod limit of 1k is a thousand", () => {
    const { summary } = capacityOf([makeNode("a", { allocatable: { pods: "1k" } }), makeNode("b")]).overview();
    expect(summary.clusterScheduling.allocatable.resources.pods).toBe("1110");
  });

  test("starting and terminating pods hold room, and finished ones do not", () => {
    const leaving = makePod("leaving", { node: "a", ...cpu("200m") });
    leaving.metadata.deletionTimestamp = "2027-03-01T11:59:00Z";
    const phases = ["Pending", "Succeeded", "Failed"].map((phase) => makePod(phase, { node: "a", phase, ...cpu("1") }));
    const { summary } = capacityOf([makeNode("a"), leaving, phases]).overview();
    expect(summary.clusterScheduling.scheduledRequests.resources).toEqual({ cpu: "1200m", pods: "2" });
  });

  test("pods of negative priority are shown as a part of the requests", () => {
    const filler = makePod("filler", { node: "a", ...cpu("2"), podSpec: { priority: -1 } });
    const { scheduling } = capacityOf([karpenter, filler]).overview().summary;
    expect(scheduling.scheduledRequests.resources.cpu).toBe("3");
    expect(scheduling.negativePriorityRequests.resources.cpu).toBe("2");
    expect(capacityOf(karpenter).overview().summary.scheduling).not.toHaveProperty("negativePriorityRequests");
  });

  test("`scheduling` keeps to pooled nodes, and `clusterScheduling` has them all", () => {
    const { summary } = capacityOf([karpenter, makeNode("b"), makePod("db", { node: "b", ...cpu("2") })]).overview();
    expect(summary).toMatchObject({
      nodeCount: 2,
      unpooledNodeCount: 1,
      scheduling: { allocatable: { resources: { cpu: "4" } }, scheduledRequests: { resources: { cpu: "1" } } },
      clusterScheduling: { allocatable: { resources: { cpu: "8" } }, scheduledRequests: { resources: { cpu: "3" } } },
    });
  });

  test("gated pods are demand but not pending, and a DaemonSet's are neither", () => {
    const capacity = capacityOf([
      makePod("waits", { ...cpu("1"), unschedulable: NO_CPU }),
      makePod("gated", { ...cpu("2"), podSpec: { schedulingGates: [{ name: "quota" }] } }),
      makePod("agent", { ...cpu("4"), owner: makeDaemonSet("agent"), unschedulable: NO_CPU }),
    ]);
    expect(capacity.overview().summary).toMatchObject({
      pendingPodCount: 1,
      aggregateDemand: { resources: { cpu: "1" }, granularity: "aggregate_not_binpacked" },
    });
    expect(capacity.demand().summary).toMatchObject({ total: { podCount: 2 }, byState: { held: { podCount: 1 } } });
  });
});

describe("what was not observed", () => {
  test("without Karpenter the pool figures are absent, while zero listed pools is a real 0", () => {
    const without = capacityOf([makeNode("a")]).overview();
    expect(without).toMatchObject({ state: "not_detected", pools: [], summary: { nodeCount: 1 } });
    for (const key of [
      "poolCount",
      "scheduling",
      "unpooledNodeCount",
      "claimCount",
      "claimStages",
      "orphanedClaimCount",
    ]) {
      expect(without.summary).not.toHaveProperty(key);
    }
    const empty = capacityOf([makeNode("a")], { coverage: { NodePool: { state: "available" } } }).overview();
    expect(empty).toMatchObject({ state: "available", summary: { poolCount: 0, unpooledNodeCount: 1 } });
  });

  test("denied pods do not make a pool look empty", () => {
    const capacity = capacityOf(karpenter, { coverage: { Pod: DENIED } });
    const answers = [capacity.overview(), capacity.pool("general"), capacity.members("general", { type: "node" })];
    const keys =
      /"(scheduledRequests|aggregateUnallocatedRequests|aggregateDemand|podCount|pendingPodCount|scheduledPodCount)":/;
    expect(JSON.stringify(answers)).not.toMatch(keys);
    expect(answers[0].coverage.pods).toMatchObject({ status: "denied", reasonCode: "pods_list_denied" });
    expect(answers[1].ledger.allocatable.resources.cpu).toBe("4");
    expect(capacity.demand()).not.toHaveProperty("summary");
  });

  test("denied nodes refuse every answer, and denied pools all but the overview", () => {
    const refusal = expect.objectContaining({ code: "upstream_denied" });
    const noNodes = capacityOf(karpenter, { coverage: { Node: DENIED } });
    const noPools = capacityOf(karpenter, { coverage: { NodePool: DENIED } });
    expect(noNodes.overview).toThrow(refusal);
    for (const capacity of [noNodes, noPools]) {
      expect(() => capacity.pool("general")).toThrow(refusal);
      expect(() => capacity.members("general", { type: "node" })).toThrow(refusal);
      expect(() => capacity.demand()).toThrow(refusal);
    }
    expect(noPools.overview()).toMatchObject({
      state: "denied",
      summary: { nodeCount: 1, managers: [{ manager: "karpenter", status: "unknown" }] },
      groups: [{ id: "karpenter-nodepool/general", scaling: [{ code: "pool_not_observed" }] }],
    });
  });

  test("when the nodes fail to list, a pool's requests are still known through its claims", () => {
    const claim = makeNodeClaim("general-1", general, { reached: "Ready", node: "a" });
    const capacity = capacityOf([karpenter, claim], { coverage: { Node: { state: "error", error: "Timed out" } } });
    const pool = capacity.pool("general");
    expect(pool.ledger.scheduledRequests).toMatchObject({ resources: { cpu: "1" }, certainty: "exact" });
    expect(Object.keys({ ...pool, ...pool.ledger })).not.toEqual(
      expect.arrayContaining([expect.stringMatching(/^(nodes|composition|allocatable)$/)]),
    );
    expect(capacity.overview()).toMatchObject({ groups: [], coverage: { nodes: { reasonCode: "nodes_list_failed" } } });
  });

  test("while pools are syncing, the answers are empty", () => {
    const capacity = capacityOf(karpenter, { coverage: { NodePool: { state: "syncing" } } });
    expect(capacity.overview().summary).toEqual({ actions: [], managers: [] });
    expect(capacity.pool("general")).toBeUndefined();
    expect(capacity.demand()).toMatchObject({ state: "syncing", items: [] });
  });

  test.each([
    ["a malformed pod was skipped", { coverage: { Pod: { skipped: 1 } } }, "3"],
    ["one namespace is asked for", { namespaces: ["default"] }, "1"],
  ])("requests are a lower bound and what is left an upper bound when %s", (_name, options, requested) => {
    const other = makePod("db", { namespace: "data", node: "a", ...cpu("2") });
    expect(capacityOf([karpenter, other], options).pool("general").ledger).toMatchObject({
      allocatable: { resources: { cpu: "4" }, certainty: "exact" },
      scheduledRequests: { resources: { cpu: requested }, certainty: "lower_bound" },
      aggregateUnallocatedRequests: { certainty: "upper_bound" },
    });
  });
});

describe("usage", () => {
  const sample = (name, at = NOW) => makeNodeMetrics(name, { cpu: "1000000000n", memory: "8Gi" }, at);

  test("is measured against the sampled nodes only, and dated from the oldest sample", () => {
    const nodes = [poolNode("b", "general"), poolNode("c", "general")];
    const { ledger } = capacityOf([karpenter, nodes, sample("a"), sample("b", NOW - MINUTE)]).pool("general");
    expect(ledger.actualUsage).toMatchObject({
      coveredNodes: 2,
      totalNodes: 3,
      quantity: { resources: { cpu: "2" }, certainty: "lower_bound", asOf: "2027-03-01T11:59:00.000Z" },
      utilization: [
        { resource: "cpu", allocatable: "8", percent: 25 },
        { resource: "memory", percent: 50 },
      ],
    });
  });

  test.each([
    [[], {}, "unavailable", "node_metrics_unavailable"],
    [[], { state: "available" }, "syncing", "node_metrics_awaiting_sample"],
    [[], DENIED, "denied", "node_metrics_list_denied"],
    [[sample("a", NOW - 10 * MINUTE)], {}, "partial", "node_metrics_stale"],
  ])("says why it is missing or old (%#)", (samples, NodeMetrics, status, reasonCode) => {
    const { coverage, pools } = capacityOf([karpenter, samples], { coverage: { NodeMetrics } }).overview();
    expect(coverage.nodeMetrics).toMatchObject({ status, reasonCode });
    expect("actualUsage" in pools[0].ledger).toBe(samples.length > 0);
  });
});

test("pools come unready first, then unknown, then by how near their limit they are", () => {
  const filled = (name, used) => makeNodePool(name, { limits: { cpu: "10" }, provisioned: { cpu: used } });
  const unready = makeNodePool("z-unready", { conditions: [step("Ready", "False", 0, "Broken")] });
  const { pools } = capacityOf([
    filled("a", "1"),
    filled("b", "9"),
    filled("c", "1"),
    makeNodePool("y", { conditions: [] }),
    unready,
  ]).overview();
  expect(pools.map(({ resource }) => resource.ref.name)).toEqual(["z-unready", "y", "b", "a", "c"]);
});

test("long lists are cut after they are counted", () => {
  const overview = capacityOf([
    makeNodeClass("default"),
    Array.from({ length: 101 }, (_, index) => makeNodePool(`p${index}`)),
  ]).overview();
  expect(overview).toMatchObject({ poolsTruncated: true, summary: { poolCount: 101 } });
  expect(overview.summary.actions).toMatchObject([{ code: "pool_without_nodes", count: 101, truncated: true }]);
  expect([overview.pools.length, overview.groups.length, overview.summary.actions[0].pools.length]).toEqual([
    100, 101, 25,
  ]);
});
