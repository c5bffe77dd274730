import { describe, expect, test } from "vitest";
import { makeDeployment } from "../../../cli/demo/objects.ts";
import { createIncident, withPatch, withUpdate } from "../../../shared/incidents/edits.ts";
import { DAY, HOUR, iso, MINUTE } from "../../../shared/lib/time.ts";
import { announceIncident } from "../../../shared/notifications/announcements.ts";
import { historiesThatFit, incidentsThatFit, maintenanceThatFits } from "../../../shared/public/budget.ts";
import { disclose } from "../../../shared/public/disclosure.ts";
import { Fleet, target } from "../../support/fleet.ts";
import { incident, NOW } from "../../support/public-view.ts";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

describe("an automatic incident whose component is no longer public", () => {
  const states = (web, api) => [makeDeployment("web", { available: web }), makeDeployment("api", { available: api })];
  const components = ["Web", "API"].map((name) => ({ name, targets: [target(name.toLowerCase())] }));
  const fleet = new Fleet({ components }).see(states(0, 3)).wait(MINUTE).see(states(0, 0));
  const [outage] = fleet.incidents.values();
  const known = (visibility) =>
    new Map(Object.entries(visibility).map(([name, shown]) => [name.toLowerCase(), { name, public: shown }]));
  const wordsOf = ({ title, updates }) => [title, ...updates.map(({ body }) => body)];

  test("named both while both were", () => {
    expect(wordsOf(disclose(outage, known({ Web: true, API: true })))).toEqual([
      "Major outage: Web and API",
      "This also affects API.",
      "Monitoring found a problem with Web.",
    ]);
  });

  test.each([
    ["made private", { Web: true, API: false }, /api/i],
    ["made private, and was the first to fail", { Web: false, API: true }, /web/i],
    ["removed", { Web: true }, /api/i],
    ["removed with all the others", {}, /web|api/i],
  ])("loses its name when it is %s", (_, visibility, name) => {
    expect(wordsOf(disclose(outage, known(visibility))).join()).not.toMatch(name);
  });

  test("is withdrawn, and announced to operators only, when all are private", () => {
    expect(disclose(outage, known({ Web: false, API: false }))).toBeUndefined();
    const hidden = fleet.components.map((component) => ({ ...component, public: false }));
    const resolved = withUpdate(outage, { status: "resolved", body: "Over." }, fleet.now);
    expect(Object.keys(announceIncident(resolved, outage, hidden))).toEqual(["operators"]);
  });

  test("keeps what a person wrote, and loses monitoring's names even once they have reopened it", () => {
    const resolved = withUpdate(outage, { status: "resolved", body: "Over." }, fleet.now);
    const reopened = withUpdate(resolved, { status: "identified", body: "Not quite." }, fleet.now);
    expect(
      wordsOf(disclose(withPatch(reopened, { title: "Slow" }, fleet.now), known({ Web: true, API: false }))),
    ).toEqual([
      "Slow",
      "Not quite.",
      "Over.",
      "This also affects an internal service.",
      "Monitoring found a problem with Web.",
    ]);
  });

  test("is unlike a manual one, which stands as it was written", () => {
    const input = { title: "API is slow", body: "This also affects API docs.", impact: "minor", components: ["api"] };
    const shown = disclose(createIncident(input, "1", fleet.now), known({ API: false }));
    expect([shown.components, ...wordsOf(shown)]).toEqual([[], input.title, input.body]);
  });
});

describe("past its budget, the public model leaves out", () => {
  const body = "x".repeat(10_000);

  test("the oldest resolved incidents, and not an older one that is open", () => {
    const all = times(1000, (age) => {
      const startedAt = iso(NOW - age * HOUR);
      return incident(`${age}`, { startedAt, resolvedAt: age < 999 ? startedAt : undefined, updates: [{ body }] });
    });
    const kept = incidentsThatFit(all.toReversed());
    expect(kept).toEqual([...all.slice(0, kept.length - 1), all[999]]);
    expect(JSON.stringify(kept).length / 4e6).toBeCloseTo(1, 1);
  });

  test("the furthest repeats of maintenance, and not a window's only occurrence, however far", () => {
    const on = (window, day) => ({
      window,
      body,
      components: [],
      start: iso(NOW + day * DAY),
      end: iso(NOW + day * DAY + HOUR),
    });
    const all = [...times(1000, (index) => on("daily", index - 500)), on("once", 5000)];
    const kept = maintenanceThatFits(all, NOW);
    expect(kept.length).toBeLessThan(200);
    expect(kept).toEqual(expect.arrayContaining([all[499], all[500], all[501], all[1000]]));
  });

  test("the oldest history of a component that flaps, and none of a steady one", () => {
    const spans = (count) => times(count, (start) => ({ status: "operational", start, end: start + 1 }));
    const [flapping, steady] = historiesThatFit([spans(200_000), spans(5000)]);
    expect([flapping.at(-1).end, steady.length]).toEqual([200_000, 5000]);
    expect(flapping.length + steady.length).toBeLessThanOrEqual(80_000);
    expect(flapping.length).toBeGreaterThan(60_000);
  });
});
