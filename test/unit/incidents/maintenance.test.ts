import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { windowFromFormat1 } from "../../../shared/incidents/maintenance.ts";
import { patchWindow, postProgress, restoreDate, skipDate } from "../../../shared/incidents/window-edits.ts";
import { DAY, HOUR, iso, MINUTE } from "../../../shared/lib/time.ts";
import { at, Fleet } from "../../support/fleet.ts";

/** One window on a fleet whose clock starts at midnight on 1 March 2027. Each write is followed by a step. */
class Planner extends Fleet {
  constructor(settings) {
    super({ clusters: [], components: [{ name: "Web", manual: true }] });
    const nightly = { title: "Nightly", start: "2027-03-01T02:00", duration: "2h", repeat: "daily" };
    const rest = { id: "w", components: ["web"], timeZone: "UTC", origin: "api", version: 1, updatedAt: iso(this.now) };
    this.write(() => ({ ...nightly, ...rest, ...settings }));
  }

  write(change) {
    this.windows = [change(this.windows[0])];
    return this.evaluate();
  }
  goTo(time, date) {
    this.now = at(time, date);
    return this.evaluate();
  }
  edit(patch) {
    return this.write((window) => patchWindow(window, patch, this.now));
  }
  post(status, body = "News") {
    return this.write((window) => postProgress(window, this.step.maintenance, { status, body }, this.now));
  }
  skipOccurrence(date) {
    return this.write((window) => skipDate(window, date, this.now, this.config.retention));
  }

  get past() {
    return this.view.maintenance.filter(({ status }) => status === "completed");
  }
  get pastTimes() {
    return this.past.map(({ start, end }) => `${start.slice(5, 16)}–${end.slice(11, 16)}`);
  }
  get sent() {
    return this.messages.map((message) => message.public.type.replace("maintenance.", ""));
  }
}

describe("a repeating window", () => {
  test("keeps 400 days of occurrences as they were, through an edit and its removal", () => {
    const planner = new Planner().goTo("12:00", "2027-06-08");
    const { past } = planner;
    expect(past).toHaveLength(100);
    expect(planner.edit({ title: "Renamed", start: "2027-01-01T05:00" }).past).toEqual(past);
    expect(planner.view.report.maintenance).toMatchObject([{ title: "Renamed", start: "2027-06-09T05:00:00.000Z" }]);
    planner.windows = [];
    expect(planner.evaluate().view.maintenance).toEqual(past);
  });

  test("that is saved unchanged keeps its version", () => {
    expect(new Planner().edit({ title: "Nightly", body: null }).windows[0].version).toBe(1);
  });

  test("has no past from before it was set up", () => {
    expect(new Planner({ start: "2027-01-01T02:00" }).past).toEqual([]);
  });

  test.each([
    ["extended", { duration: "3h" }, "03-01T02:00–05:00"],
    ["shortened to before now", { duration: "10m" }, "03-01T02:00–03:00"],
    ["moved a little", { start: "2027-03-01T02:30" }, "03-01T02:00–04:30"],
    ["moved away", { start: "2027-03-01T22:00" }, "03-01T02:00–03:00"],
  ])("that is %s while it runs keeps the time that has passed", (_, patch, times) => {
    const planner = new Planner().goTo("03:00").edit(patch).goTo("12:00");
    expect([planner.pastTimes, planner.sent]).toEqual([[times], ["started", "completed"]]);
  });

  test("that was ended early stays ended after an edit, and comes again the next day", () => {
    const planner = new Planner().goTo("02:30").post("completed").edit({ duration: "3h" });
    expect(planner.status).toBe("operational");
    expect(planner.goTo("12:00", "2027-03-02").pastTimes).toEqual(["03-01T02:00–02:30", "03-02T02:00–05:00"]);
  });

  test("that stops repeating keeps its past", () => {
    const planner = new Planner().goTo("12:00", "2027-03-03");
    const { past } = planner;
    expect(planner.edit({ repeat: null, title: "Once" }).view.maintenance).toEqual(past);
  });

  test("skips a date of its own zone, even after its time is edited", () => {
    const planner = new Planner({ timeZone: "Asia/Tokyo" })
      .skipOccurrence("2027-03-03")
      .edit({ start: "2027-03-01T03:00" });
    expect(planner.goTo("23:00", "2027-03-03").pastTimes).toEqual(["03-01T18:00–20:00", "03-03T18:00–20:00"]);
  });

  test("skips only a coming occurrence, and can bring it back", () => {
    const planner = new Planner({ repeat: "weekly" }).goTo("02:30");
    expect(() => planner.skipOccurrence("2027-03-01")).toThrow("already started");
    expect(() => planner.skipOccurrence("2027-03-02")).toThrow("no occurrence starts on 2027-03-02");
    const next = () => planner.view.report.maintenance[0].start.slice(0, 10);
    planner.goTo("12:00");
    for (let week = 0; week < 8; week++) planner.skipOccurrence(next());
    expect(next()).toBe("2027-05-03");
    planner.write((window) => restoreDate(window, "2027-03-15", planner.now));
    expect(next()).toBe("2027-03-15");
  });

  test("from format 1 gets every occurrence since its last edit, and announces none of them", () => {
    const { version, ...old } = new Planner().windows[0];
    const planner = new Planner();
    planner.windows = [windowFromFormat1(old)];
    planner.goTo("12:00", "2027-04-09");
    expect([planner.past.length, planner.past[0].id, planner.sent]).toEqual([40, "w-202703010200", []]);
  });
});

describe("a single window", () => {
  const single = (settings) => new Planner({ repeat: undefined, ...settings }).goTo("02:30");

  test("that is over can be corrected", () => {
    const planner = single().goTo("12:00").edit({ title: "Right", start: "2027-03-01T06:00" });
    expect([planner.pastTimes, planner.past[0]]).toMatchObject([["03-01T06:00–08:00"], { id: "w", title: "Right" }]);
  });

  test("that is postponed while it runs keeps the time that it ran", () => {
    const planner = single().edit({ start: "2027-03-02T02:00" }).goTo("12:00", "2027-03-02").evaluate();
    expect(planner.pastTimes).toEqual(["03-01T02:00–02:30", "03-02T02:00–04:00"]);
  });

  test("that is renamed in the config is still one occurrence, which stays ended", () => {
    const planner = single({ origin: "config" });
    const rename = (id) => planner.write((window) => ({ ...window, id, title: id, updates: undefined }));
    rename("second").post("completed");
    rename("third").goTo("03:00");
    expect(planner.view.maintenance).toMatchObject([{ id: "w", title: "third", end: iso(at("02:30")) }]);
    expect(planner.sent).toEqual(["started", "completed"]);
  });
});

test("each start and end is announced once, on time, unless the window says not to", () => {
  const sentBy = (planner) => {
    while (planner.now < at("05:00")) planner.wait(planner.step.nextChange - planner.now).evaluate();
    return planner.messages.map(({ public: { type, maintenance } }) => [type, maintenance.status]);
  };
  expect(sentBy(new Planner({ origin: "config" }))).toEqual([
    ["maintenance.started", "in_progress"],
    ["maintenance.completed", "completed"],
  ]);
  expect(sentBy(new Planner({ announce: false }))).toEqual([]);
});

test("whatever is done to a repeating window, finished days never change and each start gets one end", () => {
  const action = fc.oneof(
    fc.integer({ min: 1, max: 36 }).map((n) => (planner) => planner.wait(n * 37 * MINUTE).evaluate()),
    fc.integer({ min: 0, max: 23 }).map((n) => (planner) => planner.edit({ start: iso(at("00:00") + n * HOUR) })),
    fc.constantFrom("20m", "3h", "11h").map((duration) => (planner) => planner.edit({ duration, title: duration })),
    fc.constant((planner) => planner.status === "under_maintenance" && planner.post("completed")),
    fc.constant((planner) => planner.skipOccurrence(iso(planner.now + DAY).slice(0, 10))),
  );
  fc.assert(
    fc.property(fc.array(action, { minLength: 20, maxLength: 40 }), (actions) => {
      const planner = new Planner();
      for (const act of actions) {
        const settled = planner.past.filter(({ end }) => Date.parse(end) < planner.now - DAY);
        act(planner);
        const all = planner.view.maintenance;
        const running = all.filter(({ status }) => status === "in_progress").length;
        const count = (type) => planner.sent.filter((each) => each === type).length;
        expect(planner.past).toEqual(expect.arrayContaining(settled));
        expect(new Set(all.map(({ id }) => id)).size).toBe(all.length);
        expect(planner.evaluate().step.occurrences).toEqual([]);
        expect([planner.status === "under_maintenance", count("started") - count("completed")]).toEqual([
          running > 0,
          running,
        ]);
      }
    }),
    { seed: 13, numRuns: 15 },
  );
});
