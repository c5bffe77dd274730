import { expect, test } from "vitest";
import { calendarMonth } from "../../../shared/lib/days.ts";
import { DAY, HOUR, MINUTE } from "../../../shared/lib/time.ts";
import { toMessage } from "../../../shared/notifications/notice.ts";
import { objectiveReports } from "../../../shared/status/objectives.ts";
import { flatten } from "../../../shared/status/uptime.ts";
import { at, Fleet } from "../../support/fleet.ts";

const APRIL = calendarMonth("2027-04", "UTC");
const span = (status, from, length) => ({ status, start: APRIL.start + from, end: APRIL.start + from + length });
const ALL_UP = span("operational", 0, 30 * DAY);

function report(spans, { now = APRIL.end, month = APRIL } = {}) {
  const components = [
    { id: "pay", name: "Pay", objective: 0.999 },
    { id: "other", name: "Other" },
  ];
  const [first, ...others] = objectiveReports(components, () => flatten(spans), month, now);
  expect(others).toEqual([]);
  return first;
}

test("99.9% of thirty days allows 43.2 minutes, and a partial outage spends them at 0.3", () => {
  const spans = [ALL_UP, span("major_outage", DAY, 10 * MINUTE), span("partial_outage", 2 * DAY, HOUR)];
  expect(report([...spans, span("degraded_performance", 3 * DAY, DAY)])).toMatchObject({
    budgetMinutes: 43.2,
    spentMinutes: 28,
    uptime: 0.999351,
    met: true,
    final: true,
  });
});

test("spending exactly the budget meets the objective, and a second more does not", () => {
  for (const now of [APRIL.start + 5 * DAY, APRIL.end]) {
    expect(report([ALL_UP, span("major_outage", DAY, 2_592_000)], { now }).met).toBe(true);
    expect(report([ALL_UP, span("major_outage", DAY, 2_593_000)], { now }).met).toBe(false);
  }
});

test("maintenance neither spends the budget nor earns any", () => {
  expect(report([ALL_UP, span("under_maintenance", DAY, 3 * DAY)])).toMatchObject({
    budgetMinutes: 38.88,
    spentMinutes: 0,
    uptime: 1,
  });
});

test("an outage across midnight is split between its months", () => {
  expect(report([ALL_UP, span("major_outage", -HOUR, HOUR + 5 * MINUTE)]).spentMinutes).toBe(5);
});

test("a month is as long as the page's time zone makes it", () => {
  expect(report([], { month: calendarMonth("2027-03", "Europe/Berlin") }).budgetMinutes).toBe(44.58);
  expect(report([], { month: calendarMonth("2028-02", "UTC") }).budgetMinutes).toBe(41.76);
});

test("time that nobody observed does not meet an objective", () => {
  expect(report([])).toMatchObject({ met: undefined, coverage: 0, spentMinutes: 0 });
  expect(report([ALL_UP], { now: APRIL.start - DAY })).toMatchObject({ met: undefined, final: false });
  const oneBadDay = [span("operational", 0, DAY), span("major_outage", HOUR, 30 * MINUTE)];
  expect(report(oneBadDay)).toMatchObject({ met: false, spentMinutes: 30 });
});

function deskAt(now) {
  const fleet = new Fleet({ components: [{ name: "Desk", manual: true, objective: "99.9%" }] }, now).evaluate();
  const alert = { id: "a", component: "desk", name: "Down", status: "major_outage", expiresAt: Infinity };
  return {
    fleet,
    failFor(minutes) {
      fleet.alerts = [alert];
      for (let minute = 0; minute < minutes; minute++) fleet.evaluate().wait(MINUTE);
      fleet.alerts = [];
      fleet.evaluate();
    },
    sent: () => fleet.messages.filter(({ operators }) => operators?.type.startsWith("objective.")),
  };
}

test("operators alone hear of half and of all of the budget, once each month", () => {
  const { fleet, failFor, sent } = deskAt(at("00:00", "2027-04-30"));
  failFor(21);
  expect(sent()).toEqual([]);
  failFor(60);
  expect(sent()).toEqual([
    { operators: expect.objectContaining({ type: "objective.half_spent", spentMinutes: 22 }) },
    { operators: expect.objectContaining({ type: "objective.spent", spentMinutes: 44 }) },
  ]);
  expect(toMessage(sent()[1].operators, { url: "https://status.example.com" })).toMatchObject({
    headline: "Desk has spent all of its error budget",
    body: "Downtime this month is 44 min, of 43.2 min allowed.",
    link: "https://status.example.com/ops/objectives?month=2027-04",
  });

  fleet.wait(DAY).evaluate();
  failFor(23);
  expect(sent().slice(2)).toMatchObject([{ operators: { type: "objective.half_spent", month: "2027-05" } }]);
});

test("a budget that a correction gave back is announced when it is spent again", () => {
  const { fleet, failFor, sent } = deskAt(at("00:00", "2027-04-02"));
  failFor(25);
  fleet.history.clear();
  fleet.incidents.clear();
  fleet.evaluate();
  failFor(25);
  expect(sent().map(({ operators }) => operators.type)).toEqual(["objective.half_spent", "objective.half_spent"]);
});
