import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { translatorFor } from "../../../shared/languages/translator.ts";
import { Status } from "../../../shared/lib/status.ts";
import { DAY, HOUR, iso, MINUTE } from "../../../shared/lib/time.ts";
import { dateIncidents, toRuns } from "../../../shared/public/views/days.ts";
import { renderComponent, renderHistory, renderHome, renderIncident } from "../../../shared/public/views/documents.tsx";
import { headline } from "../../../shared/public/views/headline.ts";
import { formatDuration, formatUptime } from "../../../shared/public/views/parts/format.ts";
import { at, Fleet } from "../../support/fleet.ts";
import { component, incident, NOW, publicView } from "../../support/public-view.ts";

const t = translatorFor("en");

describe("the banner", () => {
  const say = (statuses, incidents = []) => {
    const components = statuses.map((status, index) => component("ABCDE"[index], { status }));
    const { title, detail } = headline(publicView({ components, incidents }).report, t);
    return `${title} | ${detail}`;
  };

  test.each([
    [[], "Status unknown | No systems are published here yet."],
    [["operational"], "All systems operational | We know of no problems."],
    [["unknown", "unknown"], "Status unknown | There is no recent data, so we cannot say what is working."],
    [["operational", "unknown"], "B cannot be checked right now | Everything else is operational."],
    [["major_outage", "major_outage"], "A and B are down | "],
    [["partial_outage", "partial_outage", "partial_outage"], "3 systems are partly down | "],
    [
      ["under_maintenance", "degraded_performance", "major_outage", "operational"],
      "C is down | B is degraded. A is under maintenance. Everything else is operational.",
    ],
  ])("words %j", (statuses, words) => expect(say(statuses)).toBe(words));

  test("leads with an incident that is worse than any component", () => {
    const { report } = publicView({
      components: [component("A", { status: "degraded_performance" })],
      incidents: [incident("a")],
    });
    expect(headline({ ...report, status: "major_outage" }, t).title).toBe("We are working on a problem");
  });

  test("does not deny problems while an incident is open", () => {
    expect(say(["operational"], [incident("a")])).toBe("All systems operational | 1 incident is open.");
  });
});

describe("the uptime bar", () => {
  test("gives every day exactly one dash of its own status", () => {
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...Status.options), { maxLength: 90 }), (statuses) => {
        const days = statuses.map((status, index) => ({ date: iso(index * DAY).slice(0, 10), status, coverage: 0 }));
        const drawn = [];
        for (const { first, length, status } of toRuns(days, [], t)) {
          expect(first).toBe(drawn.length);
          drawn.push(...Array(length).fill(status));
        }
        expect(drawn).toEqual(statuses);
      }),
      { seed: 7 },
    );
  });

  test("puts an incident on the days of the page's zone, and an open one on every day since", () => {
    const late = incident("late", { startedAt: "2027-03-07T23:30:00Z", resolvedAt: "2027-03-07T23:45:00Z" });
    const open = incident("open", { startedAt: "2027-03-09T10:00:00Z" });
    const days = ["07", "08", "09", "10"].map((day) => ({
      date: `2027-03-${day}`,
      status: "operational",
      coverage: 1,
    }));
    const runs = toRuns(days, dateIncidents([open, late], "Europe/Berlin"), t);
    expect(runs.map(({ length, incidents }) => [length, incidents[0]?.id])).toEqual([
      [1, undefined],
      [1, "late"],
      [2, "open"],
    ]);
  });

  test("says when a day was not observed, or only in part", () => {
    const days = [
      { date: "2027-03-01", status: "unknown", coverage: 0 },
      { date: "2027-03-02", status: "operational", uptime: 1, coverage: 0.5 },
    ];
    expect(toRuns(days, [], t).map(({ summary }) => summary.join("\n"))).toEqual([
      "No data",
      "Operational · 100% uptime\nObserved for 50% of the day",
    ]);
  });
});

test.each([
  [1, "100%"],
  [0.999_999_999_999, "99.99%"],
  [0.57, "57.00%"],
  [0, "0.00%"],
])("an uptime of %d reads %s", (fraction, text) => expect(formatUptime(fraction)).toBe(text));

test.each([
  [-5, "0 s"],
  [59_999, "59 s"],
  [HOUR, "1 h"],
  [HOUR + 5 * MINUTE, "1 h 5 min"],
  [2 * DAY + HOUR, "2 d 1 h"],
])("%d ms reads %s", (ms, text) => expect(formatDuration(ms)).toBe(text));

test("whatever an operator typed stays text on every page", () => {
  const text = `"></title><script>alert(1)</script>`;
  const at = iso(NOW);
  const posted = incident(text, {
    title: text,
    components: [text],
    updates: [{ id: "1", status: "identified", body: text, at }],
  });
  const view = publicView({
    page: {
      title: text,
      description: text,
      notice: text,
      logo: text,
      links: [{ title: text, url: `https://a.example/${text}` }],
    },
    components: [component(text, { id: text, group: text, description: text, status: "major_outage" })],
    incidents: [posted],
    maintenance: [
      { id: "m", title: text, body: text, status: "scheduled", components: [text], start: at, end: at, updatedAt: at },
    ],
  });
  for (const { head, body } of [
    renderHome(view),
    renderHistory(view, { show: "incidents", page: 1 }),
    renderIncident(view, posted),
    renderComponent(view, view.report.components[0]),
  ]) {
    expect(body).toContain("&lt;script");
    expect(head + body).not.toContain("<script");
  }
});

test("a long page folds only the groups in which all is well", () => {
  const members = (group, status) =>
    Array.from({ length: 11 }, (_, index) => component(`${group}${index}`, { group, status }));
  const { body } = renderHome(
    publicView({ components: [...members("Calm", "operational"), ...members("Odd", "unknown")] }),
  );
  expect(body.match(/<details[^>]*>/g).map((tag) => tag.includes(" open"))).toEqual([false, true]);
});

test("the history's pages hold every incident once, under its month", () => {
  const incidents = Array.from({ length: 70 }, (_, index) =>
    incident(`i${index}`, { startedAt: iso(NOW - index * DAY) }),
  );
  const [first, second] = [1, 2].map(
    (page) => renderHistory(publicView({ incidents }), { show: "incidents", page }).body,
  );
  expect((first + second).match(/(?<=href="\/incidents\/)\w+/g)).toEqual(incidents.map(({ id }) => id));
  expect(first).toContain("<h2>February 2027</h2><small>28 incidents</small>");
  expect([first.includes(">Older<"), second.includes(">Older<"), second.includes(">Newer<")]).toEqual([
    true,
    false,
    true,
  ]);
});

test("a day links to every one of its incidents, and a reopened one is not on the days between", () => {
  const on = (day, hour = 0) => iso(Date.UTC(2027, 2, day, hour));
  const sameDay = [..."abcde"].map((id) => incident(id, { startedAt: on(5, 1), resolvedAt: on(6) }));
  const intervals = [{ start: on(3, 1), end: on(3, 2) }, { start: on(9, 1) }];
  const incidents = [...sameDay, incident("again", { startedAt: on(3, 1), intervals })];
  const view = publicView({
    components: [component("Web")],
    incidents: incidents.map((each) => ({ ...each, components: ["web"] })),
  });
  const entries = renderComponent(view, view.report.components[0]).body.split('<li id="').slice(1);
  const links = entries.map((entry) => [entry.slice(0, 14), entry.match(/(?<=href="\/incidents\/)\w+/g)?.join()]);
  const withIncidents = links.filter(([, ids]) => ids);
  expect(withIncidents).toEqual([
    ["day-2027-03-09", "again"],
    ["day-2027-03-05", "a,b,c,d,e"],
    ["day-2027-03-03", "again"],
  ]);
  const { body } = renderHome(view);
  expect(body.match(/(?<=href="\/components\/web#)[\w-]+/g).reverse()).toEqual(withIncidents.map(([id]) => id));
  expect(body).toMatch(/Since <time[^>]*>9 Mar, 0?1:00/);
});

test("a time has its year only when that is not this year in the page's zone", () => {
  const incidents = [incident("a", { startedAt: "2026-12-31T23:30:00Z" })];
  const timeIn = (timeZone) =>
    renderHistory(publicView({ incidents, page: { timeZone } }), { show: "incidents", page: 1 }).body.match(
      /<time[^>]*>([^,]*),/,
    )[1];
  expect([timeIn("UTC"), timeIn("Europe/Berlin")]).toEqual(["31 Dec 2026", "1 Jan"]);
});

test("a failing component says when it took its status", () => {
  const fleet = new Fleet({ clusters: [], components: [{ name: "Web", manual: true }] }).evaluate();
  const holdAt = (status) => {
    fleet.overrides.set("web", { status, until: iso(fleet.now + HOUR), by: "me", reason: "test" });
    fleet.wait(MINUTE).evaluate().wait(MINUTE).evaluate();
    return fleet.view.report.components[0].since;
  };
  expect(["degraded_performance", "major_outage", "major_outage", "operational"].map(holdAt)).toEqual([
    iso(at("00:01")),
    iso(at("00:03")),
    iso(at("00:03")),
    undefined,
  ]);
});
