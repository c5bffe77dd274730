import { expect, test } from "vitest";
import { makeAutoscalerStatus } from "../../../cli/demo/capacity/reports.ts";
import { makeDaemonSet, makeNode, makePod } from "../../../cli/demo/objects.ts";
import { nodeList } from "../../../shared/capacity/answers.ts";
import { indexCapacity } from "../../../shared/capacity/capacity-index.ts";
import { NodesQuery } from "../../../shared/capacity/model/queries.ts";
import { capacityOf, NO_CPU, NOW } from "../../support/capacity.ts";
import { inventoryOf } from "../../support/inventory.ts";

const waiting = (options = {}) => makePod("p", { unschedulable: NO_CPU, ...options });
const member = makeNode("web-1", { labels: { disk: "ssd", "eks.amazonaws.com/nodegroup": "web" } });
const groupOf = (...objects) => capacityOf(objects).demand().items[0];
const anyOf = (...values) => {
  const nodeSelectorTerms = values.map((value) => ({
    matchExpressions: [{ key: "disk", operator: "In", values: [value] }],
  }));
  return { affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } } };
};

test("the overview and the demand list give one total, whose parts add up", () => {
  const deleted = makePod("deleted");
  const capacity = capacityOf([
    member,
    waiting(),
    makePod("gated", { podSpec: { schedulingGates: [{ name: "queue" }] } }),
    makePod("agent-1", { owner: makeDaemonSet("agent"), unschedulable: NO_CPU }),
    makePod("pulling", { node: "web-1", phase: "Pending" }),
    { ...deleted, metadata: { ...deleted.metadata, deletionTimestamp: "2027-03-01T00:00:00Z" } },
    makePod("running", { node: "web-1" }),
    makePod("failed", { phase: "Failed" }),
  ]);
  const pending = { total: 5, unscheduled: 1, gated: 1, daemonSet: 1, starting: 1, terminating: 1 };
  expect(capacity.overview().summary).toMatchObject({ pending, pendingPodCount: 1 });
  expect(capacity.demand()).toMatchObject({ pending, summary: { total: { podCount: 2 } } });
  expect(capacity.demand({ pod: "default/agent-1" })).toMatchObject({
    items: [],
    daemonSets: [{ owner: { name: "agent" }, podCount: 1, schedulerReasons: [{ code: "InsufficientResource" }] }],
  });
});

test.each([
  [{ podSpec: { nodeSelector: { disk: "sdd" } } }, "no_matching_node", "disk=sdd. Its values are ssd. More nodes like"],
  [{ podSpec: { nodeSelector: { dsik: "ssd" } } }, "no_matching_node", "No node has the label dsik."],
  [{ podSpec: anyOf("hdd", "tape") }, "no_matching_node", "required node affinity"],
  [{ podSpec: anyOf("hdd", "ssd") }, "no_room", "No autoscaler was found"],
  [
    { requests: { cpu: "500" } },
    "too_large",
    "more cpu (500 cores) than the largest node that they could use has (4 cores)",
  ],
  [{ requests: { "nvidia.com/gpu": "1" } }, "too_large", "nvidia.com/gpu, which no node"],
])("without an autoscaler, a pod with %j is %s", (options, code, words) => {
  expect(groupOf(member, waiting(options)).diagnosis).toEqual({ code, message: expect.stringContaining(words) });
});

test("a taint that someone set stands in the way, and a cordon is only for a while", () => {
  const tainted = makeNode("a", { taints: [{ key: "db", effect: "NoSchedule" }] });
  expect(groupOf(tainted, waiting()).diagnosis).toMatchObject({ code: "untolerated_taint" });
  expect(groupOf(makeNode("a", { cordoned: true }), waiting()).diagnosis).toMatchObject({ code: "no_room" });
});

test("the diagnosis says what the autoscaler can do", () => {
  const messageWith = (pod, ...groups) => groupOf(member, pod, makeAutoscalerStatus(groups, 0)).diagnosis.message;
  const web = { name: "web", nodes: 1, min: 1, max: 9 };
  const huge = waiting({ requests: { cpu: "500" } });
  expect(messageWith(waiting(), web)).toContain("may add one to web");
  expect(messageWith(waiting(), { ...web, max: 1 })).toContain("at its maximum for web");
  expect(messageWith(huge, web)).toContain("would not help");
  expect(messageWith(huge, web, { name: "large", nodes: 0, min: 0, max: 2 })).toContain("has no nodes today");
});

test("a missing claim blocks its pod", () => {
  const unschedulable = '0/1 nodes are available: persistentvolumeclaim "insufficient" not found. not found';
  expect(groupOf(member, waiting({ unschedulable }))).toMatchObject({
    state: "blocked",
    diagnosis: { code: "missing_claim", message: expect.stringMatching(/"insufficient" not found\.$/) },
  });
});

test("each affinity constraint says which of the alternative terms it is in", () => {
  const { constraints } = groupOf(
    waiting({ podSpec: { nodeSelector: { a: "b" }, ...anyOf("x", "y") } }),
  ).schedulingSignature;
  expect(constraints.map(({ term }) => term)).toEqual([undefined, 0, 1]);
});

test("nodes are sorted before they are paged", () => {
  const objects = [
    ...["a", "b", "c"].map((name) => makeNode(name, { cpu: name === "b" ? "1" : "8" })),
    ...["b", "c", "c"].map((node, index) => makePod(`p-${index}`, { node })),
  ];
  const index = indexCapacity({ cluster: "prod", inventory: inventoryOf(objects), at: NOW });
  const list = (query) => nodeList(index, NodesQuery.parse({ limit: 1, ...query }));
  const first = (query) => list(query).items[0].resource.ref.name;
  expect([undefined, "-name", "-pods", "-cpu", "cpu"].map((sort) => first({ sort }))).toEqual([
    "a",
    "c",
    "c",
    "b",
    "a",
  ]);
  const cursor = list({ sort: "-cpu" }).page.nextCursor;
  expect(first({ sort: "-cpu", cursor })).toBe("c");
  expect(() => list({ sort: "pods", cursor })).toThrow("another cluster, route or set of filters");
});
