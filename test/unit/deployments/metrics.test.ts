import { expect, test } from "vitest";
import { deliveryMetrics } from "../../../shared/deployments/metrics.ts";
import { DeliveryMetrics } from "../../../shared/deployments/model.ts";
import { DAY } from "../../../shared/lib/time.ts";
import { t } from "../../support/deployments.ts";

const outcome = (place, phase, start, end, timed = true) => {
  const [application, cluster] = place.split("@");
  return { application, cluster, lane: place, phase, startedAt: t(start), finishedAt: end && t(end), timed };
};
const measure = (...outcomes) => DeliveryMetrics.parse(deliveryMetrics(outcomes, { start: t(0), end: t(0) + 2 * DAY }));

test("each figure follows its definition", () => {
  const { overall } = measure(
    outcome("shop@eu", "succeeded", -50, 10),
    outcome("shop@eu", "succeeded", 0, 10),
    outcome("shop@eu", "failed", 100, 120),
    outcome("shop@eu", "aborted", 200, 230),
    outcome("shop@eu", "superseded", 300, 400),
    outcome("shop@eu", "succeeded", 400, 430),
    outcome("shop@eu", "succeeded", 500, 500, false),
    outcome("shop@eu", "running", 600),
  );
  expect(overall).toEqual({
    frequency: { value: 1.5, unit: "per_day", sampleSize: 3 },
    duration: { value: 20, p90: 28, unit: "seconds", sampleSize: 2 },
    failureRate: { value: 0.4, unit: "fraction", sampleSize: 5, failures: 2 },
    timeToRecover: { value: 310, unit: "seconds", sampleSize: 1, unrecovered: 0 },
  });
});

test("a success elsewhere recovers nothing", () => {
  const metrics = measure(
    outcome("shop@eu", "failed", 0, 10),
    outcome("shop@us", "succeeded", 20, 30),
    outcome("blog@eu", "succeeded", 20, 30),
  );
  expect(metrics.overall.timeToRecover).toEqual({ unit: "seconds", sampleSize: 0, unrecovered: 1 });
  const rates = (rows) => rows.map((row) => [row.application, row.cluster, row.failureRate.value].join(" ").trim());
  expect(rates(metrics.byApplication)).toEqual(["blog  0", "shop  0.5"]);
  expect(rates(metrics.byCluster)).toEqual(["eu 0.5", "us 0"]);
  expect(rates(metrics.byApplicationAndCluster)).toEqual(["blog eu 0", "shop eu 1", "shop us 0"]);
});

test("with no deployments no figure has a value, not even zero", () => {
  expect(JSON.stringify(measure().overall)).not.toContain("value");
});
