import fc from "fast-check";
import { expect, test } from "vitest";
import { makeNode, makePod, makeWorkload } from "../../../cli/demo/objects.ts";
import { Resilience } from "../../../shared/planning/model.ts";
import { resilience } from "../../../shared/planning/resilience/resilience.ts";
import { shortfallInWords } from "../../../shared/planning/words.ts";
import { inventoryOf } from "../../support/inventory.ts";
import { apartBy, DAEMON_SET, HOSTNAME, spreadBy, ZONE } from "./fixtures.ts";

const NODES = ["a", "b", "c"].map((zone) => makeNode(zone, { zone }));
const SELF = { "app.kubernetes.io/name": "web" };

const assess = (objects, steps?) => Resilience.parse(resilience(inventoryOf(objects.flat()), steps));
const losingA = (...objects) => assess([NODES, ...objects]).zones[0];
const running = (name, cpu, nodes, podSpec?) =>
  makeWorkload(name, { replicas: nodes.length, nodes, requests: { cpu }, podSpec });

test("a cluster with room survives the loss of each zone and of its busiest node", () => {
  const { busiestNode, zones } = assess([NODES, running("web", "1", ["a", "b", "b", "c"])]);
  expect(busiestNode).toMatchObject({ name: "b", verdict: "survives", displacedPods: 2, unplacedPods: 0 });
  expect(zones.map(({ name, verdict }) => `${name} ${verdict}`)).toEqual(["a survives", "b survives", "c survives"]);
});

test("DaemonSet and static pods do not move, and do not make a node the busiest", () => {
  const staying = { node: "a", requests: { cpu: "2" } };
  const mirror = makePod("etcd", { ...staying, annotations: { "kubernetes.io/config.mirror": "1" } });
  const answer = assess([
    NODES,
    makePod("logs", { ...staying, owner: DAEMON_SET }),
    mirror,
    running("web", "1", ["c"]),
  ]);
  expect(answer.zones[0]).toMatchObject({ verdict: "survives", displacedPods: 0 });
  expect(answer.busiestNode.name).toBe("c");
});

test("too little room in all is a proof, and names the shortfall and the workload", () => {
  expect(losingA(running("web", "1500m", ["a", "a", "b", "b", "c", "c"]))).toMatchObject({
    verdict: "fails",
    shortfall: { cpu: "1" },
    unplaced: [{ workload: { kind: "Deployment", name: "web" }, pods: 2, limitedBy: "cpu" }],
    summary: "The remaining nodes cannot take the 2 displaced pods: together they lack 1 core.",
  });
});

test("room in scraps is no room for a big pod", () => {
  const loss = losingA(running("big", "3", ["a"]), running("web", "2", ["b", "c"]));
  expect(loss).toMatchObject({ verdict: "fails", unplacedPods: 1 });
  expect(loss.shortfall).toEqual({});
});

test("a packing that was not found is only a warning", () => {
  const three = ["x", "y", "z"].map((name) => running(name, "1200m", ["a"]));
  expect(losingA(...three, running("web", "2", ["b", "c"]))).toMatchObject({ verdict: "at_risk", unplacedPods: 1 });
});

test("a packing that moves a volume is no proof", () => {
  const db = running("db", "1", ["a"], { volumes: [{ persistentVolumeClaim: { claimName: "data" } }] });
  const { zones } = assess([NODES, db, running("web", "1", ["b"])]);
  expect(zones[0]).toMatchObject({ verdict: "likely", unmodelled: ["volumes"] });
  expect(zones[1]).toMatchObject({ verdict: "survives", unmodelled: [] });
});

test.each([
  ["node_selector", { nodeSelector: { [ZONE]: "a" } }, ["a"]],
  ["pod_anti_affinity", apartBy(HOSTNAME, SELF), ["a", "b", "c"]],
  ["topology_spread", spreadBy([ZONE], SELF), ["a", "b", "c"]],
  ["host_port", { containers: [{ ports: [{ hostPort: 80 }] }] }, ["a", "b", "c"]],
])("%s can strand a pod beside free room", (limitedBy, podSpec, nodes) => {
  expect(losingA(running("web", "1", nodes, podSpec))).toMatchObject({
    verdict: "fails",
    unplaced: [{ pods: 1, limitedBy }],
  });
});

test("a spread that honours taints forgets the lost zone", () => {
  const podSpec = spreadBy([ZONE], SELF, { nodeTaintsPolicy: "Honor" });
  expect(losingA(running("web", "1", ["a", "b", "c"], podSpec)).verdict).toBe("survives");
});

test("moved pods repel one another", () => {
  const nodes = [makeNode("a2", { zone: "a" }), makeNode("a3", { zone: "a" })];
  const loss = losingA(nodes, running("web", "1", ["a", "a2", "a3"], apartBy(HOSTNAME, SELF)));
  expect(loss).toMatchObject({ verdict: "fails", nodeCount: 3, displacedPods: 3, unplacedPods: 1 });
});

test("the pod with the fewest choices is placed first", () => {
  const picky = running("picky", "1", ["a"], { nodeSelector: { [ZONE]: "b" } });
  expect(losingA(running("big", "3", ["a"]), picky, running("web", "1", ["b"])).verdict).toBe("survives");
});

test("a pod with no controller is placed, and counted as one that nothing would create again", () => {
  expect(losingA(makePod("debug", { node: "a" }))).toMatchObject({ displacedPods: 1, unmanagedPods: 1 });
});

test("a search that reaches its bound says so, and gives no count", () => {
  const [loss] = assess([NODES, running("web", "1", ["a"])], 1).zones;
  expect(loss.verdict).toBe("unknown");
  expect(loss.unplacedPods).toBeUndefined();
});

test("workloads on one node or in one zone are named, the biggest first", () => {
  const { singleNode, singleZone, nodesWithoutZone } = assess([
    [...NODES, makeNode("a2", { zone: "a" }), makeNode("edge")],
    running("cache", "1m", ["edge"]),
    running("db", "1m", ["b", "b"]),
    running("queue", "1m", ["a", "a", "a2"]),
    running("web", "1m", ["a", "b"]),
    running("report", "1m", ["c"], { restartPolicy: "Never" }),
  ]);
  const names = ({ items }) => items.map(({ workload, replicas, place }) => `${workload.name} ${replicas} ${place}`);
  expect(names(singleNode)).toEqual(["db 2 b", "cache 1 edge"]);
  expect(names(singleZone)).toEqual(["queue 3 a", "db 2 b"]);
  expect(nodesWithoutZone).toBe(1);
});

test("with pods denied there is no verdict", () => {
  const blind = inventoryOf(NODES, { Pod: { state: "denied" } });
  expect(() => resilience(blind)).toThrow(expect.objectContaining({ code: "upstream_denied" }));
});

test("an exhaustive search never contradicts a survival or a proof of failure", () => {
  const packs = ([size, ...rest], free) =>
    size === undefined || free.some((room, index) => room >= size && packs(rest, free.with(index, room - size)));
  const sizes = (most, maxLength) => fc.array(fc.integer({ min: 1, max: most }), { minLength: 1, maxLength });
  const property = fc.property(sizes(6, 6), sizes(10, 4), (pods, rooms) => {
    const [{ verdict }] = assess([
      makeNode("lost", { zone: "a", cpu: "64" }),
      rooms.map((cpu, index) => makeNode(`kept-${index}`, { zone: "b", cpu: `${cpu}` })),
      ...pods.map((cpu, index) => running(`app-${index}`, `${cpu}`, ["lost"])),
    ]).zones;
    expect(packs(pods, rooms) ? ["survives", "at_risk"] : ["fails", "at_risk"]).toContain(verdict);
  });
  fc.assert(property, { seed: 4, numRuns: 200 });
});

test("a shortfall of memory is told in units that people read", () => {
  expect(shortfallInWords({ memory: "15074010Ki", pods: "3" })).toBe("14.4 GiB of memory, 3 pod slots");
});
