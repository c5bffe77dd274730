import { afterAll, beforeAll, expect, test } from "vitest";
import { makeNamespace } from "../../cli/demo/objects.ts";
import { startControlPlane } from "../support/control-plane.ts";
import { NAMESPACES } from "../support/random-cluster.ts";
import { randomScenario } from "../support/random-scenario.ts";
import { podsIn, schedulerRig } from "../support/scheduler.ts";
import { askFleet } from "../unit/planning/fixtures.ts";

const SEEDS = Number(process.env.FLEETLAMP_TEST_SEEDS ?? 60);

let plane;
let rig;

beforeAll(async () => {
  plane = await startControlPlane({ scheduler: true });
  await plane.apply(Object.keys(NAMESPACES).map((name) => makeNamespace(name)));
  rig = schedulerRig(plane);
});
afterAll(() => plane?.stop());

async function loseZone({ lostNodes, displaced }) {
  if (lostNodes.length === 0) return;
  const taints = [{ key: "node.kubernetes.io/unreachable", effect: "NoSchedule" }];
  for (const name of lostNodes) await plane.request("PATCH", `/api/v1/nodes/${name}`, { spec: { taints } });
  for (const { pod } of displaced) await remove(pod);
  await rig.waitForScheduler(`after-${lostNodes[0]}`);
}

const remove = ({ metadata }) => plane.request("DELETE", `${podsIn("shop")}/${metadata.name}?gracePeriodSeconds=0`);

/** How many stay Pending. A later pod can open a spread to an earlier one, so refused pods are tried until none moves. */
async function pendingAfter(pods) {
  const created = new Map();
  for (const pod of pods) created.set((await rig.create(pod)).metadata.name, pod);
  const refused = (await rig.decidedPods("shop")).filter(({ spec }) => !spec.nodeName);
  if (refused.length === 0 || refused.length === pods.length) return refused.length;
  if (!refused.some(({ spec }) => spec.topologySpreadConstraints)) return refused.length;
  await Promise.all(refused.map(remove));
  await rig.waitForScheduler(`again-${refused[0].metadata.name}`);
  return pendingAfter(refused.map(({ metadata }) => created.get(metadata.name)));
}

test(
  `on ${SEEDS} random clusters, the scheduler places all of a scenario that fits, and not of one that fails`,
  async () => {
    const outcomes = [];
    for (let seed = 0; seed < SEEDS; seed++) {
      const scenario = randomScenario(seed);
      await rig.build(scenario);
      const [answer] = (await askFleet({ steps: scenario.steps }, { real: await rig.readInventory() })).clusters;
      expect(answer.added, `seed ${seed}`).toBe(scenario.newPods.length);
      await loseZone(scenario);
      outcomes.push({ seed, verdict: answer.verdict, placedAll: (await pendingAfter(scenario.newPods)) === 0 });
    }

    const seedsOf = (verdict, placedAll?) =>
      outcomes
        .filter((one) => one.verdict === verdict && (placedAll === undefined || one.placedAll === placedAll))
        .map(({ seed }) => seed);
    for (const verdict of ["fits", "at_risk", "fails"]) {
      console.log(
        `${verdict}: ${seedsOf(verdict).length}, of which the scheduler placed ${seedsOf(verdict, true).length}`,
      );
    }
    expect({ missed: seedsOf("fits", false), disproved: seedsOf("fails", true) }).toEqual({
      missed: [],
      disproved: [],
    });
    // Answering `at_risk` to everything would pass the line above.
    expect(seedsOf("fits").length).toBeGreaterThan(SEEDS / 4);
    expect(seedsOf("fails").length).toBeGreaterThan(SEEDS / 4);
  },
  SEEDS * 10_000,
);
