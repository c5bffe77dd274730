import { expect, test } from "vitest";
import { makeDeployment, makePod, makeReplicaSet, makeStatefulSet, makeWorkload } from "../../../cli/demo/objects.ts";
import { podsOfWorkload, workloadCauseOf } from "../../../shared/resources/answers/cause.ts";
import { listResources } from "../../../shared/resources/answers/list.ts";
import { ResourceQuery } from "../../../shared/resources/answers/model.ts";
import { inventoryOf } from "../../support/inventory.ts";
import { conditions, detailOf, manifestsOf, readingOf, verdictOf } from "../../support/resources.ts";

const first = (objects, query, coverage?) =>
  listResources(ResourceQuery.parse(query), readingOf(objects, coverage)).items[0];
const down = (name, options = {}) => makeWorkload(name, { nodes: ["n"], available: 0, ...options });

function outOfMemory(pod) {
  const terminated = { exitCode: 137, reason: "OOMKilled", finishedAt: "2027-03-10T11:00:00Z", message: "log tail" };
  pod.status.containerStatuses[0].lastState = { terminated };
  return pod;
}

test("a workload with no available replica names its pods' crash, and links to one of them", () => {
  const [deployment, replicaSet, ...pods] = down("web", { waiting: "CrashLoopBackOff" });
  const objects = [deployment, replicaSet, ...pods.map(outOfMemory)];
  expect(first(objects, { kind: "Deployment" })).toMatchObject({
    health: "Progressing",
    message:
      "0 of 3 updated replicas are available. 3 pods are in CrashLoopBackOff: Container web exited with code 137 (OOMKilled)",
    cause: { reason: "CrashLoopBackOff", pods: 3, ref: { kind: "Pod", namespace: "default" } },
  });
  expect(first(objects, { kind: "ReplicaSet" })).toMatchObject({
    cause: { reason: "CrashLoopBackOff" },
    owner: { group: "apps", kind: "Deployment", namespace: "default", name: "web" },
  });
  expect(first(objects, { kind: "Deployment" }, { Pod: { state: "denied" } }).cause).toBeUndefined();
});

test.each([
  [{ waiting: "ImagePullBackOff", replicas: 1 }, "1 pod cannot start: ImagePullBackOff (container web)"],
  [
    { nodes: [], unschedulable: "0/3 nodes are available: 3 Insufficient cpu. preemption: not helpful" },
    "3 pods cannot be scheduled: 0/3 nodes are available: 3 Insufficient cpu.",
  ],
  [
    { nodes: [], podSpec: { schedulingGates: [{ name: "example.com/queue" }] } },
    "3 pods are held by a scheduling gate: example.com/queue",
  ],
  [{}, "3 pods are running but not ready"],
  [{ phase: "Pending", waiting: "ContainerCreating" }, undefined],
])("pods with %j give the cause %s", (options, message) => {
  expect(first(down("web", options), { kind: "Deployment" }).cause?.message).toBe(message);
});

test("the pods of a workload whose name starts the same are not blamed", () => {
  const objects = [...down("web"), ...down("web-api", { waiting: "CrashLoopBackOff" })];
  const ref = { group: "apps", kind: "Deployment", namespace: "default", name: "web" };
  expect(workloadCauseOf(ref, inventoryOf(objects))).toMatchObject({ reason: "NotReady", pods: 3 });
});

test("a live pod's problem comes before an evicted pod that was left behind", () => {
  const owner = makeStatefulSet("db", { available: 0 });
  const evicted = { ...makePod("db-0", { owner, node: "n" }), status: { phase: "Failed", reason: "Evicted" } };
  const objects = [owner, evicted, makePod("db-1", { owner, node: "n", waiting: "ErrImagePull" })];
  expect(first(objects, { kind: "StatefulSet" }).cause).toMatchObject({ reason: "ErrImagePull", pods: 1 });
});

test("a workload with no pods points to a quota that is used up", () => {
  const quota = (resource) =>
    manifestsOf("v1", "ResourceQuota")({}, { hard: { [resource]: "2" }, used: { [resource]: "2" } }, { name: "team" });
  const causeWith = (resource) =>
    first([makeDeployment("web", { namespace: "shop", available: 0 }), quota(resource)], { kind: "Deployment" }).cause;
  expect(causeWith("pods")).toMatchObject({ reason: "QuotaExhausted", ref: { kind: "ResourceQuota", name: "team" } });
  expect(causeWith("secrets")).toBeUndefined();
});

test("an owner that is cluster-scoped is named without a namespace, also when its kind comes from the config", () => {
  const owner = manifestsOf("example.com/v1", "Widget")({}, {}, { namespace: undefined });
  expect(first([owner, makePod("p", { owner })], { kind: "Pod" }).owner).toEqual({
    group: "example.com",
    kind: "Widget",
    name: "web",
  });
});

test("a pod keeps its last exit, also once it has recovered, and never the termination message", () => {
  const looping = outOfMemory(makePod("p", { node: "n", waiting: "CrashLoopBackOff" }));
  expect(verdictOf(looping).message).toBe("CrashLoopBackOff: Container app exited with code 137 (OOMKilled)");
  const recovered = outOfMemory(makePod("p", { node: "n" }));
  expect(verdictOf(recovered)).toEqual({ health: "Healthy" });
  expect(detailOf(recovered).lastExit).toEqual({
    container: "app",
    exitCode: 137,
    reason: "OOMKilled",
    finishedAt: "2027-03-10T11:00:00Z",
  });
});

test.each([
  ["ScalingActive=False/FailedGetResourceMetric", undefined],
  ["ScalingActive=False/ScalingDisabled", 0],
  ["ScalingActive=True/ValidMetricFound", 0],
])("an autoscaler with %s and a desired count of 0 wants %s", (condition, wanted) => {
  const status = { currentReplicas: 3, desiredReplicas: 0, ...conditions(condition) };
  const autoscaler = manifestsOf("autoscaling/v2", "HorizontalPodAutoscaler")({ maxReplicas: 5 }, status);
  expect(detailOf(autoscaler).desiredReplicas).toBe(wanted);
});

test("pods are found when their workload adopted them, or their ReplicaSet, under another name", () => {
  const top = makeDeployment("renamed");
  const set = { ...makeReplicaSet(top), metadata: { ...makeReplicaSet(top).metadata, name: "former-abc" } };
  const pods = ["former-abc-1", "made-by-hand"].map((name) => makePod(name, { owner: set }));
  const inventory = inventoryOf([top, set, ...pods, makePod("former-abc-2")]);
  const ref = { group: "apps", kind: "Deployment", namespace: "default", name: "renamed" };
  expect(podsOfWorkload(ref, inventory).map(({ name }) => name)).toEqual(["former-abc-1", "made-by-hand"]);
});
