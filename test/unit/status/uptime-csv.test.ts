import { expect, test } from "vitest";
import { uptimeCsv } from "../../../shared/status/uptime-csv.ts";
import { componentReport } from "../../support/outputs.ts";

const days = [
  { date: "2026-12-01", status: "major_outage", uptime: 0.9458, coverage: 1 },
  { date: "2026-12-02", status: "unknown", coverage: 0 },
];
const report = { components: [{ id: "shop", uptime: 0.99999999, coverage: 0.57, days }] };
const rows = (by, more = {}) =>
  uptimeCsv(report, [componentReport("shop", "operational", more)], { month: "2026-12", by }).split("\r\n");

test("a month is one row a component, rounded down", () => {
  expect(rows("month", { group: "Store" })).toEqual([
    "\uFEFFperiod,component,name,group,uptime_percent,coverage_percent",
    "2026-12,shop,SHOP,Store,99.9999,57",
    "",
  ]);
});

test("a day that was not observed has no uptime", () => {
  expect(rows("day").slice(1, -1)).toEqual(["2026-12-01,shop,SHOP,,94.58,100", "2026-12-02,shop,SHOP,,,0"]);
});

test.each([
  ["=1+1", "'=1+1"],
  ["@SUM(A1)", "'@SUM(A1)"],
  ['a,"b"', '"a,""b"""'],
  ["a\n=1", '"a\n=1"'],
  ["a;=1", '"a;=1"'],
])("the name %j is one cell of text", (name, cell) => {
  expect(rows("month", { name })[1]).toBe(`2026-12,shop,${cell},,99.9999,57`);
});
