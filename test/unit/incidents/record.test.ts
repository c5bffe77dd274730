import { describe, expect, test } from "vitest";
import { makeDeployment } from "../../../cli/demo/objects.ts";
import { createIncident, withPatch, withUpdate } from "../../../shared/incidents/edits.ts";
import { postmortemDraft } from "../../../shared/incidents/postmortem.ts";
import { byComponentId, operatorIncident } from "../../../shared/incidents/wording.ts";
import { DAY, HOUR, iso } from "../../../shared/lib/time.ts";
import { announceIncident } from "../../../shared/notifications/announcements.ts";
import { describeIncident } from "../../../shared/notifications/events/incident.ts";
import { at, cluster, Fleet, target } from "../../support/fleet.ts";

const states = (web, api = 4) => [
  makeDeployment("web", { replicas: 4, available: web }),
  makeDeployment("api", { replicas: 4, available: api }),
];
const [up, down] = [states(4), states(0)];
const component = (name, settings) => ({ name, targets: [target(name.toLowerCase())], ...settings });

/** Healthy from midnight to 01:00. */
const fleetWith = (web, settings) =>
  new Fleet({ components: [component("Web", web), component("API")], ...settings }).seeUntil(at("01:00"), up);

function change(fleet, rule, input) {
  const changed = rule(fleet.incidentList.at(-1), input, fleet.now);
  fleet.incidents.set(changed.id, changed);
  return fleet;
}
const update = (fleet, status, more) => change(fleet, withUpdate, { status, body: "B", author: "ana", ...more });
const patch = (fleet, fields) => change(fleet, withPatch, fields);
function post(fleet, fields) {
  const input = { title: "T", body: "B", impact: "critical", components: ["web"], draft: false, ...fields };
  fleet.incidents.set("manual", createIncident(input, "manual", fleet.now));
  return fleet;
}

const uptimeOf = (fleet, days = 1) => fleet.view.uptime(days).components[0];
const statuses = (fleet) => fleet.view.report.components.map(({ status }) => status);
const bodies = (fleet) => fleet.view.incidents[0].updates.map(({ body }) => body);
const times = (fleet) => fleet.view.incidents[0].updates.map((each) => each.at.slice(11, 16));

describe("edits leave the past alone", () => {
  test("the healthy time before a reopening is no downtime", () => {
    const fleet = post(fleetWith()).seeUntil(at("01:30"), up);
    update(fleet, "resolved").seeUntil(at("09:00"), up);
    update(fleet, "identified").seeUntil(at("09:30"), up);
    update(fleet, "resolved").seeUntil(at("10:00"), up).see(up);
    expect(uptimeOf(fleet).uptime).toBe(0.9);
  });

  test("a new impact applies from now on, unless it is retroactive", () => {
    const fleet = post(fleetWith(), { impact: "minor" }).seeUntil(at("03:00"), up);
    patch(fleet, { impact: "critical" }).seeUntil(at("04:00"), up).see(up);
    expect(uptimeOf(fleet).uptime).toBe(0.75);
    expect(uptimeOf(patch(fleet, { impact: "critical", retroactive: true }).see(up)).uptime).toBe(0.25);
  });

  describe("an hour's incident from before the first observation", () => {
    const past = { startedAt: iso(at("12:00", "2027-02-20")), resolvedAt: iso(at("13:00", "2027-02-20")) };
    const withPast = (web, settings) => uptimeOf(post(fleetWith(web, settings), past).see(up), 30);
    const dayOf = ({ days }, date) => days.find((day) => day.date === date);

    test("colours its day, and enters no figure", () => {
      expect(withPast().uptime).toBe(1);
      expect(dayOf(withPast(), "2027-02-20")).toEqual({ date: "2027-02-20", status: "major_outage", coverage: 0 });
    });

    test("counts against all the time from monitoredSince, which is a day in the page's zone", () => {
      const report = withPast({ monitoredSince: "2027-02-19" }, { timeZone: "Europe/Berlin" });
      expect(report.uptime).toBeCloseTo(1 - HOUR / (10 * DAY + 2 * HOUR), 5);
      expect(["2027-02-18", "2027-02-19"].map((date) => dayOf(report, date).coverage)).toEqual([0, 1]);
    });

    test.each(["1 Feb 2027", "2027-02-30"])("monitoredSince: %s is refused", (monitoredSince) => {
      expect(() => fleetWith({ monitoredSince })).toThrow("Write it like 2024-01-01");
    });
  });

  test("corrected times move an automatic incident's updates and its uptime, and can be undone", () => {
    const fleet = fleetWith().seeUntil(at("03:00"), down).seeUntil(at("10:00"), up).see(up);
    const correct = (start, end) => patch(fleet, { startedAt: iso(at(start)), resolvedAt: iso(at(end)) }).see(up);
    correct("01:30", "02:00");
    expect([uptimeOf(fleet).uptime, times(fleet)]).toEqual([0.95, ["02:00", "01:30"]]);
    expect(uptimeOf(correct("00:00", "03:00")).uptime).toBe(0.7);
    expect(uptimeOf(correct("01:00", "03:00")).uptime).toBe(0.8);
  });

  test("an update's time moves the start or the end with it, but cannot pass the resolve", () => {
    const fleet = post(fleetWith()).seeUntil(at("02:00"), up);
    update(fleet, "identified").seeUntil(at("03:00"), up);
    update(fleet, "resolved").seeUntil(at("04:00"), up);
    const move = (id, time) => patch(fleet, { updates: [{ id, at: iso(at(time)) }] }).see(up);
    expect(() => move("manual-2", "03:30")).toThrow("past the one that resolved");
    move("manual-1", "00:30");
    expect(move("manual-3", "01:30").view.incidents).toMatchObject([
      { startedAt: iso(at("00:30")), resolvedAt: iso(at("01:30")) },
    ]);
    expect(times(fleet)).toEqual(["01:30", "01:30", "00:30"]);
  });
});

describe("monitoring and people", () => {
  const outage = () => fleetWith().seeUntil(at("01:10"), down);
  const incidentMessages = ({ messages }) => messages.filter(({ operators }) => operators.type.startsWith("incident."));

  test("after a person's post, only a person resolves it, and only operators hear of the recovery", () => {
    const fleet = update(outage(), "identified");
    fleet.messages = [];
    fleet.seeUntil(at("02:00"), up);
    expect([fleet.status, fleet.view.incidents[0].status]).toEqual(["operational", "identified"]);
    expect(incidentMessages(fleet)).toEqual([{ operators: expect.objectContaining({ note: "monitoring" }) }]);
    expect(incidentMessages(fleet.see(down))[1].operators.news).toBe("Monitoring shows a problem with Web again.");
    expect([fleet.status, fleet.incidentList.length, bodies(fleet).length]).toEqual(["major_outage", 1, 2]);
  });

  test("an internal note is not a post: the public sees no change, and monitoring still resolves it", () => {
    const fleet = outage();
    const [[before], shown] = [fleet.incidentList, fleet.view.incidents];
    update(fleet, "resolved", { internal: true, body: "Disk full" }).see(down);
    expect(fleet.view.incidents).toEqual(shown);
    expect(announceIncident(fleet.incidentList[0], before, fleet.components)).toEqual({
      operators: expect.objectContaining({ news: "Disk full", note: "person" }),
    });
    expect(fleet.see(up).view.incidents[0].status).toBe("resolved");
  });

  test("an update that crosses with an automatic resolve is refused, or without a version shows nothing as down", () => {
    const fleet = outage();
    const [{ version }] = fleet.incidentList;
    fleet.see(up);
    expect(() => update(fleet, "identified", { version })).toThrow("is now resolved");
    expect(update(fleet, "identified").see(up).status).toBe("operational");
  });

  test("a new title leaves the impact free to rise, also when the old impact is sent with it", () => {
    const fleet = patch(fleetWith().see(states(2)), { title: "Slow", impact: "minor", components: ["web"] });
    expect(fleet.see(down).view.incidents).toMatchObject([{ title: "Slow", impact: "critical" }]);
  });

  test("a person's words stand, whatever they begin with", () => {
    const fleet = update(fleetWith().see(states(0, 0)), "identified", { body: "This also affects refunds." });
    fleet.configure({ components: [component("Web"), component("API", { public: false })] });
    expect(bodies(fleet.see(down))).toEqual(["This also affects refunds.", "Monitoring found a problem with Web."]);
  });

  test("an override to operational is published as the team's word, not as a recovery", () => {
    const fleet = outage();
    fleet.overrides.set("web", { status: "operational", until: iso(at("09:00")), reason: "R", by: "ana" });
    expect(bodies(fleet.see(down))[0]).toBe("Our team has marked Web as operational.");
  });

  test("resolving a manual incident while the check still fails opens no other", () => {
    const fleet = post(fleetWith()).seeUntil(at("01:10"), down);
    update(fleet, "resolved").seeUntil(at("02:00"), down);
    expect([fleet.status, fleet.incidentList.length]).toEqual(["major_outage", 1]);
  });

  test("a warning on an unrelated component gets an incident of its own", () => {
    const fleet = outage();
    fleet.alerts = [
      { id: "a", name: "Slow", component: "api", status: "degraded_performance", expiresAt: at("09:00") },
    ];
    expect(fleet.see(down).view.incidents.map(({ title }) => title)).toEqual([
      "Degraded performance: API",
      "Major outage: Web",
    ]);
  });

  test("a component that a person adds takes the impact from then on, until a person resolves it", () => {
    const fleet = patch(outage(), { components: ["web", "api"] }).seeUntil(at("01:30"), up);
    expect(statuses(fleet)).toEqual(["operational", "major_outage"]);
    update(fleet, "resolved").seeUntil(at("01:40"), up).see(up);
    expect(fleet.view.uptime(1).components[1].uptime).toBe(0.8);
  });

  test("the cause outlasts the failure, and operators' messages lead to it", () => {
    const { operators, public: visitors } = incidentMessages(outage().see(up)).at(-1);
    expect(describeIncident(operators, { timeZone: "UTC" })).toMatchObject({
      path: expect.stringMatching(/^\/ops\/incidents\?id=/),
      facts: expect.arrayContaining([["Cause", expect.stringMatching(/^prod: .*web.*0 of 4 available$/)]]),
    });
    expect(describeIncident(visitors, { timeZone: "UTC" }).path).toMatch(/^\/incidents\//);
    expect(JSON.stringify(visitors)).not.toMatch(/prod|available/);
  });

  test("a postmortem draft has the timeline with its notes, the cause and the deployments before", () => {
    const fleet = update(outage(), undefined, { internal: true, body: "Rolling back.\nSee the runbook." }).see(up);
    const components = byComponentId(fleet.components);
    const incident = operatorIncident(fleet.incidentList[0], components);
    const precursors = [{ cluster: "prod", at: iso(at("00:55")), summary: "web_v2 deployed" }];
    const draft = postmortemDraft({ incident, precursors, components, timeZone: "Europe/Berlin" }, fleet.now);
    expect(draft.split("\n")).toEqual(
      expect.arrayContaining([
        "# Postmortem: Major outage: Web",
        "- Open for: 10 minutes",
        expect.stringMatching(/^- 2027-03-01 02:00, Web in prod: .*0 of 4 available$/),
        "- 2027-03-01 01:55 in prod: web\\_v2 deployed",
        "- 2027-03-01 02:10, **Internal note** (ana): Rolling back.",
        "  See the runbook.",
      ]),
    );
  });
});

describe("an automatic incident on a component with byRegion", () => {
  const names = { "eu-1": "Europe", "us-1": "Americas", "ap-1": "Asia" };
  const settings = (publicNames) => ({
    clusters: Object.keys(names).map((name) => cluster(name, { publicName: publicNames[name] })),
    components: [{ name: "Payments", byRegion: true, targets: [target("web", { clusters: {} })] }],
  });
  function see(fleet, ...failing) {
    for (const name of Object.keys(names)) fleet.see(failing.includes(name) ? down : up, { name });
    return fleet;
  }
  const titleOf = (fleet) => fleet.view.incidents[0].title;

  test("names the regions that have failed, until all have", () => {
    const fleet = see(see(new Fleet(settings(names))), "eu-1");
    expect(titleOf(fleet)).toBe("Partial outage: Payments (Europe)");
    expect(titleOf(see(see(fleet, "eu-1", "us-1"), "us-1"))).toBe("Partial outage: Payments (Europe, Americas)");
    expect(bodies(fleet)).toEqual([
      "This also affects Payments (Americas).",
      "Monitoring found a problem with Payments (Europe).",
    ]);
    expect(titleOf(see(fleet, "eu-1", "us-1", "ap-1"))).toBe("Major outage: Payments");
  });

  test("stops naming a region that is no longer public", () => {
    const fleet = see(see(new Fleet(settings(names))), "eu-1");
    fleet.configure(settings({ ...names, "eu-1": undefined }));
    expect(JSON.stringify(see(fleet, "eu-1").view.incidents)).not.toMatch(/Europe|eu-1/);
  });
});
