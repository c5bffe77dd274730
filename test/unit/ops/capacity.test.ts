import { expect, test } from "vitest";
import { DAY, iso } from "../../../shared/lib/time.ts";
import { allResourceFigures, figureInWords, resourceFiguresOf } from "../../../site/ops/cluster/ledger-figures.ts";
import { seriesOf } from "../../../site/ops/cluster/series.ts";
import { forecastInWords, resilienceInWords } from "../../../site/ops/cluster/words.ts";
import { fitsInWords } from "../../../site/ops/fit/words.ts";
import { formatPercent, formatQuantityOf } from "../../../site/ops/parts/amounts.ts";

test.each([
  ["cpu", "24050m", "24.1 cores"],
  ["cpu", "1", "1 core"],
  ["cpu", "5m", "0.005 cores"],
  ["limits.cpu", "2k", "2,000 cores"],
  ["memory", "165184Mi", "161 GiB"],
  ["memory", "0", "0 B"],
  ["memory", "-512Mi", "-512 MiB"],
  ["requests.ephemeral-storage", "1e12", "931 GiB"],
  ["hugepages-2Mi", "1Gi", "1 GiB"],
  ["pods", "1222", "1,222"],
  ["memory", "plenty", "plenty"],
])("%s of %s reads %s", (resource, quantity, text) => {
  expect(formatQuantityOf(resource, quantity)).toBe(text);
});

test("only nothing reads 0%, and only all of it 100%", () => {
  expect([0, 0.2, 49.5, 99.7, 100, 130].map(formatPercent)).toEqual(["0%", "<1%", "50%", "99%", "100%", "130%"]);
});

const seen = (resources, certainty = "exact") => ({ resources, certainty });

test.each([
  ["exact", "exact", "3 cores"],
  ["exact", "lower_bound", "at most 3 cores"],
  ["lower_bound", "exact", "at least 3 cores"],
  ["lower_bound", "lower_bound", undefined],
  ["exact", "unknown", undefined],
])("allocatable that is %s less requests that are %s leaves %s", (ofNodes, ofPods, text) => {
  const totals = { allocatable: seen({ cpu: "4" }, ofNodes), scheduledRequests: seen({ cpu: "1" }, ofPods) };
  const { unrequested } = resourceFiguresOf(totals, "cpu");
  expect(unrequested && figureInWords("cpu", unrequested)).toBe(text);
});

test("a resource that nothing requests is zero, but one that no limit names has no limit", () => {
  const allocatable = seen({ cpu: "4", "nvidia.com/gpu": "1", "hugepages-1Gi": "0" });
  const lines = allResourceFigures({ allocatable, scheduledRequests: seen({}), configuredLimit: seen({ cpu: "8" }) });
  expect(lines).toMatchObject([
    { resource: "cpu", limit: { amount: 8 } },
    { resource: "memory", percent: undefined },
    { resource: "nvidia.com/gpu", requested: { amount: 0 }, limit: undefined },
  ]);
});

function history(days, more) {
  const forecasts = more ? [{ resource: "cpu", against: "allocatable", limit: 20, growthPerDay: 1, ...more }] : [];
  const points = days.map((day) => ({ at: iso(day * DAY), cpu: { allocatable: 20, requests: 10 + day } }));
  return { resolution: "day", end: iso(4.5 * DAY), points, forecast: forecasts[0], forecasts };
}

test("a day that was missed is a gap in the line, up to today", () => {
  expect(seriesOf(history([0, 1, 3]), "cpu").map(({ requests }) => requests)).toEqual([
    10,
    11,
    undefined,
    13,
    undefined,
  ]);
});

test("a forecast ends on the limit, on the day that it fills, and is never shown as observed", () => {
  const points = seriesOf(history([0, 1, 2, 3, 4], { fullOn: "1970-01-08" }), "cpu");
  expect(points.map(({ forecast }) => forecast).slice(3)).toEqual([undefined, 17, 18, 19, 20]);
  expect(points.at(-1)).toEqual({ at: 7 * DAY, forecast: 20, allocatable: 20 });
});

test("a forecast against part of a ceiling is drawn and worded as a lower bound", () => {
  const partial = history([3, 4], { fullOn: "1970-01-06", daysUntilFull: 1, against: "ceiling", atLeast: true });
  expect(seriesOf(partial, "cpu").at(-1)).toEqual({ at: 5 * DAY, forecast: 20, ceilingAtLeast: 20 });
  expect(forecastInWords(partial)).toContain("room for at least 1 day");
});

test("a distant forecast takes no more of the chart than the history does", () => {
  expect(seriesOf(history([3, 4], { fullOn: "1971-01-01" }), "cpu")).toHaveLength(4);
});

test.each([
  [["survives", "survives"], "survives", "Losing any one zone would leave room for every pod."],
  [["survives", "likely"], "survives", "Losing any one zone would likely leave room for every pod."],
  [["at_risk", "fails"], "survives", "Losing zone-1 would leave pods without a node."],
  [["survives", "survives"], "at_risk", "Losing the busiest node may leave pods without a node."],
  [[], "survives", "Losing the busiest node would leave room for every pod."],
])("with zones %j and a node that %s: %s", (verdicts, verdict, words) => {
  const zones = verdicts.map((each, index) => ({ name: `zone-${index}`, verdict: each }));
  expect(resilienceInWords({ zones, zoneCount: zones.length, busiestNode: { verdict } })).toBe(words);
});

const fit = (cluster, replicas, rest) => ({
  cluster,
  replicas,
  certainty: "exact",
  workload: { kind: "Deployment" },
  wanted: 5,
  fits: replicas >= 5,
  refusals: [],
  ...rest,
});

test.each([
  [[fit("a", 9), fit("b", 2)], "a has the most room: 9 replicas. The 5 asked for fit in 1 of 2 clusters."],
  [
    [fit("a", 9, { certainty: "upper_bound" })],
    "a has the most room: at most 9 replicas. The 5 asked for may fit in 1 of 1 cluster.",
  ],
  [
    [fit("a", 0), fit("b", 99, { stale: true })],
    "No replica fits on today's nodes in 1 cluster. 1 cluster has no current answer.",
  ],
  [
    [fit("a", 2, { workload: { kind: "DaemonSet" }, wanted: 4 })],
    "It has room on every eligible node in 0 of 1 cluster.",
  ],
  [[fit("a", 9, { fits: false, refusals: ["Line 1"] })], "Kubernetes would refuse this manifest."],
  [[{ cluster: "a", error: "Denied." }], "No cluster has a current answer."],
])("a fit claims no more than is known: %#", (fits, words) => {
  expect(fitsInWords(fits)).toBe(words);
});
