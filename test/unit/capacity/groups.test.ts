import { describe, expect, test } from "vitest";
import { makeNodePool } from "../../../cli/demo/capacity/karpenter-objects.ts";
import { autoscalerConfigMap, makeAutoscalerStatus } from "../../../cli/demo/capacity/reports.ts";
import { makeNode } from "../../../cli/demo/objects.ts";
import { parseAutoscalerReport } from "../../../shared/capacity/groups/autoscaler-report.ts";
import { ceilingsOf } from "../../../shared/capacity/groups/ceilings.ts";
import { formatAmounts } from "../../../shared/kubernetes/amounts.ts";
import { HOUR } from "../../../shared/lib/time.ts";
import { capacityOf, NOW, poolNode } from "../../support/capacity.ts";
import { inventoryOf } from "../../support/inventory.ts";

const GKE = "cloud.google.com/gke-nodepool";
const EKS = "eks.amazonaws.com/nodegroup";
const member = (name, label, group) => makeNode(name, { labels: { [label]: group } });
const child = (name, more = {}) => ({ name, nodes: 1, min: 1, max: 4, ...more });
const overview = (...objects) => capacityOf(objects).overview();

test.each([
  [GKE, "gke", "gke-nodepool", "gke_autoscaler", true],
  [EKS, "eks", "eks-nodegroup", "cluster_autoscaler", true],
  ["kubernetes.azure.com/agentpool", "aks", "aks-agentpool", "aks_autoscaler", false],
  ["kops.k8s.io/instancegroup", "kops", "kops-instancegroup", "cluster_autoscaler", false],
  ["doks.digitalocean.com/node-pool", "doks", "doks-nodepool", "cluster_autoscaler", false],
  ["alibabacloud.com/nodepool-id", "ack", "ack-nodepool", "cluster_autoscaler", false],
  ["lke.linode.com/pool-id", "lke", "lke-pool", "cluster_autoscaler", false],
  ["k8s.scaleway.com/pool-name", "scaleway", "scaleway-pool", "cluster_autoscaler", false],
])(
  "%s makes a group, which has a manager once the autoscaler names it",
  (label, platform, prefix, manager, managerValidated) => {
    const [alone] = overview(member("web-1", label, "web")).groups;
    expect(alone).toMatchObject({
      id: `${prefix}/web`,
      platform,
      managerValidated: false,
      scaling: [{ code: "no_manager_detected" }],
    });
    expect(alone).not.toHaveProperty("manager");
    expect(overview(member("web-1", label, "web"), makeAutoscalerStatus([child("web")], NOW))).toMatchObject({
      groups: [{ manager, managerValidated, scaling: [{ code: "bounds" }, { code: "target" }] }],
      summary: { managers: [{ manager, groupCount: 1, status: "healthy" }] },
    });
  },
);

test("Karpenter wins a node, an empty pool is a group, and a node with no or two other labels is unattributed", () => {
  const both = makeNode("c", { labels: { [GKE]: "x", [EKS]: "y" } });
  const { groups, summary } = overview(
    makeNodePool("empty"),
    makeNodePool("k"),
    poolNode("a", "k", { labels: { [EKS]: "y" } }),
    makeNode("b"),
    both,
  );
  expect(groups.map(({ id, nodeCount }) => [id, nodeCount])).toEqual([
    ["karpenter-nodepool/empty", 0],
    ["karpenter-nodepool/k", 1],
  ]);
  expect(summary.unattributedNodeCount).toBe(2);
});

describe("joining the autoscaler's groups", () => {
  test("GKE truncates their names, so they join through their nodes and their bounds add up", () => {
    const url = "https://www.googleapis.com/compute/v1/projects/p/zones/z/instanceGroups/";
    const { groups } = overview(
      member("gke-prod-high-memory-wo-1a2b-x1", GKE, "high-memory-workers"),
      member("gke-prod-high-memory-wo-3c4d-x2", GKE, "high-memory-workers"),
      member("gke-prod-high-memory-wo-9f9f-x3", GKE, "high-memory-wo"),
      makeAutoscalerStatus(
        ["3c4d", "1a2b"].map((hash) => child(`${url}gke-prod-high-memory-wo-${hash}-grp`)),
        NOW,
      ),
    );
    expect(groups).toMatchObject([
      { name: "high-memory-wo", children: [], scaling: [{ code: "bounds_not_published" }] },
      {
        children: [{ id: "gke-prod-high-memory-wo-1a2b-grp" }, { id: "gke-prod-high-memory-wo-3c4d-grp" }],
        scaling: [{ summary: "2 to 8 nodes" }, { summary: "Wants 2 nodes" }],
      },
    ]);
  });

  test("EKS's join by name, but never make a group up; nor does a name that fits two groups join either", () => {
    const id = "0ac8f1d2-0b7e-4c59-93aa-51e0c27d84b6";
    const status = makeAutoscalerStatus([child(`eks-web-a-${id}`), child(`eks-idle-${id}`), child("ip-10")], NOW);
    const { groups, orphanAutoscalerGroups } = overview(
      member("ip-10-1", EKS, "web"),
      member("ip-10-2", EKS, "web-a"),
      status,
    );
    expect(groups.map(({ children }) => children.length)).toEqual([0, 1]);
    expect(orphanAutoscalerGroups.map((orphan) => orphan.id)).toEqual([`eks-idle-${id}`, "ip-10"]);
  });

  test("an empty `backoffInfo` is no backoff, and a status that is hours old can be healthy", () => {
    const { summary, orphanAutoscalerGroups, coverage } = overview(
      makeAutoscalerStatus([child("idle")], NOW - 9 * HOUR),
    );
    expect(orphanAutoscalerGroups[0]).not.toHaveProperty("backoff");
    expect(summary.managers).toEqual([{ manager: "cluster_autoscaler", groupCount: 0, status: "healthy" }]);
    expect(coverage.autoscalerStatus.observedAt).toBe("2027-03-01T03:00:00.000Z");
  });

  test("a backoff degrades the manager, even an orphan's", () => {
    const backoff = { errorCode: "QUOTA_EXCEEDED", errorMessage: "No cores left" };
    expect(overview(makeAutoscalerStatus([child("idle", { backoff })], NOW)).summary.managers).toMatchObject([
      { status: "degraded", detail: "idle is backing off: No cores left" },
    ]);
  });

  test.each([
    [[], { state: "denied" }, "denied", "autoscaler_status_configmap_denied"],
    [[], { state: "error" }, "error", "autoscaler_status_read_failed"],
    [[autoscalerConfigMap("nodeGroups: [")], {}, "error", "autoscaler_status_parse_failed"],
    [[autoscalerConfigMap("hello")], {}, "error", "autoscaler_status_parse_failed"],
  ])("a status that cannot be read is not taken for no autoscaler (%#)", (objects, ConfigMap, status, reasonCode) => {
    expect(capacityOf([member("a", EKS, "web"), objects], { coverage: { ConfigMap } }).overview()).toMatchObject({
      coverage: { autoscalerStatus: { status, reasonCode } },
      groups: [{ scaling: [{ code: "manager_detection_unavailable" }] }],
      summary: { managers: [] },
    });
  });
});

describe("the autoscaler's report", () => {
  const parsed = (status) => JSON.parse(JSON.stringify(parseAutoscalerReport(status)));

  test("empty groups have null probe times or no node counts, which stay absent", () => {
    const { at, groups } = parsed(`time: 2027-03-01 11:58:19.5 +0000 UTC
autoscalerStatus: Running
nodeGroups:
- name: gke
  health: { status: Healthy, cloudProviderTarget: 0, minSize: 0, maxSize: 3, lastProbeTime: null }
- name: eks
  health: { maxSize: 2, lastProbeTime: "0001-01-01T00:00:00Z" }
  scaleUp: { status: Backoff, backoffInfo: {} }`);
    expect(at).toBe(Date.parse("2027-03-01T11:58:19.500Z"));
    expect(groups).toEqual([
      { id: "eks", name: "eks", maxSize: 2, backoff: {} },
      { id: "gke", name: "gke", health: "Healthy", target: 0, minSize: 0, maxSize: 3 },
    ]);
  });

  test.each(["\n", "\r\n"])("the text format is read, with Go's monotonic clock in its times (%j)", (newline) => {
    const text = `Cluster-autoscaler status at 2027-03-01 12:58:19.123456789 +0100 CET m=+123.4:
Cluster-wide:
  Health:      Unhealthy (ready=2 unready=7 registered=9 longUnregistered=0)
  ScaleUp:     NoActivity (ready=2 registered=9)

NodeGroups:
  Name:        web
  Health:      Healthy (unready=1 (resourceUnready=5) ready=2 longUnregistered=8 registered=3 cloudProviderTarget=4 (minSize=0, maxSize=6))
               LastProbeTime:      2027-03-01 11:58:00 +0000 UTC m=+100.1
  ScaleUp:     Backoff (ready=9 cloudProviderTarget=9)
               LastProbeTime:      2027-03-01 11:00:00 +0000 UTC

  Name:        zero
  Health:      Healthy (ready=0 registered=0)
  ScaleDown:   NoCandidates (candidates=0)
               LastProbeTime:      2027-03-01 11:00:00 +0000 UTC
`;
    const sizes = { readyNodes: 2, totalNodes: 3, target: 4, minSize: 0, maxSize: 6 };
    expect(parsed(text.replaceAll("\n", newline))).toEqual({
      at: Date.parse("2027-03-01T11:58:19.123Z"),
      running: true,
      health: "Unhealthy",
      scaleUp: "NoActivity",
      groups: [
        { id: "web", name: "web", health: "Healthy", ...sizes, backoff: {}, asOf: "2027-03-01T11:58:00.000Z" },
        { id: "zero", name: "zero", health: "Healthy", readyNodes: 0, totalNodes: 0 },
      ],
    });
  });

  test("an autoscaler that is initializing is there, but of unknown health", () => {
    expect(overview(autoscalerConfigMap("Initializing")).summary.managers).toMatchObject([{ status: "unknown" }]);
  });
});

test("each group's ceiling follows its limits or its bounds", () => {
  const groups = ceilingsOf(
    inventoryOf([
      makeNodePool("a", {
        limits: { cpu: "10", memory: "8Gi", nodes: "5" },
        provisioned: { cpu: "4", memory: "9Gi", nodes: "2" },
      }),
      makeNodePool("b"),
      makeNodePool("c", { replicas: 2 }),
      makeNodePool("d", { limits: { cpu: "10" } }),
      member("scaled-1", EKS, "e"),
      member("still-1", EKS, "f"),
      makeAutoscalerStatus([child("scaled")], NOW),
    ]),
  );
  expect(groups.map(({ growth }) => growth)).toEqual(["limited", "unlimited", "fixed", "unknown", "limited", "fixed"]);
  expect([formatAmounts(groups[0].headroom), groups[0].spareNodes, groups[4].spareNodes]).toEqual([
    { cpu: "6", memory: "0" },
    3,
    3,
  ]);
});
