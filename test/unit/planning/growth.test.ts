import { expect, test } from "vitest";
import { makeNode, makePod } from "../../../cli/demo/objects.ts";
import { apartBy, autoscalerStatus, DAEMON_SET, fitOf, HOSTNAME, inGkePool, nodePool, web } from "./fixtures.ts";

const growthOf = (objects, manifest = web()) => fitOf(manifest, objects).growth;
const GROUP = [
  makeNode("gke-main-1", { ...inGkePool("main"), cordoned: true }),
  makePod("logs", { node: "gke-main-1", owner: DAEMON_SET, requests: { cpu: "500m" } }),
  makePod("busy", { node: "gke-main-1", requests: { cpu: "3" } }),
];

test("a cluster with no autoscaler has no growth", () => expect(growthOf(GROUP)).toBeUndefined());

test("a group adds empty copies of its node, less their DaemonSets", () => {
  expect(growthOf([...GROUP, autoscalerStatus({ main: 5 })])).toEqual({
    replicas: 12,
    groups: [{ id: "gke-nodepool/main", name: "main", state: "limited", replicas: 12, limitedBy: "max_size" }],
  });
});

test.each([
  [apartBy(HOSTNAME), { state: "limited", replicas: 4 }],
  [{ nodeSelector: { disk: "ssd" } }, { state: "excluded", replicas: 0, limitedBy: "node_selector" }],
  [{ nodeSelector: { [HOSTNAME]: "gke-main-1" } }, { state: "excluded", limitedBy: "node_selector" }],
  [{ overhead: { cpu: "3" } }, { state: "excluded", limitedBy: "cpu" }],
])("a group's new nodes obey the pod's rules (%#)", (spec, group) => {
  expect(growthOf([...GROUP, autoscalerStatus({ main: 5 })], web(spec)).groups).toMatchObject([group]);
});

test("a group with no node to copy is unknown, and so is the sum", () => {
  const growth = growthOf([...GROUP, autoscalerStatus({ main: 5, spot: 10 })]);
  expect(growth.groups.map(({ state }) => state)).toEqual(["limited", "unknown"]);
  expect(growth.replicas).toBeUndefined();
});

const TAINTED = { taints: [{ key: "gpu", effect: "NoSchedule" }] };

test.each([
  [
    "has room under its limit",
    [{ cpu: "100" }, { cpu: "64" }],
    { state: "limited", replicas: 36, limitedBy: "limits.cpu" },
  ],
  ["is over its limit", [{ cpu: "100" }, { cpu: "104" }], { state: "limited", replicas: 0, limitedBy: "limits.cpu" }],
  [
    "has spent its memory",
    [{ cpu: "9", memory: "1Gi" }, { memory: "1Gi" }],
    { replicas: 0, limitedBy: "limits.memory" },
  ],
  ["may add no node", [{ nodes: "2" }, { nodes: "2" }], { replicas: 0, limitedBy: "limits.nodes" }],
  ["has no limit", [undefined, {}], { state: "unlimited" }],
  ["has not said what it holds", [{ cpu: "100" }, undefined], { state: "unknown" }],
  ["limits nothing that the pod asks for", [{ memory: "1Ti" }, {}], { state: "unknown" }],
  ["is tainted", [{ cpu: "100" }, {}, TAINTED], { state: "excluded", replicas: 0, limitedBy: "taint" }],
])("a Karpenter pool that %s", (_, settings, group) => {
  expect(growthOf([nodePool("general", ...settings)]).groups).toMatchObject([group]);
});

test("a pool is not counted on for a device that it shows no sign of", () => {
  const pools = [nodePool("general", { cpu: "100" }, {}), nodePool("gpu", { "nvidia.com/gpu": "8" }, {})];
  const { groups } = growthOf(pools, web({ containers: [{ resources: { limits: { "nvidia.com/gpu": 2, cpu: 1 } } }] }));
  expect(groups).toMatchObject([{ state: "unknown" }, { replicas: 4, limitedBy: "limits.nvidia.com/gpu" }]);
});
