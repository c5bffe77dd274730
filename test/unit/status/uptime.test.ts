import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { makeDeployment } from "../../../cli/demo/objects.ts";
import { createIncident } from "../../../shared/incidents/edits.ts";
import { sumBy } from "../../../shared/lib/collections.ts";
import { Status } from "../../../shared/lib/status.ts";
import { DAY, duration, HOUR, iso, MINUTE } from "../../../shared/lib/time.ts";
import { flatten, uptime } from "../../../shared/status/uptime.ts";
import { at, Fleet, target } from "../../support/fleet.ts";

const span = (status, from, to) => ({ status, start: at(from), end: at(to) });
const DAY_ONE = { start: at("00:00"), end: at("00:00") + DAY };
const allDay = { status: "operational", ...DAY_ONE };

describe("uptime", () => {
  test("outages from 10:00 to 11:00 and from 10:30 to 11:30 make 90 minutes", () => {
    const flat = flatten([allDay, span("major_outage", "10:00", "11:00"), span("major_outage", "10:30", "11:30")]);
    expect(flat.filter(({ status }) => status === "major_outage").map(duration)).toEqual([90 * MINUTE]);
    expect(uptime(flat, DAY_ONE).uptime).toBe(0.9375);
  });

  test("one major and one partial hour in a day give 94.58%", () => {
    const flat = flatten([allDay, span("major_outage", "01:00", "02:00"), span("partial_outage", "03:00", "04:00")]);
    expect(uptime(flat, DAY_ONE)).toEqual({ uptime: 0.945833, coverage: 1 });
  });

  test("maintenance leaves the denominator, and a millisecond's outage is not 100%", () => {
    const flat = flatten([allDay, span("under_maintenance", "00:00", "12:00"), span("major_outage", "12:00", "18:00")]);
    expect(uptime(flat, DAY_ONE)).toEqual({ uptime: 0.5, coverage: 1 });
    expect(uptime(flatten([allDay, span("major_outage", "12:00", "12:00:00.001")]), DAY_ONE).uptime).toBe(0.999999);
  });

  test("nothing observed has no uptime, rather than zero or a hundred", () => {
    expect(uptime(flatten([span("unknown", "00:00", "23:00")]), DAY_ONE)).toEqual({ coverage: 0 });
  });

  test("however spans overlap, time is counted once and for the worst of them", () => {
    const spans = fc.array(
      fc.record({ status: fc.constantFrom(...Status.options), start: fc.nat(50), end: fc.nat(50) }),
    );
    const property = fc.property(spans, (given) => {
      const flat = flatten(given);
      for (let time = 0; time < 50; time++) {
        const covering = (list) =>
          list.filter(({ start, end }) => start <= time && time < end).map(({ status }) => status);
        const worst = Status.options.findLast((status) => status !== "unknown" && covering(given).includes(status));
        expect(covering(flat)).toEqual(worst ? [worst] : []);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

describe("history", () => {
  const [up, down] = [[makeDeployment("web")], [makeDeployment("web", { available: 0 })]];
  const fleetWith = (settings) =>
    new Fleet({ components: [{ name: "Web", id: "web", targets: [target("web")] }], ...settings });
  const uptimeOf = (fleet, days = 1) => fleet.view.uptime(days).components[0];

  test("up, an unobserved hour, and up gives 100% with the gap shown", () => {
    const fleet = fleetWith()
      .seeUntil(at("00:56"), up)
      .wait(64 * MINUTE)
      .seeUntil(at("04:00"), up);
    expect(uptimeOf(fleet)).toMatchObject({
      uptime: 1,
      coverage: 0.75,
      days: [{ date: "2027-03-01", status: "operational" }],
    });
  });

  test("down since 22:00 and seen at 00:20 has lasted 140 minutes, over two days", () => {
    const fleet = fleetWith({ damping: {} }).seeUntil(at("22:00"), up).seeUntil(at("00:20", "2027-03-02"), down);
    const { days, uptime } = uptimeOf(fleet, 2);
    expect(days.map((day) => day.uptime)).toEqual([0.916666, 0]);
    expect(Math.round((1 - uptime) * (24 * 60 + 20))).toBe(140);
  });

  test("days follow the page's time zone, and coverage is of the whole window", () => {
    const fleet = fleetWith({ timeZone: "Australia/Perth" })
      .seeUntil(at("15:00"), up)
      .seeUntil(at("16:00"), down)
      .seeUntil(at("17:00"), up);
    expect(uptimeOf(fleet, 3)).toMatchObject({
      coverage: 0.346938,
      days: [
        { date: "2027-02-28", status: "unknown", coverage: 0 },
        { date: "2027-03-01", status: "major_outage", uptime: 0.9375 },
        { date: "2027-03-02", status: "operational", uptime: 1 },
      ],
    });
  });

  test("a clock that jumps back on a restart never lifts a figure above 100%", () => {
    const fleet = fleetWith().seeUntil(at("02:00"), up).wait(-HOUR).seeUntil(at("03:00"), up);
    expect(uptimeOf(fleet)).toMatchObject({ uptime: 1, coverage: 1 });
  });

  test("a blip that damping held back costs nothing, and a published failure costs all of its bad time", () => {
    const fleet = fleetWith({ damping: {} })
      .seeUntil(at("01:00"), up)
      .seeUntil(at("01:01"), down)
      .seeUntil(at("02:00"), up);
    expect(uptimeOf(fleet).uptime).toBe(1);
    fleet.seeUntil(at("02:10"), down).seeUntil(at("03:00"), up);
    const lost = flatten(fleet.history.get("web")).filter(({ status }) => status === "major_outage");
    expect(sumBy(lost, duration)).toBe(10 * MINUTE);
  });

  test("follows a component's id through a rename", () => {
    const fleet = fleetWith().seeUntil(at("01:00"), down);
    fleet.configure({ components: [{ name: "Storefront", id: "web", targets: [target("web")] }] });
    expect(uptimeOf(fleet.seeUntil(at("02:00"), up)).uptime).toBe(0.5);
  });

  test("a backdated manual incident counts, unless it is a draft", () => {
    const fleet = fleetWith().seeUntil(at("04:00"), up);
    const input = {
      title: "T",
      body: "B",
      impact: "critical",
      components: ["web"],
      startedAt: iso(at("01:00")),
      resolvedAt: iso(at("02:00")),
    };
    const withDraft = (draft) =>
      fleet.incidents.set("a", createIncident({ ...input, draft }, "a", fleet.now)) && uptimeOf(fleet).uptime;
    expect([withDraft(false), withDraft(true)]).toEqual([0.75, 1]);
  });

  test("a model that nobody renews turns grey when it is read, and its history stops", () => {
    const fleet = fleetWith().see(up);
    expect(fleet.wait(5 * MINUTE).view.report.status).toBe("operational");
    expect(fleet.wait(5 * MINUTE).view.report).toMatchObject({
      status: "unknown",
      components: [{ status: "unknown" }],
    });
    expect(uptimeOf(fleet).coverage).toBe(0.5);
  });
});
