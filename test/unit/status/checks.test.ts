import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { makeDeployment } from "../../../cli/demo/objects.ts";
import { clustersToRecheck } from "../../../shared/incidents/evaluate.ts";
import { HOUR, MINUTE, SECOND } from "../../../shared/lib/time.ts";
import { CONNECTIONS, checkKey, divideChecks, isNewlyFailing } from "../../../shared/status/checks.ts";
import { publicLatency } from "../../../shared/status/response-times.ts";
import { at, cluster, Fleet, target } from "../../support/fleet.ts";

const DAMPING = { fail: "2m", recover: "2m" };
const watching = (targets, settings = {}) =>
  new Fleet({ damping: DAMPING, components: [{ name: "Shop", targets }], ...settings });

/** A result for one of the component's checks, marked as the Journal marks it. */
function answer(fleet, outcome, index = 0) {
  const key = checkKey(fleet.config.components[0].targets[index]);
  const result = { reason: "", at: fleet.now, ...outcome };
  fleet.checks[key] = { ...result, unconfirmed: isNewlyFailing(result, fleet.checks[key]) };
  return fleet.evaluate();
}

const [UP, DOWN, SLOW] = [{ up: true }, { up: false }, { up: true, slow: true }];
const [A, B] = [{ http: "https://a.test" }, { http: "https://b.test" }];

describe("with damping on", () => {
  test("one bad answer is never published, however long the next check takes", () => {
    const fleet = answer(answer(watching([A]), UP).wait(SECOND), DOWN);
    expect(fleet.wait(167 * SECOND).evaluate().status).toBe("operational");
    expect(answer(fleet, UP).status).toBe("operational");
    expect(fleet.incidentList).toEqual([]);
  });

  test.each([
    [DOWN, "major_outage"],
    [SLOW, "degraded_performance"],
  ])("two results of %j are published when damping.fail has passed", (outcome, status) => {
    const fleet = answer(answer(watching([A]), UP).wait(SECOND), outcome);
    expect(answer(fleet.wait(3 * SECOND), outcome).status).toBe("operational");
    expect(fleet.wait(117 * SECOND).evaluate().status).toBe(status);
  });

  test("another target's good results do not count as a second bad observation", () => {
    const fleet = answer(answer(watching([A, B]), UP), UP, 1);
    answer(fleet.wait(SECOND), DOWN);
    for (let round = 0; round < 3; round++) expect(answer(fleet.wait(50 * SECOND), UP, 1).status).toBe("operational");
  });

  test("one bad answer does not turn a partial outage into a major one", () => {
    const fleet = answer(answer(watching([A, B]), UP, 1), DOWN);
    answer(answer(fleet.wait(2 * MINUTE), UP, 1), DOWN);
    expect(answer(fleet.wait(SECOND), DOWN, 1).status).toBe("partial_outage");
    expect(answer(fleet.wait(3 * SECOND), DOWN, 1).status).toBe("major_outage");
  });

  test("one bad answer does not turn an alert's degraded performance into an outage", () => {
    const fleet = answer(watching([A]), UP);
    fleet.alerts = [
      { id: "a", name: "Slow", component: "shop", status: "degraded_performance", expiresAt: fleet.now + HOUR },
    ];
    expect(answer(fleet.evaluate().wait(2 * MINUTE), UP).status).toBe("degraded_performance");
    expect(answer(fleet.wait(SECOND), DOWN).status).toBe("degraded_performance");
    expect(answer(fleet.wait(3 * SECOND), DOWN).status).toBe("major_outage");
  });

  test("a workload must be seen failing twice too, and its cluster is read again once", () => {
    const web = (available) => [makeDeployment("web", { replicas: 2, available })];
    const fleet = watching([target("web")])
      .see(web(2))
      .wait(SECOND)
      .see(web(0));
    expect(clustersToRecheck(fleet.components)).toEqual(["prod"]);
    expect(fleet.wait(150 * SECOND).evaluate().status).toBe("operational");
    expect(clustersToRecheck(fleet.components)).toEqual([]);
    expect(fleet.see(web(0)).status).toBe("major_outage");
  });

  test("a quorum's failure is confirmed by the failing cluster, not by a healthy one", () => {
    const web = (available) => [makeDeployment("web", { replicas: 2, available })];
    const clusters = ["a", "b"].map((name) => cluster(name, { labels: { env: "prod" } }));
    const fleet = watching([target("web", { clusters: { env: "prod" }, minUp: 2 })], { clusters });
    fleet.see(web(2), { name: "a" }).see(web(2), { name: "b" }).wait(SECOND).see(web(0), { name: "a" });
    expect(fleet.wait(150 * SECOND).see(web(2), { name: "b" }).status).toBe("operational");
    expect(fleet.see(web(0), { name: "a" }).status).toBe("major_outage");
  });
});

test("without damping, one bad answer is published, and a check that could not tell is unknown", () => {
  const fleet = watching([A], { damping: { fail: "0s", recover: "0s" } });
  expect(answer(fleet, DOWN).status).toBe("major_outage");
  expect(answer(fleet, {}).status).toBe("unknown");
});

test("each check goes to one Prober, which ends within half a refresh or one timeout when all of its checks hang", () => {
  const timeouts = fc.array(fc.constantFrom(100, 2000, 10_000, 25_000, 120_000), { maxLength: 400, size: "max" });
  fc.assert(
    fc.property(timeouts, fc.constantFrom(5000, 20_000, 60_000), (all, refresh) => {
      const checks = all.map((timeout) => ({ timeout }));
      const shares = divideChecks(checks, refresh);
      expect(shares.flat()).toHaveLength(checks.length);
      expect(new Set(shares.flat()).size).toBe(checks.length);
      for (const share of shares) {
        const busyUntil = Array(CONNECTIONS).fill(0);
        for (const { timeout } of share) busyUntil[busyUntil.indexOf(Math.min(...busyUntil))] += timeout;
        expect(Math.max(...busyUntil)).toBeLessThanOrEqual(
          Math.max(refresh / 2, ...share.map(({ timeout }) => timeout)),
        );
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});

describe("a heartbeat every 25 hours", () => {
  function stateAfter(hours, heartbeat) {
    const webhooks = [{ name: "job", type: "heartbeat", secret: "s" }];
    const fleet = watching([{ heartbeat: "job", every: "25h" }], { webhooks });
    const time = (offset) => offset && fleet.now + offset * HOUR;
    const { lastAt, downtime } = heartbeat;
    fleet.heartbeats.set("job", {
      watchedSince: fleet.now,
      lastAt: time(lastAt),
      downtime: downtime && { start: time(downtime[0]), end: time(downtime[1]) },
    });
    return fleet.wait(hours * HOUR).evaluate().components[0].targets[0].state;
  }

  test.each([
    ["has not come yet", 24, {}, "unknown"],
    ["never came", 25, {}, "down"],
    ["came in time", 25.9, { lastAt: 1 }, "up"],
    ["is late", 26, { lastAt: 1 }, "down"],
    ["fell due while Fleetlamp was not running", 28, { lastAt: 1, downtime: [24, 27] }, "unknown"],
    ["then missed another period", 52, { lastAt: 1, downtime: [24, 27] }, "down"],
    ["fell due long after Fleetlamp was back", 26, { lastAt: 1, downtime: [2, 3] }, "down"],
    ["was late before Fleetlamp stopped", 31, { lastAt: 1, downtime: [27, 30] }, "down"],
  ])("that %s", (_, hours, heartbeat, state) => expect(stateAfter(hours, heartbeat)).toBe(state));
});

test("public response times weigh each check equally, and leave a gap where none passed", () => {
  const row = (time, count, totalMs) => ({ hour: at(time), count, totalMs });
  const latency = publicLatency([row("10:00", 3, 300), row("10:00", 1, 500), row("12:00", 1, 40)], at("12:30"));
  expect(latency).toEqual({ from: "2027-02-28T13:00:00.000Z", hourlyMs: [...Array(21).fill(null), 200, null, 40] });
  expect(publicLatency([], at("12:30"))).toBeUndefined();
});
