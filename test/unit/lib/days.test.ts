import { expect, test } from "vitest";
import { daysOfMonth, lastDays, monthOf } from "../../../shared/lib/days.ts";
import { duration, HOUR } from "../../../shared/lib/time.ts";

test("today is the zone's, comes last, and is whole", () => {
  expect(lastDays(Date.parse("2026-12-31T16:00Z"), 2, "Australia/Perth")).toEqual([
    { date: "2026-12-31", start: Date.parse("2026-12-30T16:00Z"), end: Date.parse("2026-12-31T16:00Z") },
    { date: "2027-01-01", start: Date.parse("2026-12-31T16:00Z"), end: Date.parse("2027-01-01T16:00Z") },
  ]);
});

test.each([
  ["Europe/Berlin", { "2026-03-29": 23, "2026-10-25": 25 }],
  ["America/Santiago", { "2026-04-04": 25, "2026-09-06": 23 }],
  ["Australia/Lord_Howe", { "2026-04-05": 24.5, "2026-10-04": 23.5 }],
  ["UTC", {}],
])("a year in %s has no gap, and its clock changes make long and short days", (timeZone, odd) => {
  const days = lastDays(Date.parse("2026-12-31T12:00Z"), 365, timeZone);
  const hours = days.map((day) => [day.date, duration(day) / HOUR]);
  expect(Object.fromEntries(hours.filter(([, length]) => length !== 24))).toEqual(odd);
  expect(days.slice(1).map(({ start }) => start)).toEqual(days.slice(0, -1).map(({ end }) => end));
});

test.each([
  ["2026-12", 31],
  ["2027-02", 28],
  ["2028-02", 29],
])("%s has %i days", (month, count) => {
  const days = daysOfMonth(month, "America/New_York");
  expect(days).toHaveLength(count);
  expect(days[0]?.start).toBe(Date.parse(`${month}-01T05:00Z`));
  expect(days.at(-1)?.date).toBe(`${month}-${count}`);
});

test("a month that does not exist is refused", () => {
  expect(() => daysOfMonth("2026-13", "UTC")).toThrow("is not a month");
});

test("a month begins at the zone's midnight", () => {
  expect(monthOf(Date.parse("2026-12-31T16:00Z"), "Australia/Perth")).toBe("2027-01");
});
