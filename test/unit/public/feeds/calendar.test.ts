import ICAL from "ical.js";
import { expect, test } from "vitest";
import { maintenanceCalendar } from "../../../../shared/public/feeds/calendar.ts";
import { AWKWARD, maintenance, PAGE, publicView } from "../../../support/outputs.ts";

const events = (text) =>
  new ICAL.Component(ICAL.parse(text)).getAllSubcomponents("vevent").map((event) => new ICAL.Event(event));

test("a calendar finds each occurrence at its instant", () => {
  const windows = [maintenance({ body: "A **short** pause." }), maintenance({ id: "m2" })];
  const [first, second] = events(maintenanceCalendar(publicView({ windows }), PAGE.url));
  expect([first.uid, second.uid]).toEqual(["m1@status.example.com", "m2@status.example.com"]);
  expect([first.summary, first.description]).toEqual(["Upgrade", "A short pause.\n\nAffects SHOP."]);
  expect(first.startDate.toJSDate()).toEqual(new Date("2027-01-16T01:00Z"));
  expect(first.endDate.toJSDate()).toEqual(new Date("2027-01-16T03:00Z"));
});

test("an edited window keeps its event and raises its sequence", () => {
  const windows = [maintenance(), maintenance({ updatedAt: "2040-01-01T00:00:00.000Z" })];
  const [before, after] = windows.flatMap((each) =>
    events(maintenanceCalendar(publicView({ windows: [each] }), PAGE.url)),
  );
  expect(after.uid).toBe(before.uid);
  expect(after.sequence).toBeGreaterThan(before.sequence);
  expect(after.sequence).toBeLessThan(2 ** 31);
});

test("outside text adds no event, and no line is too long", () => {
  const title = `${AWKWARD.repeat(3)}\nBEGIN:VEVENT\nUID:x\nEND:VEVENT`;
  const windows = [maintenance({ title })];
  const text = maintenanceCalendar(publicView({ title: title.replaceAll("\n", "\r\n"), windows }), PAGE.url);
  expect(events(text).map(({ summary }) => summary)).toEqual([title]);
  expect(Math.max(...text.split("\r\n").map((line) => Buffer.byteLength(line)))).toBeLessThanOrEqual(75);
  expect(text).toMatch(/END:VCALENDAR\r\n$/);
});

test("a page without maintenance has an empty calendar", () => {
  expect(events(maintenanceCalendar(publicView(), PAGE.url))).toEqual([]);
});
