import { afterAll, beforeAll, expect, test } from "vitest";
import { makeDaemonSet, makeNode, makePod } from "../../cli/demo/objects.ts";
import { startControlPlane } from "../support/control-plane.ts";
import { eventually } from "../support/fleetlamp.ts";
import { watchControlPlane } from "../support/real-fleetlamp.ts";

let plane;
let lamp;
beforeAll(async () => {
  plane = await startControlPlane({ scheduler: true, controllers: true });
  lamp = await watchControlPlane(plane);
});
afterAll(async () => {
  await lamp?.close();
  await plane?.stop();
});

const withoutStatus = ({ status: _, ...manifest }) => manifest;

test("pending pods add up to kubectl's count, and each group is told what the real scheduler holds it for", async () => {
  const claim = { volumes: [{ name: "data", persistentVolumeClaim: { claimName: "gone" } }] };
  await plane.apply(
    ["a", "b"].map((name) => makeNode(name, { labels: { disk: "ssd" } })),
    [
      makePod("typo", { podSpec: { nodeSelector: { disk: "sdd" } } }),
      makePod("huge", { requests: { cpu: "500" } }),
      makePod("unclaimed", { podSpec: claim }),
      makePod("gated", { podSpec: { schedulingGates: [{ name: "example.com/queue" }] } }),
      makePod("starting"),
      makeDaemonSet("agent", { requests: { cpu: "5" } }),
    ].map(withoutStatus),
  );

  const pending = { total: 7, unscheduled: 3, gated: 1, daemonSet: 2, starting: 1, terminating: 0 };
  await eventually(async () => {
    const demand = await lamp.capacity("/demand");
    const verdicts = demand.items.map(({ owner, state, diagnosis }) => [owner.name, diagnosis?.code ?? state]);
    expect(Object.fromEntries(verdicts)).toEqual({
      typo: "no_matching_node",
      huge: "too_large",
      unclaimed: "missing_claim",
      gated: "held",
    });
    expect(demand.pending).toEqual(pending);
    expect(demand.daemonSets).toMatchObject([{ podCount: 2, schedulerReasons: [{ code: "InsufficientResource" }] }]);
    expect((await lamp.get("/api/clusters/real")).pending).toEqual(pending);
  });

  const listed = await plane.kubectl(["get", "pods", "-A", "--field-selector=status.phase=Pending", "-o", "name"]);
  expect(listed.trim().split("\n")).toHaveLength(pending.total);
  const [agent] = (await lamp.get("/api/clusters/real/resources?kind=DaemonSet")).items;
  expect(agent.cause).toMatchObject({ reason: "Unschedulable", pods: 2 });
});
