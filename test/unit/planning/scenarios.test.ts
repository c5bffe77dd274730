import { expect, test } from "vitest";
import { stringify } from "yaml";
import { makeDeployment, makeNode, makeWorkload } from "../../../cli/demo/objects.ts";
import { clusterScenario } from "../../../shared/planning/scenarios/cluster-scenario.ts";
import { ScenarioReport } from "../../../shared/planning/scenarios/model.ts";
import { readScenario } from "../../../shared/planning/scenarios/steps.ts";
import { inventoryOf } from "../../support/inventory.ts";
import { apartBy, askFleet, autoscalerStatus, HOSTNAME, inGkePool, nodePool, spreadBy, web, ZONE } from "./fixtures.ts";

const nodes = (count, options = {}, prefix = "node") =>
  Array.from({ length: count }, (_, n) => makeNode(`${prefix}-${n}`, { cpu: "4", zone: "abc"[n % 3], ...options }));
const namesOf = (list) => list.map(({ metadata }) => metadata.name);
const running = (name, replicas, on, more = {}) =>
  makeWorkload(name, { namespace: "shop", replicas, nodes: namesOf(on), requests: { cpu: "1" }, ...more });
const scale = (factor, more = {}) => ({ scale: { namespace: "shop", factor, ...more } });
const add = (...objects) => ({ add: { manifest: objects.map((object) => stringify(object)).join("---\n") } });
const sized = (name, replicas, cpu, podSpec?) => makeDeployment(name, { replicas, requests: { cpu }, podSpec });

async function ask(objects, steps, coverage?) {
  const report = await askFleet({ steps }, { main: inventoryOf(objects.flat(), coverage) });
  return ScenarioReport.parse(report).clusters[0];
}

const autoscaler = (name, maxReplicas) => ({
  apiVersion: "autoscaling/v2",
  kind: "HorizontalPodAutoscaler",
  metadata: { name, namespace: "shop" },
  spec: { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name }, maxReplicas },
});
const quota = (hard, used) => ({
  apiVersion: "v1",
  kind: "ResourceQuota",
  metadata: { name: "team", namespace: "shop" },
  status: { hard, used },
});

test("workloads that each have room lack it together, and the answer says how many nodes would do", async () => {
  const five = nodes(5, inGkePool("main"));
  const apps = ["a", "b", "c", "d", "e"].map((name, index) => running(name, 2, [five[index]]));
  expect(await ask([five, ...apps], [scale(3, { name: "Deployment/a" })])).toMatchObject({ verdict: "fits", added: 4 });
  expect(await ask([five, ...apps], [scale(3)])).toMatchObject({
    verdict: "fails",
    added: 20,
    placed: 10,
    shortfall: { cpu: "10" },
    newNodes: [{ pool: "main", nodes: 3, withinLimit: 0 }],
  });
});

test("the room of a cordoned or tainted node does not lessen the shortfall", async () => {
  const [open] = nodes(1);
  const closed = [makeNode("x", { cordoned: true }), makeNode("y", { taints: [{ key: "gpu", effect: "NoSchedule" }] })];
  expect(await ask([open, closed, running("web", 2, [open])], [scale(3)])).toMatchObject({ shortfall: { cpu: "2" } });
});

test("factors multiply, round up, and select by label", async () => {
  const cluster = [nodes(9), running("web", 10, nodes(9)), running("db", 1, nodes(9))];
  expect((await ask(cluster, [scale(1.1, { name: "web" })])).added).toBe(1);
  expect((await ask(cluster, [scale(1.5, { selector: "app.kubernetes.io/name=db" })])).added).toBe(1);
  expect((await ask(cluster, [scale(2), scale(3, { name: "db" })])).added).toBe(15);
});

test("an autoscaler's maximum caps a workload, which is then at risk at best", async () => {
  const cluster = [nodes(3), running("web", 2, nodes(3)), autoscaler("web", 4)];
  expect(await ask(cluster, [scale(2)])).toMatchObject({ verdict: "fits", capped: [] });
  expect(await ask(cluster, [scale(3)])).toMatchObject({
    verdict: "at_risk",
    added: 2,
    placed: 2,
    capped: [{ ref: { kind: "Deployment", name: "web" }, wanted: 6, max: 4, by: "autoscaler" }],
  });
  const blind = await ask(cluster, [scale(3)], { HorizontalPodAutoscaler: { state: "denied" } });
  expect(blind).toMatchObject({ verdict: "at_risk", unmodelled: ["autoscalers"] });
});

test("the workloads of a namespace share its quota, on limits too", async () => {
  const podSpec = { containers: [{ name: "app", resources: { requests: { cpu: "1" }, limits: { cpu: "2" } } }] };
  const apps = ["a", "b"].map((name) => running(name, 1, nodes(3), { podSpec }));
  expect(
    await ask([nodes(3), ...apps, quota({ "limits.cpu": "10" }, { "limits.cpu": "4" })], [scale(3)]),
  ).toMatchObject({
    verdict: "at_risk",
    added: 3,
    capped: [{ ref: { name: "b" }, wanted: 3, max: 2, by: "quota", name: "team" }],
  });
});

test("a quota is shared evenly, rather than spent by the first workload", async () => {
  const apps = ["a", "b"].map((name) => running(name, 1, nodes(3)));
  const { capped } = await ask([nodes(3), ...apps, quota({ pods: "6" }, { pods: "2" })], [scale(5)]);
  expect(capped.map(({ max }) => max)).toEqual([3, 3]);
});

test("replicas that are still waiting, or were never created, need a place too", async () => {
  expect(await ask([nodes(1), running("web", 2, [])], [scale(3)])).toMatchObject({ verdict: "fails", added: 6 });
  const alone = makeDeployment("web", { namespace: "shop", replicas: 2, requests: { cpu: "1" } });
  expect(await ask([nodes(1), alone], [scale(2)])).toMatchObject({ verdict: "at_risk", unmodelled: ["pod_template"] });
});

test.each([
  [5, "fits_with_growth", 2],
  [4, "fails", 1],
])("a group with a maximum of %i nodes gives %s", async (max, verdict, withinLimit) => {
  const three = nodes(3, inGkePool("main"), "gke-main");
  const answer = await ask([three, running("web", 6, three), autoscalerStatus({ main: max })], [scale(3)]);
  expect(answer).toMatchObject({ verdict, placed: 6, newNodes: [{ pool: "main", nodes: 2, withinLimit }] });
});

test("a spread over zones grows the groups of every zone together", async () => {
  const three = ["a", "b", "c"].map((zone) => makeNode(`gke-${zone}-0`, { cpu: "4", zone, ...inGkePool(zone) }));
  const podSpec = spreadBy([ZONE], { "app.kubernetes.io/name": "web" });
  const cluster = [three, running("web", 12, three, { podSpec }), autoscalerStatus({ a: 9, b: 9, c: 9 })];
  expect(await ask(cluster, [scale(3)])).toMatchObject({
    verdict: "fits_with_growth",
    newNodes: ["a", "b", "c"].map((pool) => ({ pool, nodes: 2 })),
  });
});

test("a Karpenter pool grows up to its limit, and may launch a larger node than it has", async () => {
  const one = nodes(1, { labels: { "karpenter.sh/nodepool": "general" } });
  const cluster = (cpu) => [one, running("web", 4, one), nodePool("general", { cpu }, { cpu: "4" })];
  expect((await ask(cluster("12"), [scale(3)])).verdict).toBe("fits_with_growth");
  expect((await ask(cluster("11"), [scale(3)])).verdict).toBe("fails");
  expect(await ask(cluster("100"), [add(sized("big", 1, "8"))])).toMatchObject({ verdict: "at_risk", placed: 0 });
});

test("a chart's workloads are added together, and their rules apply to each other", async () => {
  const apart = apartBy(HOSTNAME, { "app.kubernetes.io/name": "a" });
  const chart = add(sized("a", 2, "1", apart), sized("b", 1, "1", apart), { apiVersion: "v1", kind: "Service" });
  expect(await ask([nodes(3)], [chart])).toMatchObject({ added: 3, unplaced: [], verdict: "fits" });
  expect(await ask([nodes(2)], [chart])).toMatchObject({
    unplaced: [{ replicas: 1, limitedBy: "pod_anti_affinity" }],
    newNodes: [{ nodes: 1 }],
  });
});

test("a field that the schema lacks is refused, or with validate: false puts the verdict in doubt", async () => {
  const { manifest } = add(web({ newerField: 1 })).add;
  await expect(ask([nodes(1)], [{ add: { manifest } }])).rejects.toThrow("add validate: false to the step");
  const answer = await ask([nodes(1)], [{ add: { manifest, validate: false } }]);
  expect(answer).toMatchObject({ verdict: "at_risk", unmodelled: ["unknown_fields"] });
});

test("a DaemonSet needs room on each of its nodes", async () => {
  const two = nodes(2);
  const answer = await ask([two, running("full", 4, [two[0]])], [add(web({}, "DaemonSet"))]);
  expect(answer).toMatchObject({ verdict: "fails", added: 2, placed: 1, unplaced: [{ limitedBy: "cpu" }] });
  expect(answer.newNodes).toBeUndefined();
});

test("room that lies in pieces too small is a proof", async () => {
  const answer = await ask([nodes(3)], [add(sized("a", 2, "2500m"), sized("b", 2, "2500m"))]);
  expect(answer).toMatchObject({ verdict: "fails", placed: 3 });
  expect(answer.shortfall).toBeUndefined();
});

test("a packing that needs a good order is only at risk", async () => {
  const answer = await ask([nodes(2)], [add(sized("small", 2, "1"), sized("large", 1, "4"))]);
  expect(answer).toMatchObject({ verdict: "at_risk", summary: expect.stringContaining("good order") });
});

test("a zone's pods move together with the new load, and its spread still counts the zone", async () => {
  const three = nodes(3);
  const lose = { lose: { zone: "a" } };
  const cluster = [three, running("web", 3, three)];
  expect(await ask(cluster, [lose, scale(2)])).toMatchObject({ verdict: "fits", added: 4, displaced: 1 });
  expect(await ask(cluster, [lose, scale(3)])).toMatchObject({ verdict: "fails", shortfall: { cpu: "1" } });
  const podSpec = spreadBy([ZONE], { "app.kubernetes.io/name": "web" });
  expect(await ask([three, running("web", 3, three, { podSpec })], [lose])).toMatchObject({
    verdict: "fails",
    unplaced: [{ limitedBy: "topology_spread" }],
  });
});

test("a search that gives up says so", () => {
  const question = { ...readScenario(stringify({ steps: [scale(3)] })), takenOver: new Map() };
  const { answer } = clusterScenario(question, inventoryOf([...nodes(3), ...running("web", 3, nodes(3))]), 1);
  expect(answer).toMatchObject({ verdict: "unknown", placed: undefined, summary: expect.stringContaining("bound") });
});

const site = (...workloads) => inventoryOf([...nodes(6), ...workloads.flat()]);
const LOSE_US = { steps: [{ lose: { cluster: "us" } }] };

test("a lost cluster's replicas go to those that run the application, in proportion", async () => {
  const dns = running("dns", 2, nodes(6), { namespace: "kube-system" });
  const renamed = JSON.parse(JSON.stringify(running("web", 2, nodes(6))).replaceAll('"name":"web', '"name":"ap-web'));
  const fleet = {
    us: site(running("web", 6, nodes(6)), dns),
    eu: site(running("web", 4, nodes(6)), dns),
    ap: site(renamed),
  };
  const report = await askFleet(LOSE_US, { ...fleet, idle: site() });
  expect(report).toMatchObject({ verdict: "fits", lost: [{ cluster: "us", moved: 6, stranded: [] }] });
  expect(report.clusters.map(({ cluster, added }) => `${cluster} ${added}`)).toEqual(["eu 4", "ap 2", "idle 0"]);
});

test("a workload that no other cluster runs is stranded", async () => {
  const [app, ledger] = ["web", "ledger"].map((name) => running(name, 2, nodes(6)));
  expect(await askFleet(LOSE_US, { us: site(app, ledger), eu: site(app) })).toMatchObject({
    verdict: "at_risk",
    lost: [{ stranded: [{ ref: { name: "ledger" }, replicas: 2 }] }],
  });
  expect((await askFleet(LOSE_US, { us: site(app) })).verdict).toBe("fails");
});

test("a cluster that is unread or out of date has no verdict", async () => {
  const eu = site(running("web", 2, nodes(6)));
  const us = inventoryOf([], { Pod: { state: "denied" } });
  for (const question of [LOSE_US, { steps: [scale(2)] }]) {
    expect((await askFleet(question, { us, eu })).verdict).toBe("unknown");
  }
  expect((await askFleet({ steps: [scale(2)] }, { eu }, { stale: true })).verdict).toBe("unknown");
});

test.each([
  ["steps: [{scale: {namespace: shpo, factor: 2}}]", "steps[0].scale: No workload with replicas matches"],
  ["steps: [{lose: {zone: aa}}]", 'Did you mean "a"?'],
  ["steps: [{lose: {node: gone}}]", 'is called "gone"'],
  ["steps: [{lose: {cluster: mian}}]", 'Did you mean "main"?'],
  ["clusters: {env: prod}\nsteps: [{scale: {factor: 2}}]", "has these labels"],
  [
    "steps:\n  - scale:\n      namepsace: shop\n      factor: 2",
    'Line 3: steps[0].scale.namepsace is not a setting. Did you mean "namespace"?',
  ],
  ["steps:\n  - scale:\n      namespace:\n      factor: 2", "Line 3: steps[0].scale.namespace is empty"],
  ["steps:\n  - scale: {factor: 2}\n    lose: {zone: a}", "Start each step with"],
  ["steps:\n  - scale: {factor: 2}\n    scale: {factor: 3}", "Line 3: This key is given twice"],
  ["steps: [{lose: {zone: a, node: b}}]", "add a step for each"],
  ["steps: [{scale: {factor: 0.5}}]", "must be at least 1"],
  ["steps: [{scale: {factor: 300%}}]", "must be a number"],
  ["steps: [{scale: {namespace: shop}}]", "factor is missing"],
  ["steps: []", "steps is empty"],
  ["steps: [{add: {manifest: {kind: Pod}}}]", "manifest: |"],
  ["steps: [{add: {manifest: 'kind: Deploymnet'}}]", "In steps[0].add.manifest: Line 1: kind is not a kind"],
  [stringify({ steps: [add({ ...web(), apiVersion: "v1" })] }), "Kubernetes would refuse it"],
  [stringify(web()), "This is a manifest"],
  ["", "Send a scenario"],
])("%j is refused with its cause", async (text, cause) => {
  await expect(askFleet(text, { main: site(running("web", 2, nodes(6))) })).rejects.toThrow(cause);
});

test.each(["1.5", "15e-1", "1.5E+00", "'1.5'", "1.5x"])("a factor may be written %s", (factor) => {
  expect(readScenario(`steps: [{scale: {factor: ${factor}}}]`).scale[0].factor).toBe(1.5);
});

test("labels keep the text that was written, and clusters may be named", () => {
  const { clusters, scale } = readScenario("clusters: main\nsteps: [{scale: {factor: 3x, selector: {version: 1.10}}}]");
  expect({ clusters, scale }).toMatchObject({
    clusters: ["main"],
    scale: [{ factor: 3, selector: { version: "1.10" } }],
  });
});
