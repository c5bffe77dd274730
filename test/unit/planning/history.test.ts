import { describe, expect, test } from "vitest";
import { makeNodeMetrics } from "../../../cli/demo/capacity/reports.ts";
import { makeNode, makePod } from "../../../cli/demo/objects.ts";
import { digest } from "../../../shared/lib/hash.ts";
import { DAY, HOUR, MINUTE } from "../../../shared/lib/time.ts";
import { historyOf } from "../../../shared/planning/history/history.ts";
import { withSample } from "../../../shared/planning/history/peaks.ts";
import { sampleLevels } from "../../../shared/planning/history/sample.ts";
import { CapacityHistory } from "../../../shared/planning/model.ts";
import { inventoryOf } from "../../support/inventory.ts";
import { autoscalerStatus, inGkePool, nodePool } from "./fixtures.ts";

const TODAY = Date.parse("2027-03-01T00:00:00Z");
const NOW = TODAY + 12.5 * HOUR;
const noise = (...seed) => Number.parseInt(digest(seed, 4), 16) / 0xffff - 0.5;

describe("a sample", () => {
  function sampleOf(objects, coverage?) {
    const inventory = inventoryOf(objects, coverage);
    return JSON.parse(JSON.stringify(sampleLevels(inventory) ?? null));
  }
  const metrics = (name) => makeNodeMetrics(name, { cpu: "250m", memory: "1Gi" }, NOW);
  const RUNNING = [makeNode("a"), makePod("web", { node: "a", requests: { cpu: "1500m" } }), makePod("waiting")];

  test("holds allocatable, scheduled requests and usage", () => {
    expect(sampleOf([...RUNNING, metrics("a")])).toEqual({
      autoscaled: false,
      cpu: { allocatable: 4, requests: 1.5, usage: 0.25 },
      memory: { allocatable: 2 ** 34, requests: 0, usage: 2 ** 30 },
      pods: { allocatable: 110, requests: 1 },
    });
  });

  test("leaves out what was not observed", () => {
    expect(sampleOf(RUNNING, { Pod: { state: "denied" } }).cpu).toEqual({ allocatable: 4 });
    expect(sampleOf([...RUNNING, makeNode("b"), metrics("a")]).cpu).toEqual({ allocatable: 8, requests: 1.5 });
    expect(sampleOf(RUNNING, { Node: { state: "error" } })).toBeNull();
  });

  test("has a ceiling where every group has a limit", () => {
    const group = [makeNode("gke-main-1", inGkePool("main")), autoscalerStatus({ main: 3 })];
    const gpus = makeNode("gpus", { allocatable: { "nvidia.com/gpu": "2" } });
    const sample = sampleOf([...group, gpus, nodePool("general", { cpu: "20" }, { cpu: "0" })]);
    expect(sample).toMatchObject({ autoscaled: true, cpu: { allocatable: 8, ceiling: 36 }, gpu: { ceiling: 2 } });
    expect(sample.memory).not.toHaveProperty("ceiling");
    expect(sampleOf([...group, nodePool("general")]).cpu).not.toHaveProperty("ceiling");
  });

  test("has a lower bound on the ceiling where only some groups have a known limit", () => {
    const group = [makeNode("gke-main-1", inGkePool("main")), autoscalerStatus({ main: 3, empty: 10 })];
    expect(sampleOf(group).cpu).toEqual({ allocatable: 4, requests: 0, ceilingAtLeast: 12 });
    expect(sampleOf([...group, nodePool("unlimited")]).cpu).toEqual({ allocatable: 4, requests: 0 });
    expect(sampleOf([nodePool("general", { cpu: "20" }, {})]).memory).toEqual({ allocatable: 0, requests: 0 });
  });

  test("has a ceiling beside an unrecognised group that is at its greatest size", () => {
    const group = [makeNode("gke-main-1", inGkePool("main")), autoscalerStatus({ main: 3, full: 1 })];
    expect(sampleOf(group).cpu.ceiling).toBe(12);
  });
});

describe("a day of refreshes", () => {
  function record(levelAt) {
    let day;
    let writes = 0;
    for (let minute = 0; minute < 1440; minute++) {
      const next = withSample(day, { cpu: levelAt(minute) }, TODAY + minute * MINUTE);
      writes += next ? 1 : 0;
      day = next ?? day;
    }
    return { day, writes };
  }

  test("writes once an hour while nothing rises", () => {
    expect(record(() => ({ allocatable: 100, requests: 0 })).writes).toBe(24);
  });

  test("writes under a tenth of a noisy day's samples, and keeps a spike of one minute", () => {
    const { day, writes } = record((minute) => ({
      allocatable: 100,
      requests: minute === 700 ? 97 : 50 + 20 * Math.sin(minute / 230),
      usage: 30 + 10 * Math.sin(minute / 230) + 4 * noise(minute),
    }));
    expect(writes).toBeLessThan(144);
    expect(day.peaks.cpu.requests).toBe(97);
    expect(day.hours[11].cpu.requests).toBe(97);
    expect(day.hours[12].cpu.requests).toBeLessThan(55);
  });

  test("keeps a figure that is first observed late in the hour, even a zero", () => {
    const { day } = record((minute) => ({ allocatable: 100, requests: minute === 30 ? 0 : undefined }));
    expect(day.hours[0].cpu.requests).toBe(0);
    expect(day.hours[1].cpu.requests).toBeUndefined();
  });
});

/** `requestsAt` takes the day as an offset from today, and gives nothing for a day that was missed. */
function daysOf(count, requestsAt, { autoscaled = false, memory = undefined, ...ceilings } = {}) {
  return Array.from({ length: count }, (_, index) => index - count).flatMap((x) => {
    const requests = requestsAt(x);
    const sample = {
      autoscaled,
      cpu: { allocatable: 200, requests, ...ceilings },
      memory: memory && { ...memory, requests },
    };
    return requests === undefined ? [] : withSample(undefined, sample, TODAY + x * DAY + 9 * HOUR);
  });
}
const historyFor = (days, length = 90) => CapacityHistory.parse(historyOf(days, length, NOW));

describe("the history", () => {
  test("keeps missed days as gaps, with no point in them", () => {
    const { points, gaps } = historyFor(daysOf(10, (x) => (x === -6 || x === -5 || x === -1 ? undefined : 50)));
    expect(points).toHaveLength(7);
    expect(gaps).toEqual([
      { start: "2027-02-23T00:00:00.000Z", end: "2027-02-25T00:00:00.000Z" },
      { start: "2027-02-28T00:00:00.000Z", end: "2027-03-01T00:00:00.000Z" },
    ]);
  });

  test("is by the hour for a short window, where a gap may have begun earlier", () => {
    const history = historyFor(
      daysOf(5, () => 50),
      2,
    );
    expect(history).toMatchObject({ resolution: "hour", points: [{ at: "2027-02-28T09:00:00.000Z" }] });
    expect(history.gaps).toEqual([
      { start: "2027-02-27T13:00:00.000Z", end: "2027-02-28T09:00:00.000Z" },
      { start: "2027-02-28T10:00:00.000Z", end: "2027-03-01T12:00:00.000Z" },
    ]);
  });

  test("of a cluster never observed is empty", () => {
    expect(historyFor([])).toMatchObject({ points: [], gaps: [], noForecast: "too_short" });
  });
});

describe("the forecast", () => {
  const rising = (x) => 140 + 2 * x;

  test("runs to allocatable on a fixed cluster, and to the ceiling on an autoscaled one", () => {
    expect(historyFor(daysOf(30, rising)).forecast).toEqual({
      resource: "cpu",
      daysUntilFull: 30,
      fullOn: "2027-03-31",
      against: "allocatable",
      limit: 200,
      growthPerDay: 2,
      observedDays: 30,
    });
    const { forecast } = historyFor(daysOf(30, rising, { autoscaled: true, ceiling: 400 }), 1);
    expect(forecast).toMatchObject({ against: "ceiling", daysUntilFull: 130 });
  });

  test("runs to a lower bound on the ceiling and says so, unless another resource has a true one", () => {
    const open = { autoscaled: true, ceilingAtLeast: 300 };
    expect(historyFor(daysOf(30, rising, open)).forecast).toMatchObject({
      daysUntilFull: 80,
      limit: 300,
      atLeast: true,
    });
    const { forecast } = historyFor(daysOf(30, rising, { ...open, memory: { allocatable: 200, ceiling: 400 } }));
    expect([forecast.resource, forecast.daysUntilFull, forecast.atLeast]).toEqual(["memory", 130, undefined]);
  });

  test("is not bent by spikes or a gap", () => {
    const days = daysOf(60, (x) => (x > -30 && x < -20 ? undefined : rising(x) + (x % 9 === 0 ? 50 : 0)));
    expect(historyFor(days).forecast.daysUntilFull).toBe(30);
  });

  test.each([
    ["too_short", daysOf(13, rising)],
    ["no_recent_data", daysOf(40, (x) => (x < -5 ? rising(x) : undefined))],
    ["no_trend", daysOf(60, () => 100)],
    ["no_trend", daysOf(60, (x) => 100 - x)],
    ["no_trend", daysOf(60, (x) => (x < -30 ? 80 : 120) + noise(x))],
    ["no_trend", daysOf(60, (x) => Math.min(rising(x), 90))],
    ["no_ceiling", daysOf(30, rising, { autoscaled: true })],
    ["no_ceiling", daysOf(30, rising, { autoscaled: true, ceilingAtLeast: 140 })],
    ["distant", daysOf(30, (x) => 100 + x / 100)],
  ])("is withheld: %s (%#)", (reason, days) => {
    const history = historyFor(days);
    expect(history.forecast).toBeUndefined();
    expect(history.noForecast).toBe(reason);
  });

  test("is not made from noise around a weekly rhythm", () => {
    const flat = (seed) => daysOf(20 + seed, (x) => 100 + 20 * noise(seed, x) + (x % 7 < -4 ? -30 : 0));
    const reasons = Array.from({ length: 60 }, (_, seed) => historyFor(flat(seed)).noForecast);
    expect(new Set(reasons)).toEqual(new Set(["no_trend"]));
  });
});
