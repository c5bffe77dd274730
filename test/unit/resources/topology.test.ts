import { expect, test } from "vitest";
import { makeDeployment, makeNode, makePod, makeWorkload } from "../../../cli/demo/objects.ts";
import { Topology } from "../../../shared/resources/answers/model.ts";
import { topologyOf } from "../../../shared/resources/answers/topology.ts";
import { manifestsOf, readingOf } from "../../support/resources.ts";

const argo = manifestsOf("argoproj.io/v1alpha1", "Application");
const web = (labels?) => makeWorkload("web", { namespace: "shop", nodes: ["n"], replicas: 2, labels });
const WEB = ["1 Deployment Healthy", "2 ReplicaSet Healthy", "3 Pod Healthy", "3 Pod Healthy"];
const ref = { group: "apps", kind: "Deployment", namespace: "shop", name: "web" };

function topology(owner, others) {
  const query = { kind: owner.kind, ...owner.metadata };
  return Topology.parse(topologyOf(query, readingOf([owner, ...others]), ({ name }) => name === "here"));
}
const outline = (owner, others) =>
  topology(owner, others).spec.resources.map(({ depth, ref, health }) => `${depth} ${ref.kind} ${health}`);

test("a Deployment owns its ReplicaSet, which owns its pods", () => {
  const [owner, ...rest] = web();
  const { resources } = topology(owner, [...rest, ...makeWorkload("cart", { namespace: "shop" })]).spec;
  expect(resources.map(({ parent }) => parent.kind)).toEqual(["Deployment", "ReplicaSet", "ReplicaSet"]);
});

test("a namesake inherits nothing", () => {
  const [owner, ...rest] = web();
  expect(outline({ ...owner, metadata: { ...owner.metadata, uid: "another" } }, rest)).toEqual([]);
});

test("a node owns its static pods, in any namespace", () => {
  expect(outline(makeNode("n"), [makePod("etcd", { node: "n", owner: makeNode("n") }), ...web()])).toEqual([
    "1 Pod Healthy",
  ]);
});

test("an Application's resources are looked up here, but taken on its word elsewhere", () => {
  const resources = [
    { ...ref, health: { status: "Degraded" } },
    { ...ref, name: "gone" },
    { kind: "Secret", name: "tls" },
  ];
  const to = (name) => argo({ destination: { name } }, { resources });
  expect(outline(to("here"), web())).toEqual([...WEB, "1 Deployment Missing", "1 Secret undefined"]);
  expect(outline(to("there"), web())).toEqual([
    "1 Deployment Degraded",
    "1 Deployment undefined",
    "1 Secret undefined",
  ]);
});

test("an Application that manages itself ends there", () => {
  const resources = [{ group: "argoproj.io", kind: "Application", namespace: "shop", name: "web" }];
  expect(outline(argo({ destination: { name: "here" } }, { resources }), [])).toEqual([]);
});

test("Flux owns what it labelled, in any namespace", () => {
  const owner = manifestsOf("helm.toolkit.fluxcd.io/v2", "HelmRelease")({}, {}, { namespace: "flux-system" });
  const labels = { "helm.toolkit.fluxcd.io/name": "web", "helm.toolkit.fluxcd.io/namespace": "flux-system" };
  expect(outline(owner, [...web(labels), makeDeployment("cart")])).toEqual(WEB);
});

test("KubeVela owns what it applied here", () => {
  const applied = { ...ref, apiVersion: "apps/v1" };
  const appliedResources = [applied, { ...applied, name: "far", cluster: "edge" }];
  expect(outline(manifestsOf("core.oam.dev/v1beta1", "Application")({}, { appliedResources }), web())).toEqual(WEB);
});

test("an app.k8s.io Application owns the kinds that it selects", () => {
  const spec = { selector: { matchLabels: { app: "web" } }, componentKinds: [{ group: "apps", kind: "Deployment" }] };
  expect(outline(manifestsOf("app.k8s.io/v1beta1", "Application")(spec), web({ app: "web" }))).toEqual(WEB);
});

test("a huge owner is cut short, and says so", () => {
  const [owner, ...rest] = makeWorkload("web", { replicas: 2100 });
  const { spec, truncated } = topology(owner, rest);
  expect([spec.resources.length, truncated]).toEqual([2000, true]);
});

test("a name that two groups share asks for the group", () => {
  expect(() => topology(argo(), [manifestsOf("core.oam.dev/v1beta1", "Application")()])).toThrow('Give "group"');
});
