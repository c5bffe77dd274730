import { describe, expect, test } from "vitest";
import { makeNodePool } from "../../cli/demo/capacity/karpenter-objects.ts";
import { makeDaemonSet, makeNode, makePod, makeWorkload } from "../../cli/demo/objects.ts";
import { findingsIn } from "../../shared/attention/findings.ts";
import { withAttention } from "../../shared/attention/words.ts";
import { MINUTE } from "../../shared/lib/time.ts";
import { attentionMetrics } from "../../shared/metrics/attention.ts";
import { summariseFleet } from "../../shared/status/fleet.ts";
import { at, cluster, Fleet, target } from "../support/fleet.ts";
import { inventoryOf } from "../support/inventory.ts";

const START = at("00:00");
const fleetWith = (settings = {}) => new Fleet(settings);
const itemsOf = (fleet) => fleet.step.attention.items;
const listed = (objects, attention = {}) =>
  itemsOf(fleetWith({ attention }).see([makeNode("a"), ...objects])).map(({ code, severity }) => `${severity} ${code}`);
const sent = ({ messages }) =>
  messages.flatMap(({ operators }) => (operators?.type.startsWith("attention.") ? operators : []));
const types = (fleet) => sent(fleet).map(({ type }) => type.slice("attention.".length));

/** A Deployment whose unavailable pods have these options. */
function web(replicas, available, unready = {}, name = "web") {
  const [deployment, replicaSet] = makeWorkload(name, { replicas, available, nodes: ["a"] });
  const pods = Array.from({ length: replicas }, (_, index) =>
    makePod(`${replicaSet.metadata.name}-${index}`, {
      owner: replicaSet,
      node: "a",
      requests: { cpu: "1m" },
      ...(index >= available && { ready: false, ...unready }),
    }),
  );
  return [deployment, replicaSet, ...pods];
}
const pool = (cpu) => [makeNodePool("general", { limits: { cpu: 100 }, provisioned: { cpu: String(cpu) } })];
const CRASHING = { waiting: "CrashLoopBackOff" };
const MISSING = ["warning workload_unavailable"];

describe("what is listed", () => {
  test.each([
    ["nothing in a healthy cluster", web(3, 3), []],
    ["a workload with no replica", web(3, 0, CRASHING), ["critical workload_unavailable"]],
    ["one crash-looping replica", web(4, 3, CRASHING), MISSING],
    ["not one replica that is being replaced", web(2, 1), []],
    ["not a scale-up whose pods are starting", web(30, 2, { createdAt: START - MINUTE }), []],
    ["pods that have been starting for too long", web(4, 2, { createdAt: START - 6 * MINUTE }), MISSING],
    [
      "a DaemonSet's pod",
      [makePod("log-x", { owner: makeDaemonSet("log"), unschedulable: "no" })],
      ["warning pods_pending"],
    ],
    ["not a pod that the scheduler has yet to try", [makePod("new", { createdAt: START })], []],
    ["not a gated pod", [makePod("held", { podSpec: { schedulingGates: [{ name: "queue" }] } })], []],
    ["a dead node", [makeNode("b", { ready: false })], ["warning node_not_ready"]],
    ["not a drained node", [makeNode("b", { ready: false, cordoned: true })], []],
    ["a pool near its limit", pool(80), ["warning pool_near_limit"]],
    ["a pool at its limit", pool(100), ["critical pool_near_limit"]],
    [
      "a fixed cluster that is nearly full",
      [makePod("big", { node: "a", requests: { cpu: "3800m" } })],
      ["warning full_soon"],
    ],
    [
      "not the loss of the only zone",
      [makeNode("b", { zone: "z", cpu: "16" }), makePod("big", { node: "b", requests: { cpu: "8" } })],
      [],
    ],
  ])("%s", (_, objects, expected) => expect(listed(objects)).toEqual(expected));

  test("thresholds and `ignore` come from the config", () => {
    expect(listed(pool(80), { poolUsed: "95%" })).toEqual([]);
    expect(listed(web(3, 0), { ignore: [{ namespaces: "default" }] })).toEqual([]);
    expect(listed(web(3, 0), { ignore: [{ codes: "workload_unavailable", clusters: { env: "dev" } }] })).toHaveLength(
      1,
    );
    expect(() => listed([], { ignore: [{}] })).toThrow(/would hide everything/);
  });

  test("the summary has a line for each code, worst first", () => {
    const fleet = fleetWith().see([makeNode("a"), ...pool(90), ...web(1, 0), ...web(1, 0, {}, "api")]);
    expect(withAttention(summariseFleet(fleet.snapshot)[0], itemsOf(fleet))).toMatchObject({
      severity: "critical",
      attention: ["2 workloads unavailable", "1 pool near the limit"],
    });
  });

  test("past twenty, one item stands for the rest, and none that is listed loses its place", () => {
    const broken = (prefix, count) =>
      Array.from({ length: count }, (_, index) => web(1, 0, {}, `${prefix}${index}`)).flat();
    const fleet = fleetWith().see([makeNode("a"), ...broken("z", 20)]);
    fleet.wait(MINUTE).see([makeNode("a"), ...broken("z", 20), ...broken("a", 30)]);
    expect(itemsOf(fleet)).toHaveLength(21);
    expect(itemsOf(fleet)[0]).toMatchObject({ count: 30, message: expect.stringMatching(/^30 more Deployments/) });
    expect(types(fleet)).toEqual(Array(21).fill("raised"));
  });
});

describe("messages", () => {
  const damped = (settings = {}) => fleetWith({ damping: { fail: "2m", recover: "2m" }, ...settings });
  const play = (fleet, levels) => {
    for (const level of levels) fleet.see([makeNode("a"), ...pool(level)]).wait(MINUTE);
    return fleet;
  };

  test("a figure that flaps sends one each way, and keeps its start", () => {
    const fleet = play(damped(), Array(30).fill([81, 79, 79]).flat().concat(81));
    expect(types(fleet)).toEqual(["raised"]);
    expect(Date.parse(itemsOf(fleet)[0].since)).toBe(START);
    expect(types(play(fleet, Array(10).fill(50)))).toEqual(["raised"]);
    expect(types(play(fleet, [50]))).toEqual(["raised", "cleared"]);
    expect(fleet.memory.attention).toEqual({});
  });

  test("a brief spike sends none", () => expect(types(play(damped(), [90, ...Array(20).fill(50)]))).toEqual([]));

  test("one observation raises nothing, however many steps see it", () => {
    expect(
      types(
        play(damped(), [90])
          .wait(2 * MINUTE)
          .evaluate(),
      ),
    ).toEqual([]);
  });

  test("turning critical is told once", () => {
    const fleet = play(damped(), [90, 90, 90, 100, 90, 100]);
    expect(sent(fleet).map(({ severity }) => severity)).toEqual(["warning", "critical"]);
  });

  test.each([
    ["the cluster is lost", (fleet) => fleet.lose(), "It cannot be reached"],
    [
      "the kind is denied",
      (fleet) => fleet.see([], { coverage: { NodePool: { state: "denied" } } }),
      "Could not read nodepools",
    ],
    ["the data goes stale", (fleet) => fleet.evaluate(), "Its data is stale"],
  ])("nothing is cleared when %s", (_, blind, reason) => {
    const fleet = play(fleetWith(), [90]);
    for (let minute = 0; minute < 30; minute++) blind(fleet.wait(MINUTE));
    expect(itemsOf(fleet).at(-1)).toMatchObject({ code: "pool_near_limit", stale: true });
    expect(fleet.step.attention.unchecked).toContainEqual({
      cluster: "prod",
      reason,
      codes: expect.arrayContaining(["pool_near_limit"]),
    });
    expect(types(fleet)).not.toContain("cleared");
  });

  test("a workload's item concerns its own components, and a node's all in the cluster", () => {
    const components = ["web", "api"].map((name) => ({ name, targets: [target(name)] }));
    const fleet = fleetWith({ components }).see([makeNode("a"), makeNode("b", { ready: false }), ...web(1, 0)]);
    expect(sent(fleet).map(({ code, components }) => [code, components])).toEqual([
      ["node_not_ready", ["web", "api"]],
      ["workload_unavailable", ["web"]],
    ]);
  });
});

test("a code that could not be checked has no gauge, where one that was checked has 0", () => {
  const fleet = fleetWith({ clusters: [cluster("prod"), cluster("new")] }).see([makeNode("a"), ...pool(90)]);
  const text = attentionMetrics(["prod", "new"], fleet.step.attention);
  expect(text).toContain('{cluster="prod",code="pool_near_limit",severity="warning"} 1');
  expect(text).toContain('{cluster="prod",code="node_not_ready",severity="warning"} 0');
  expect(text).not.toContain('cluster="new"');
});

describe("the work of a refresh", () => {
  const { config } = new Fleet({});
  function refresh(objects, before, changed, now, coverage = {}) {
    const inventory = inventoryOf(objects, coverage);
    const read = new Set();
    const noting = (way) => [way, (kind, more) => read.add(kind.kind) && inventory[way](kind, more)];
    const ways = Object.fromEntries(["list", "scan", "marked"].map(noting));
    const hasChanged = ({ kind }) => changed.includes(kind);
    const refreshed = { config, cluster: config.clusters[0], inventory: { ...inventory, ...ways }, hasChanged };
    return { findings: findingsIn({ ...refreshed, previous: before }, now), read: [...read] };
  }

  test("with no change it reads nothing, and a changed kind runs only its rules", () => {
    const objects = [makeNode("a"), ...web(3, 0, CRASHING), ...pool(90)];
    const first = refresh(objects, undefined, [], START);
    expect(refresh(objects, first, [], START + MINUTE)).toEqual({ findings: first.findings, read: [] });
    expect(refresh(objects, first, ["NodePool"], START + MINUTE).read).toEqual(["NodePool"]);
  });

  test("a changed pod reads no workload while all of them are available, and updates the cause of one that is not", () => {
    const healthy = [makeNode("a"), ...web(3, 3)];
    expect(refresh(healthy, refresh(healthy, undefined, [], START), ["Pod"], START + MINUTE).read).toEqual([
      "Node",
      "Pod",
    ]);
    const before = refresh([makeNode("a"), ...web(3, 0)], undefined, [], START);
    const { findings } = refresh([makeNode("a"), ...web(3, 0, CRASHING)], before, ["Pod"], START + MINUTE);
    expect(findings.results["unavailable/Deployment"].findings[0].message).toContain("CrashLoopBackOff");
  });

  test("a finding that is due appears with no change", () => {
    const objects = [makePod("ignored", { createdAt: START })];
    const later = refresh(objects, refresh(objects, undefined, [], START), [], START + MINUTE);
    expect(later.findings.results.pending.findings).toHaveLength(1);
  });

  test("in a large cluster, a change is simulated against zone loss later, but is not forgotten", () => {
    const large = { Pod: { count: 150_000 } };
    const first = refresh([], undefined, [], START, large);
    const second = refresh([], first, ["Pod"], START + MINUTE, large);
    const third = refresh([], second, [], START + 25 * MINUTE, large);
    expect([second, third].map(({ findings }) => findings.results.zones.checkedAt)).toEqual([
      START,
      START + 25 * MINUTE,
    ]);
  });
});
