import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { makeNode, makePod } from "../../cli/demo/objects.ts";
import { startControlPlane } from "../support/control-plane.ts";
import { eventually } from "../support/fleetlamp.ts";
import { watchControlPlane } from "../support/real-fleetlamp.ts";

const ZONE = "topology.kubernetes.io/zone";
const SLOTS = { pods: "4" };
const OURS = "labelSelector: {matchLabels: {app: web}}";
const PODS = "/api/v1/namespaces/default/pods";

let plane;
let lamp;

beforeAll(async () => {
  plane = await startControlPlane({ scheduler: true, controllers: true });
  const evicting = [{ key: "node.kubernetes.io/not-ready", effect: "NoExecute" }];
  await plane.apply(
    makeNode("a1", { zone: "a", cpu: "2", allocatable: { ...SLOTS, "nvidia.com/gpu": "3" } }),
    makeNode("a2", { zone: "a", cpu: "2", allocatable: SLOTS }),
    makeNode("b1", { zone: "b", cpu: "1", allocatable: SLOTS, taints: evicting }),
    makeNode("c1", { zone: "c", cpu: "2", allocatable: SLOTS, cordoned: true }),
  );
  const ports = [{ containerPort: 80, hostPort: 80, hostIP: "10.0.0.1" }];
  const containers = [{ name: "proxy", image: "proxy", ports, resources: { requests: { cpu: "2500m" } } }];
  const resident = { namespace: "kube-system", node: "a2", container: "proxy", podSpec: { containers } };
  await plane.apply(makePod("overcommitting", resident));
  const { status: _, ...huge } = makePod("huge", { namespace: "kube-system", requests: { cpu: "64" } });
  await plane.apply(huge);
  await eventually(async () => {
    expect(isRefused(await plane.request("GET", "/api/v1/namespaces/kube-system/pods/huge"))).toBe(true);
  });
  lamp = await watchControlPlane(plane);
});

afterEach(() => plane.removeWorkloads("default"));

afterAll(async () => {
  await lamp?.close();
  await plane?.stop();
});

const isRefused = ({ status }) => status.conditions?.some(({ reason }) => reason === "Unschedulable") === true;

/** As a chart renders it, with comments and a Service. */
const chart = (kind, container, podField) => `---
# Source: web/templates/service.yaml
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {ports: [{port: 80}]}
---
apiVersion: apps/v1
kind: ${kind}
metadata:
  name: web
spec:
  ${kind === "Deployment" ? "replicas: 16" : ""}
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      creationTimestamp: null
      labels: {app: web}
    spec:
      ${podField}
      containers:
      - name: web
        image: nginx
        ${container}
`;

const apart = (key) =>
  `affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: ${key}, ${OURS}}]}}`;
const spread = (more) =>
  `topologySpreadConstraints: [{topologyKey: ${ZONE}, whenUnsatisfiable: DoNotSchedule, ${OURS}, ${more}}]`;
const HALF = "resources: {requests: {cpu: .5}}";
const init = (more) => `initContainers: [{name: init, image: init, resources: {limits: {cpu: 1}}, ${more}}]`;

test.each([
  ["no requests", "resources: {}", "", 11],
  ["a request of zero under a limit", "resources: {requests: {cpu: 0}, limits: {cpu: 2}}", "", 11],
  ["limits only", "resources: {limits: {cpu: 1, memory: 1e9}}", "", 3],
  ["a GPU", "resources: {limits: {nvidia.com/gpu: 1}}", "", 3],
  ["a larger init container", HALF, init(""), 3],
  ["a sidecar", HALF, init("restartPolicy: Always"), 1],
  ["pod-level limits", "", "resources: {limits: {cpu: 1}}", 3],
  ["a host port on every address", "ports: [{containerPort: 80, hostPort: 80, hostIP: 0.0.0.0}]", "", 2],
  ["a host port on another address", "ports: [{containerPort: 80, hostPort: 80, hostIP: 10.0.0.2}]", "", 3],
  ["the host's network", "ports: [{containerPort: 80}]", "hostNetwork: true", 2],
  ["one replica a node", "", apart("kubernetes.io/hostname"), 3],
  ["one replica a zone", "", apart(ZONE), 2],
  ["a spread that counts a cordoned zone", "", spread("maxSkew: 1"), 2],
  ["a spread with too few domains", "", spread("maxSkew: 2, minDomains: 3, nodeTaintsPolicy: Honor"), 4],
  ["a tolerated cordon", HALF, "tolerations: [{key: node.kubernetes.io/unschedulable, operator: Exists}]", 10],
  ["a DaemonSet", HALF, "", 3, "DaemonSet"],
])("the controllers and the scheduler agree on %s", async (_, container, podField, replicas, kind = "Deployment") => {
  const manifest = chart(kind, container, podField);
  await lamp.refresh("real");
  const answer = await lamp.post("/api/clusters/real/capacity/fit", manifest);
  expect(answer).toMatchObject({ replicas, certainty: "exact", unmodelled: [] });

  await plane.kubectl(["apply", "--filename=-"], manifest);
  await eventually(async () => {
    const { items } = await plane.request("GET", PODS);
    const bound = items.filter(({ spec }) => spec.nodeName);
    const refused = items.filter(isRefused);
    expect([bound.length, refused.length]).toEqual([replicas, (kind === "Deployment" ? 16 : 4) - replicas]);
  });
});
