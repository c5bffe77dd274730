import { expect, test } from "vitest";
import { makeNode, makePod } from "../../../cli/demo/objects.ts";
import { HOUR } from "../../../shared/lib/time.ts";
import { sampleLevels } from "../../../shared/planning/history/sample.ts";
import { summariseFleet } from "../../../shared/status/fleet.ts";
import { at, cluster, Fleet } from "../../support/fleet.ts";
import { inventoryOf } from "../../support/inventory.ts";

const published = () => new Fleet({ clusters: [cluster("prod", { publicName: "Europe", publishCapacity: true })] });
const machine = (name, options) => makeNode(name, { createdAt: at("00:00", "2027-01-01"), ...options });

function podOn(nodeName, { owner = "ReplicaSet", status } = {}) {
  const pod = makePod(`on-${nodeName}`, {});
  pod.metadata.ownerReferences = [{ apiVersion: "apps/v1", kind: owner, name: "owner", controller: true }];
  pod.spec = { nodeName, containers: [{ name: "app", resources: { requests: { cpu: "3", memory: "12Gi" } } }] };
  pod.status = { phase: "Running", ...status };
  return pod;
}

const stopped = Array.from({ length: 10 }, (_, index) => {
  const taints = [{ key: "node.cloudprovider.kubernetes.io/shutdown", effect: "NoSchedule" }];
  const node = machine(`stopped-${index}`, { taints });
  node.status.conditions = [{ type: "Ready", status: "Unknown", reason: "NodeStatusUnknown" }];
  return node;
});
const onStopped = (options) => stopped.map(({ metadata }) => podOn(metadata.name, options));
const running = [machine("running"), podOn("running")];

test("stopped spare nodes are no outage and no capacity", () => {
  const fleet = published().see([...running, ...stopped, ...onStopped({ owner: "DaemonSet" })]);
  expect(fleet.view.report).toMatchObject({ status: "operational", components: [{ capacity: { cpu: 75 } }] });
  expect(fleet.incidentList).toEqual([]);
  expect(summariseFleet(fleet.snapshot)[0].nodes).toMatchObject({ total: 11, ready: 1, stopped: 10 });
});

test.each([
  ["still running", {}, "major_outage"],
  ["that completed", { phase: "Succeeded" }, "operational"],
  [
    "that the shutdown ended",
    { phase: "Failed", message: "Pod was terminated in response to imminent node shutdown." },
    "major_outage",
  ],
])("stopped nodes with workload pods %s", (_, status, expected) => {
  expect(published().see([...running, ...stopped, ...onStopped({ status })]).status).toBe(expected);
});

test("a lost node still counts after its pods are deleted, until it has been ready again", () => {
  const fleet = published().see([...running, ...stopped, ...onStopped()]);
  expect(fleet.wait(HOUR).see([...running, ...stopped]).status).toBe("major_outage");
  fleet.see([...running, ...stopped.map(({ metadata }) => machine(metadata.name))]);
  expect(fleet.see([...running, ...stopped]).status).toBe("operational");
});

test("no node is taken for a spare when pods cannot be listed", () => {
  const coverage = { Pod: { state: "denied" } };
  expect(published().see([...running, ...stopped], { coverage }).status).toBe("major_outage");
});

test.each([
  { labels: { type: "virtual-kubelet" } },
  { taints: [{ key: "virtual-kubelet.io/provider", value: "azure", effect: "NoSchedule" }] },
])("a virtual node with %j, and its pods, are in no percentage or history", (marks) => {
  const objects = [...running, machine("virtual", { cpu: "192k", memory: "640Ti", ...marks }), podOn("virtual")];
  expect(published().see(objects).view.report.components[0].capacity).toEqual({ cpu: 75, memory: 75 });
  expect(sampleLevels(inventoryOf(objects)).cpu).toMatchObject({ allocatable: 4, requests: 3 });
});

test("a virtual node does not hide the loss of every machine, and alone it is enough", () => {
  const virtual = machine("virtual", { labels: { type: "virtual-kubelet" } });
  expect(published().see([virtual, machine("lost", { ready: false })]).status).toBe("major_outage");
  expect(published().see([virtual]).view.report.components).toMatchObject([
    { status: "operational", capacity: undefined },
  ]);
});

test("room on a dead or cordoned node stays in the percentage, and is given as unusable", () => {
  const figuresWith = (...objects) => summariseFleet(published().see([...running, ...objects]).snapshot)[0];
  expect(figuresWith(machine("idle")).cpu).toEqual({ requested: "3", allocatable: "8", percent: 37.5 });
  expect(figuresWith(machine("dead", { ready: false }))).toMatchObject({
    cpu: { requested: "3", allocatable: "8", percent: 37.5, unusableRoom: "4" },
    memory: { unusableRoom: "16Gi" },
  });
  expect(figuresWith(machine("drained", { cordoned: true }), podOn("drained")).cpu.unusableRoom).toBe("1");
  expect(figuresWith(...stopped).cpu).toEqual({ requested: "3", allocatable: "4", percent: 75 });
});
