import { expect, test } from "vitest";
import { DeliveryMeter } from "../../../shared/deployments/metrics.ts";
import { DeliveryMetrics } from "../../../shared/deployments/model.ts";
import { summarise } from "../../../shared/deployments/summary.ts";
import { DAY } from "../../../shared/lib/time.ts";
import { deliveryGauges } from "../../../shared/metrics/delivery.ts";
import { t, toEnd } from "../../support/deployments.ts";

const record = (place, phase, start, end, more?) => {
  const [application, cluster] = place.split("@");
  const ref = { group: "", kind: "Pipeline", name: application };
  const times = { startedAt: t(start), finishedAt: end && t(end), timed: true };
  return { id: `${place} ${start}`, source: "generic", ref, application, cluster, phase, ties: [], ...times, ...more };
};
function measure(records, incidents = []) {
  const meter = new DeliveryMeter(incidents, { start: t(0), end: t(0) + 2 * DAY });
  // One summary each, so that rollbacks and incidents have to reach across summaries.
  for (const each of records) meter.add(summarise([each]), t(0));
  return DeliveryMetrics.parse(toEnd(meter.finish()));
}
const landing = (state, at?) => ({ landing: { state, at: at && t(at) } });

test("each figure follows its definition", () => {
  const { overall } = measure([
    record("shop@eu", "succeeded", 0, 10),
    record("shop@eu", "failed", 100, 120),
    record("shop@eu", "aborted", 200, 230),
    record("shop@eu", "superseded", 300, 400),
    record("shop@eu", "succeeded", 400, 430),
    record("shop@eu", "succeeded", 500, 500, { timed: false, committedAt: t(-40), ...landing("landed", 560) }),
    record("shop@eu", "running", 600),
  ]);
  expect(overall).toEqual({
    frequency: { value: 1.5, unit: "per_day", sampleSize: 3, unverified: 2 },
    duration: { value: 20, p90: 28, unit: "seconds", sampleSize: 2 },
    leadTime: { value: 600, p90: 600, unit: "seconds", sampleSize: 1 },
    failureRate: { value: 0.4, unit: "fraction", sampleSize: 5, failures: 2 },
    timeToRecover: { value: 310, unit: "seconds", sampleSize: 1, unrecovered: 0 },
  });
});

test("a success that did not land is a failure, and one that is still rolling out is neither", () => {
  const metrics = measure([
    record("shop@eu", "succeeded", 0, 10, landing("failed", 60)),
    record("blog@eu", "succeeded", 0, 10, landing("pending")),
  ]);
  expect(metrics.overall).toMatchObject({ frequency: { sampleSize: 0 }, failureRate: { value: 1, sampleSize: 1 } });
  expect(deliveryGauges(metrics)).toContain('fleetlamp_deployments_failed{application="shop",cluster="eu"} 1\n');
});

test("a deployment that was rolled back failed from its landing until the rollback's", () => {
  const { overall } = measure([
    record("shop@eu", "succeeded", 0, 10),
    record("shop@eu", "succeeded", 100, 110, landing("landed", 120)),
    record("shop@eu", "succeeded", 200, 210, { rollback: true }),
  ]);
  expect(overall).toMatchObject({ failureRate: { failures: 1, sampleSize: 3 }, timeToRecover: { value: 90 } });
});

test("an incident is put down to the last deployment of its workload in the hour before", () => {
  const records = [
    record("shop@eu", "succeeded", 0, 10),
    record("shop@eu", "succeeded", 100, 110),
    record("shop@us", "succeeded", 100, 110),
    record("blog@eu", "succeeded", 100, 110),
  ];
  const targets = [{ cluster: "eu", ref: { group: "apps", kind: "Deployment", name: "shop" } }];
  const incident = (at) => measure(records, [{ startedAt: t(at), resolvedAt: t(at + 300), targets }]).overall;
  expect(incident(200)).toMatchObject({ failureRate: { failures: 1 }, timeToRecover: { value: 300 } });
  expect(incident(4000).failureRate.failures).toBe(0);
});

test("a success elsewhere recovers nothing", () => {
  const metrics = measure([
    record("shop@eu", "failed", 0, 10),
    record("shop@us", "succeeded", 20, 30, { cluster: undefined, destination: "us" }),
    record("blog@eu", "succeeded", 20, 30),
  ]);
  expect(metrics.overall.timeToRecover).toEqual({ unit: "seconds", sampleSize: 0, unrecovered: 1 });
  const rates = (rows) => rows.map((row) => [row.application, row.cluster, row.failureRate.value].join(" ").trim());
  expect(rates(metrics.byApplication)).toEqual(["blog  0", "shop  0.5"]);
  expect(rates(metrics.byCluster)).toEqual(["eu 0.5", "us 0"]);
  expect(rates(metrics.byApplicationAndCluster)).toEqual(["blog eu 0", "shop eu 1", "shop us 0"]);
});

test("with no deployments no figure has a value, not even zero", () => {
  expect(JSON.stringify(measure([]).overall)).not.toContain("value");
});
