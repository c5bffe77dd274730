import { describe, expect, test } from "vitest";
import { makeNodeClaim, makeNodeClass, makeNodePool, step } from "../../../cli/demo/capacity/karpenter-objects.ts";
import { makeNodeMetrics } from "../../../cli/demo/capacity/reports.ts";
import { makeNode, makeWorkload } from "../../../cli/demo/objects.ts";
import { kindsWith } from "../../../shared/resources/registry.ts";
import { capacityOf, NOW, poolNode } from "../../support/capacity.ts";

const general = makeNodePool("general");
const base = [general, makeNodeClass("default")];
const names = ({ items }) => items.map(({ resource }) => resource.ref.name);
const codes = (capacity) => capacity.overview().summary.actions.map(({ code }) => code);

describe("the ledger", () => {
  test("`provisioned` already includes claims in flight, so they are not taken from the headroom again", () => {
    const pool = makeNodePool("general", { limits: { cpu: "20" }, provisioned: { cpu: "12", memory: "48Gi" } });
    const coming = makeNodeClaim("new", pool, { reached: "Launched", capacity: { cpu: "8" } });
    const { ledger } = capacityOf([pool, coming, poolNode("a", "general")]).pool("general");
    expect(ledger.inFlightCapacity).toMatchObject({ resources: { cpu: "8" }, certainty: "exact" });
    expect(ledger.limitHeadroom.resources).toEqual({ cpu: "8" });
  });

  test("a claim is in flight only until it has a node, fails or is ready", () => {
    const capacity = { cpu: "8" };
    const claims = [
      makeNodeClaim("joined", general, { reached: "Launched", capacity, providerID: "aws:///a" }),
      makeNodeClaim("named", general, { reached: "Registered", capacity, node: "b" }),
      makeNodeClaim("failed", general, { capacity, failure: { reason: "LaunchFailed", message: "" } }),
    ];
    const inFlight = (...more) =>
      capacityOf([base, claims, more, makeNode("a", { providerID: "aws:///a" })]).pool("general").ledger
        .inFlightCapacity;
    const unsized = makeNodeClaim("unsized", general);
    expect(inFlight()).toBeUndefined();
    expect(inFlight(unsized).certainty).toBe("unknown");
    expect(inFlight(unsized, makeNodeClaim("sized", general, { capacity })).certainty).toBe("lower_bound");
  });

  test("limit pressure has a row for each limit, and raises a fact from 80%", () => {
    const limits = { cpu: 10, memory: "10Gi", "nvidia.com/gpu": "0", pods: "100" };
    const provisioned = { cpu: "8", memory: "10Gi", "nvidia.com/gpu": "1" };
    const { ledger, facts } = capacityOf([makeNodePool("p", { limits, provisioned })]).pool("p");
    expect(ledger.limitPressure).toEqual([
      { resource: "cpu", provisioned: "8", limit: "10", percent: 80, overLimit: false },
      { resource: "memory", provisioned: "10Gi", limit: "10Gi", percent: 100, overLimit: false },
      { resource: "nvidia.com/gpu", provisioned: "1", limit: "0", overLimit: true },
      { resource: "pods", provisioned: "0", limit: "100", percent: 0, overLimit: false },
    ]);
    expect(facts.map(({ sourcePaths }) => sourcePaths[0])).toEqual(
      ["cpu", "memory", "nvidia.com/gpu"].map((name) => `spec.limits.${name}`),
    );
  });

  test("a pool with no status has a limit, but neither headroom nor pressure", () => {
    const { ledger } = capacityOf([makeNodePool("p", { limits: { cpu: "10" } })]).pool("p");
    expect(ledger).toMatchObject({ configuredLimit: { resources: { cpu: "10" } }, limitPressure: [] });
    expect(ledger).not.toHaveProperty("limitHeadroom");
  });
});

describe("membership", () => {
  test("a pool that is recreated under its old name adopts neither the old claims nor their nodes", () => {
    const old = { ...general, metadata: { ...general.metadata, uid: "the-old-pool" } };
    const capacity = capacityOf([
      base,
      makeNodeClaim("old", old, { reached: "Ready", node: "a" }),
      poolNode("a", "general"),
    ]);
    expect(capacity.pool("general")).toMatchObject({ claims: { total: 0 }, nodes: { total: 0 } });
    expect(capacity.overview().summary).toMatchObject({
      orphanedClaimCount: 1,
      unpooledNodeCount: 1,
      claimStages: { ready: 1 },
    });
  });

  test("a node follows its claim's name, then its provider id, then its label", () => {
    const capacity = capacityOf([
      base,
      makeNodePool("other"),
      [makeNodeClaim("one", general, { node: "a" }), poolNode("a", "other")],
      [
        makeNodeClaim("two", general, { providerID: "aws:///b", owner: undefined }),
        makeNode("b", { providerID: "aws:///b" }),
      ],
      [poolNode("c", "general"), poolNode("d", "other"), makeNode("e")],
    ]);
    expect(names(capacity.members("general", { type: "node" }))).toEqual(["a", "b", "c"]);
    expect(names(capacity.members("other", { type: "node" }))).toEqual(["d"]);
  });

  test.each([
    ["v1", "Unknown", "AwaitingReconciliation", "pending"],
    ["v1", "Unknown", "InsufficientInstanceCapacity", "failed"],
    ["v1", "Unknown", "SomeNewError", "failed"],
    ["v1", "False", "NotLaunched", "failed"],
    ["v1", "True", "Launched", "launched"],
    ["v1beta1", "False", "NotLaunched", "pending"],
    ["v1beta1", "False", "LaunchFailed", "failed"],
  ])("a %s claim whose launch is %s for %s is %s", (version, status, reason, stage) => {
    const conditions = [step("Launched", status, 0, reason)];
    const claim = { ...makeNodeClaim("c", general), apiVersion: `karpenter.sh/${version}`, status: { conditions } };
    expect(capacityOf([base, claim]).members("general", { type: "claim" }).items[0].claim.stage).toBe(stage);
  });

  test("members describe their node, claim and workloads", () => {
    const silent = poolNode("b", "general", { cordoned: true });
    silent.status.conditions[0].status = "Unknown";
    const capacity = capacityOf([
      base,
      [poolNode("a", "general", { zone: "eu-1a" }), silent, makeNodeMetrics("a", { cpu: "1", memory: "4Gi" }, NOW)],
      [makeNodeClaim("seen", general, { node: "a" }), makeNodeClaim("unseen", general, { node: "gone" })],
      makeWorkload("web", { nodes: ["b", "a"] }),
      makeWorkload("api", { nodes: ["a"], replicas: 1 }),
    ]);
    const [a, b] = capacity.members("general", { type: "node" }).items.map((member) => member.node);
    expect(a).toMatchObject({
      ready: true,
      zone: "eu-1a",
      podCount: 2,
      actualUsage: { quantity: { granularity: "per_node" } },
    });
    expect(b).not.toHaveProperty("ready");
    expect(
      capacity.members("general", { type: "claim" }).items.map(({ claim }) => [claim.nodeName, "node" in claim]),
    ).toEqual([
      ["a", true],
      ["gone", false],
    ]);
    expect(capacity.members("general", { type: "workload" }).items[1].workload).toMatchObject({
      owner: { group: "apps", kind: "Deployment", namespace: "default", name: "web" },
      requests: { resources: { cpu: "300m" } },
      nodes: [{ ref: { name: "a" } }, { ref: { name: "b" } }],
    });
    expect(capacity.pool("general")).toMatchObject({
      nodes: { total: 2, ready: 1, notReady: 1, cordoned: 1 },
      composition: {
        zones: [
          { value: "eu-1a", count: 1 },
          { value: "unknown", count: 1 },
        ],
      },
      workloads: { scheduledPodCount: 4, workloadCount: 2, topScheduled: [{ podCount: 3 }, { podCount: 1 }] },
    });
  });
});

test("a v1beta1 pool reads like a v1 pool", () => {
  const nodeClassRef = { apiVersion: "karpenter.k8s.aws/v1beta1", kind: "EC2NodeClass", name: "default" };
  const spec = { template: { spec: { nodeClassRef } }, disruption: { expireAfter: "48h", budgets: [{ nodes: 2 }] } };
  const capacity = capacityOf([{ ...general, apiVersion: "karpenter.sh/v1beta1", spec }, makeNodeClass("default")]);
  expect(capacity.pool("general")).toMatchObject({
    resource: { apiVersion: "karpenter.sh/v1beta1" },
    nodeClass: { reference: { group: "karpenter.k8s.aws" }, ready: true },
    configuration: { expireAfter: "48h" },
    disruption: { budgets: [{ nodes: "2", reasons: [] }] },
  });
  expect(capacity.overview().provider.apiVersionsByKind["karpenter.sh/NodePool"]).toEqual(["v1beta1"]);
});

test("a pool with zero replicas is static, and one of EKS's class means auto mode", () => {
  const pool = makeNodePool("fixed", { replicas: 0 });
  pool.spec.template.spec.nodeClassRef = { group: "eks.amazonaws.com", kind: "NodeClass", name: "default" };
  expect(capacityOf([pool]).overview()).toMatchObject({
    pools: [{ mode: "static" }],
    provider: { controllerMode: "eks_auto", features: { staticCapacity: true } },
  });
});

describe("issues", () => {
  const withNode = (...objects) => capacityOf([poolNode("a", "p"), objects]);
  const reasons = (capacity) => capacity.pool("p").issues.map(({ reason }) => reason);
  const unready = step("Ready", "False", 0, "UnhealthyDependents");

  test("a pool stays ready while its nodes fail to register, and that is an issue", () => {
    const conditions = [step("Ready", "True", 0), step("NodeRegistrationHealthy", "False", 0, "RegistrationFailed")];
    const capacity = withNode(makeNodePool("p", { conditions }), makeNodeClass("default"));
    expect(capacity.pool("p").ready).toBe(true);
    expect(codes(capacity)).toEqual(["node_registration_unhealthy"]);
  });

  test("an unready class is one action, though its pool is unready too", () => {
    const capacity = withNode(
      makeNodePool("p", { conditions: [unready] }),
      makeNodeClass("default", { fault: "No subnet" }),
    );
    expect(reasons(capacity)).toEqual(["NodePoolNotReady", "NodeClassNotReady"]);
    expect(codes(capacity)).toEqual(["nodeclass_not_ready"]);
    expect(codes(withNode(makeNodePool("p", { conditions: [unready] }), makeNodeClass("default")))).toEqual([
      "pool_not_ready",
    ]);
  });

  test("a class that is missing, not installed or denied is told apart", () => {
    expect(reasons(withNode(makeNodePool("p"), makeNodeClass("other")))).toEqual(["NodeClassNotFound"]);
    expect(reasons(withNode(makeNodePool("p")))).toEqual(["NodeClassKindNotInstalled"]);
    const {
      issues,
      nodeClass: shown,
      coverage,
    } = capacityOf([makeNodePool("p")], { coverage: { EC2NodeClass: { state: "denied" } } }).pool("p");
    expect([issues, shown.ready, coverage.nodeClasses.reasonCode]).toEqual([[], undefined, "nodeclasses_list_denied"]);
  });

  test("a class kind that the config adds is read like the built-in ones", () => {
    const reference = { group: "karpenter.example.com", kind: "ExampleNodeClass", name: "default" };
    const pool = makeNodePool("p");
    pool.spec.template.spec.nodeClassRef = reference;
    const custom = {
      ...makeNodeClass("default", { fault: "No image" }),
      apiVersion: `${reference.group}/v1`,
      kind: reference.kind,
    };
    expect(capacityOf([pool, custom]).pool("p")).toMatchObject({
      issues: [],
      coverage: { nodeClasses: { status: "unavailable" } },
    });
    expect(reasons(capacityOf([pool, custom], { kinds: kindsWith([reference]) }))).toEqual(["NodeClassNotReady"]);
  });

  test("a condition about an earlier spec says nothing", () => {
    const pool = makeNodePool("p", { conditions: [{ ...unready, observedGeneration: 1 }] });
    pool.metadata.generation = 2;
    const shown = withNode(pool, makeNodeClass("default")).pool("p");
    expect([shown.ready, shown.issues, shown.observedGeneration]).toEqual([undefined, [], 1]);
  });

  test("failed claims are one issue of their pool", () => {
    const failure = { reason: "VCPULimitExceeded", message: "Over the quota" };
    const claims = ["one", "two"].map((name) => makeNodeClaim(name, makeNodePool("p"), { failure }));
    expect(withNode(makeNodePool("p"), makeNodeClass("default"), ...claims).pool("p").issues).toMatchObject([
      { kind: "NodePool", reason: "NodeClaimProvisioningFailed", count: 2, message: "2 claims failed: Over the quota" },
    ]);
  });
});

test.each([
  ["karpenter.k8s.aws/instance-gpu-count", "Gt", ["0"], true],
  ["karpenter.k8s.aws/instance-gpu-count", "DoesNotExist", [], false],
  ["karpenter.k8s.aws/instance-category", "In", ["c", "g"], true],
  ["karpenter.k8s.aws/instance-category", "NotIn", ["g"], false],
  ["karpenter.k8s.aws/instance-family", "In", ["m7g", "i4i", "d3"], false],
  ["node.kubernetes.io/instance-type", "In", ["trn1.2xlarge"], true],
  ["node.kubernetes.io/instance-type", "In", ["a3-highgpu-8g"], true],
  ["node.kubernetes.io/instance-type", "In", ["Standard_NC6s_v3"], true],
  ["node.kubernetes.io/instance-type", "In", ["n2-standard-4"], false],
])("%s %s %j declares accelerators: %s", (key, operator, values, declared) => {
  const { facts } = capacityOf([makeNodePool("p", { requirements: [{ key, operator, values }] })]).pool("p");
  expect(facts.map(({ code }) => code)).toEqual(declared ? ["declared_accelerator_pool"] : []);
});

describe("paging", () => {
  const nodes = ["a", "b", "c"].map((name) => poolNode(name, "general"));
  const query = { type: "node", limit: "2" };
  const cursor = capacityOf([base, nodes]).members("general", query).page.nextCursor;
  const refusal = expect.objectContaining({ code: "capacity_cursor_invalid" });

  test("a new metrics sample does not end it", () => {
    const page = capacityOf([base, nodes, makeNodeMetrics("a", { cpu: "1", memory: "1Gi" }, NOW)]).members("general", {
      ...query,
      cursor,
    });
    expect([names(page), page.page]).toEqual([["c"], { hasMore: false }]);
  });

  test.each([
    ["the list has changed", [poolNode("d", "general")], {}, { cursor }],
    ["it is from another cluster", [], { cluster: "staging" }, { cursor }],
    ["it is from other namespaces", [], { namespaces: ["shop"] }, { cursor }],
    ["it is from another filter", [], {}, { cursor, type: "claim" }],
    ["it is repeated", [], {}, { cursor: [cursor, cursor] }],
    ["it is malformed", [], {}, { cursor: "x".repeat(5000) }],
  ])("a cursor is refused when %s", (_name, more, options, change) => {
    expect(() => capacityOf([base, nodes, more], options).members("general", { ...query, ...change })).toThrow(refusal);
  });
});
