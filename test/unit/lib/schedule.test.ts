import fc from "fast-check";
import { Temporal } from "temporal-polyfill";
import { expect, test } from "vitest";
import { isValidStart, nextOccurrence, occurrences, type Schedule } from "../../../shared/lib/schedule.ts";
import { DAY, HOUR, MINUTE } from "../../../shared/lib/time.ts";

const at = (time: string) => Date.parse(`${time}Z`);
const span = (start: string, end: string) => ({ start: at(start), end: at(end) });
const berlin = (start: string, repeat?: Schedule["repeat"]) => ({
  start,
  duration: 2 * HOUR,
  timeZone: "Europe/Berlin",
  repeat,
});

test("02:00 to 04:00 in Perth is 18:00 to 20:00 UTC the day before", () => {
  const schedule = { start: "2027-01-09T02:00", duration: 2 * HOUR, timeZone: "Australia/Perth" };
  expect(nextOccurrence(schedule, 0)).toEqual(span("2027-01-08T18:00", "2027-01-08T20:00"));
});

test("a window over midnight is still running the next morning", () => {
  expect(nextOccurrence(berlin("2027-01-09 23:30", "daily"), at("2027-01-12T00:15"))).toEqual(
    span("2027-01-11T22:30", "2027-01-12T00:30"),
  );
});

test("a repeat keeps its local time, and a skipped time moves forward for that day only", () => {
  expect(occurrences(berlin("2027-03-01T02:30", "daily"), span("2027-03-27T00:00", "2027-03-30T00:00"))).toEqual([
    span("2027-03-27T01:30", "2027-03-27T03:30"),
    span("2027-03-28T01:30", "2027-03-28T03:30"),
    span("2027-03-29T00:30", "2027-03-29T02:30"),
  ]);
});

test("a repeated local time happens once, and the window lasts its real duration", () => {
  expect(occurrences(berlin("2027-10-03T02:30", "weekly"), span("2027-10-30T00:00", "2027-11-01T00:00"))).toEqual([
    span("2027-10-31T00:30", "2027-10-31T02:30"),
  ]);
});

test("a start with an offset is that instant, and repeats by the zone's clocks", () => {
  expect(occurrences(berlin("2027-10-31T02:30+01:00", "daily"), span("2027-01-01T00:00", "2027-11-02T00:00"))).toEqual([
    span("2027-10-31T01:30", "2027-10-31T03:30"),
    span("2027-11-01T01:30", "2027-11-01T03:30"),
  ]);
  expect(nextOccurrence(berlin("2027-01-09T01:00Z", "weekly"), at("2027-07-01T00:00"))?.start).toBe(
    at("2027-07-03T00:00"),
  );
});

test("a window is over at its end, and a one-off does not come again", () => {
  expect(nextOccurrence(berlin("2027-01-09T02:00"), at("2027-01-09T02:59"))).toBeDefined();
  expect(nextOccurrence(berlin("2027-01-09T02:00"), at("2027-01-09T03:00"))).toBeUndefined();
  expect(occurrences(berlin("2027-01-09T02:00"), span("2027-01-01T00:00", "2027-01-09T01:00"))).toEqual([]);
});

test("jumping ahead finds what walking from the start finds", () => {
  const zones = fc.constantFrom("Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "UTC");
  const minutes = (days: number) => fc.integer({ min: 1, max: days * 24 * 60 }).map((count) => count * MINUTE);
  fc.assert(
    fc.property(zones, minutes(3), minutes(50), (timeZone, duration, later) => {
      const start = "2027-03-01T02:15";
      const within = { start: at(start) + later, end: at(start) + later + 2 * DAY };
      const walked = Array.from({ length: 60 }, (_, days) => Temporal.PlainDateTime.from(start).add({ days }))
        .map((local) => local.toZonedDateTime(timeZone).epochMilliseconds)
        .map((time) => ({ start: time, end: time + duration }))
        .filter((each) => each.start < within.end && each.end > within.start);
      expect(occurrences({ start, duration, timeZone, repeat: "daily" }, within)).toEqual(walked);
    }),
    { seed: 6, numRuns: 60 },
  );
});

test.each(["2027-01-09T02:00", "2027-01-09 02:00:30", "2027-01-09T02:00:00.123Z", "2028-02-29T02:00-0530"])(
  "%s is a start",
  (start) => expect(isValidStart(start)).toBe(true),
);

test.each(["", "tomorrow", "2027-01-09", "2027-02-30T02:00", "2027-01-09T25:00", "2027-01-09T02:00+99:00"])(
  "%j is not a start",
  (start) => {
    expect(isValidStart(start)).toBe(false);
    expect(() => nextOccurrence(berlin(start), 0)).toThrow("is not a time");
  },
);
