import { describe, expect, test } from "vitest";
import { makeDeployment } from "../../../cli/demo/objects.ts";
import { createIncident, withPatch, withUpdate } from "../../../shared/incidents/edits.ts";
import { byComponentId, operatorIncident } from "../../../shared/incidents/wording.ts";
import { HOUR, iso, MINUTE } from "../../../shared/lib/time.ts";
import { announceIncident } from "../../../shared/notifications/announcements.ts";
import { at, Fleet, target } from "../../support/fleet.ts";

const states = (web, api = 4) => [
  makeDeployment("web", { replicas: 4, available: web }),
  makeDeployment("api", { replicas: 4, available: api }),
];
const [up, down] = [states(4), states(0)];
const component = (name, settings) => ({ name, targets: [target(name.toLowerCase())], ...settings });
const fleetWith = (web, api) =>
  new Fleet({ damping: {}, components: [component("Web", web), component("API", api)] }).seeUntil(at("01:00"), up);
const inWords = (incident, fleet) => operatorIncident(incident, byComponentId(fleet.components));

describe("damping", () => {
  test("publishes after damping.fail, dated from the first bad observation, and resolves after damping.recover", () => {
    const fleet = fleetWith().seeUntil(at("01:02"), down);
    expect([fleet.status, fleet.incidentList]).toEqual(["operational", []]);
    expect(fleet.see(down).status).toBe("major_outage");
    expect(fleet.seeUntil(at("01:10"), down).seeUntil(at("01:12"), up).status).toBe("major_outage");
    expect(fleet.see(up).status).toBe("operational");
    expect(fleet.incidentList).toMatchObject([
      { status: "resolved", startedAt: iso(at("01:00")), resolvedAt: iso(at("01:10")) },
    ]);
  });

  test("a target that flips every refresh makes exactly one incident", () => {
    const fleet = fleetWith();
    for (let minute = 0; minute < 120; minute++) fleet.see(minute % 2 ? up : down).wait(MINUTE);
    expect(fleet.incidentList).toMatchObject([{ status: "investigating", startedAt: iso(at("01:00")), updates: [{}] }]);
  });

  test("unknown is shown at once, pauses both clocks, and neither opens nor resolves an incident", () => {
    const denied = { coverage: { Deployment: { state: "denied" } } };
    const fleet = fleetWith().see(down).wait(MINUTE).see([], denied);
    expect(fleet.status).toBe("unknown");
    expect(fleet.wait(HOUR).see(down).incidentList).toEqual([]);
    expect(fleet.wait(MINUTE).see(down).status).toBe("major_outage");

    fleet.see(up).wait(MINUTE).see([], denied).wait(HOUR).see([], denied).see(up);
    expect(fleet.incidentList).toMatchObject([{ status: "investigating" }]);
    expect(fleet.wait(MINUTE).see(up).incidentList).toMatchObject([{ status: "resolved" }]);
  });

  test("never shows as operational what has only ever been seen down", () => {
    expect(new Fleet({ damping: {}, components: [component("Web")] }).see(down).status).toBe("unknown");
  });
});

describe("automatic incidents", () => {
  test("components that fail together share one, which ends when the last recovers", () => {
    const fleet = fleetWith()
      .seeUntil(at("01:05"), states(2))
      .seeUntil(at("01:20"), states(2, 0))
      .seeUntil(at("01:30"), states(4, 0));
    expect(fleet.view.incidents).toMatchObject([
      { title: "Major outage: API", impact: "critical", components: ["web", "api"], status: "investigating" },
    ]);
    expect(fleet.seeUntil(at("01:40"), up).incidentList).toMatchObject([{ resolvedAt: iso(at("01:30")) }]);
  });

  test("a failure much later is an incident of its own", () => {
    const fleet = fleetWith().seeUntil(at("02:00"), down).seeUntil(at("02:10"), states(0, 0));
    expect(fleet.incidentList.map(({ components }) => components)).toEqual([["web"], ["api"]]);
  });

  test("a component may ask for a draft, or for none", () => {
    const fleet = fleetWith({ incidents: "draft" }, { incidents: "off" }).seeUntil(at("01:10"), states(0, 0));
    expect(fleet.incidentList).toMatchObject([{ draft: true, components: ["web"] }]);
    expect(fleet.view).toMatchObject({ incidents: [], report: { status: "major_outage" } });
  });

  test("a private component's is a draft that does not name it, and only operators hear of it", () => {
    const fleet = fleetWith({ public: false }).seeUntil(at("01:10"), down);
    const [incident] = fleet.incidentList;
    expect(inWords(incident, fleet)).toMatchObject({ draft: true, title: "Major outage: an internal service" });
    expect(announceIncident(incident, undefined, fleet.components)).toEqual({
      operators: expect.objectContaining({
        type: "incident.opened",
        reasons: ["Web: Deployment default/web in prod: 0 of 4 available"],
      }),
    });
    const published = announceIncident(
      withPatch(incident, { draft: false }, fleet.now),
      incident,
      fleet.components,
    ).public;
    expect(published.type).toBe("incident.opened");
    expect(JSON.stringify(published)).not.toMatch(/web/i);
  });

  test("removing a failing component from the config clears the banner", () => {
    const fleet = fleetWith().seeUntil(at("01:10"), down);
    fleet.configure({ components: [component("API")] });
    expect(fleet.see(down).view.report).toMatchObject({ status: "operational", incidents: [] });
  });

  test("what a person wrote is never overwritten", () => {
    const fleet = fleetWith().seeUntil(at("01:05"), states(2));
    const edited = withPatch(fleet.incidentList[0], { title: "Slow pages", impact: "major" }, fleet.now);
    fleet.incidents.set(edited.id, withUpdate(edited, { status: "identified", body: "A bad release." }, fleet.now));
    const [incident] = fleet.seeUntil(at("01:15"), states(0, 0)).incidentList;
    expect(incident).toMatchObject({
      title: "Slow pages",
      impact: "major",
      status: "identified",
      components: ["web", "api"],
    });
    expect(inWords(incident, fleet).updates.map(({ body }) => body)).toContain("A bad release.");
  });

  test("one that a person has resolved is not opened again for the same failure", () => {
    const fleet = fleetWith().seeUntil(at("01:05"), down);
    fleet.incidents.set(
      fleet.incidentList[0].id,
      withUpdate(fleet.incidentList[0], { status: "resolved", body: "Known." }, fleet.now),
    );
    expect(fleet.seeUntil(at("02:00"), down).incidentList).toHaveLength(1);
  });
});

describe("people overrule observation", () => {
  const manual = (impact, components, now) =>
    createIncident({ title: "T", body: "B", impact, components, draft: false }, "manual", now);

  test("a manual incident makes its components worse, never better, and holds when the data is stale", () => {
    const fleet = fleetWith();
    fleet.incidents.set("manual", manual("major", ["web"], fleet.now));
    expect(fleet.see(up).status).toBe("partial_outage");
    expect(fleet.wait(HOUR).view.report.components.map(({ status }) => status)).toEqual(["partial_outage", "unknown"]);
    expect(fleet.seeUntil(at("03:00"), down).status).toBe("major_outage");
    expect(fleet.incidentList).toHaveLength(1);
  });

  test("one that names no component still reaches the banner", () => {
    const fleet = fleetWith();
    fleet.incidents.set("manual", manual("minor", [], fleet.now));
    expect(fleet.see(up).view.report.status).toBe("degraded_performance");
  });

  test("an override clears a false red until it expires", () => {
    const fleet = fleetWith().seeUntil(at("01:10"), down);
    fleet.overrides.set("web", {
      status: "operational",
      until: iso(at("02:00")),
      reason: "A broken probe",
      by: "on-call",
    });
    expect(fleet.seeUntil(at("02:00"), down).view.report).toMatchObject({
      incidents: [],
      components: [{ status: "operational" }, {}],
    });
    expect(fleet.see(down).view.report).toMatchObject({
      status: "major_outage",
      incidents: [{ startedAt: iso(at("02:00")) }],
    });
  });

  test("an outage in a maintenance window is no incident, until it outlasts the window", () => {
    const fleet = fleetWith();
    const window = {
      id: "w",
      title: "Upgrade",
      components: ["web"],
      start: "2027-03-01T01:00",
      duration: "1h",
      timeZone: "UTC",
    };
    fleet.windows.push({ ...window, updatedAt: iso(fleet.now) });
    expect([fleet.seeUntil(at("02:00"), down).status, fleet.incidentList]).toEqual(["under_maintenance", []]);
    expect(fleet.view.uptime(1).components[0].uptime).toBe(1);
    expect(fleet.see(down).incidentList).toMatchObject([{ startedAt: iso(at("02:00")) }]);
  });

  test("a backdated update does not undo a later one, and times must make sense", () => {
    const resolved = withUpdate(manual("minor", [], at("01:00")), { status: "resolved", body: "Over." }, at("03:00"));
    const backdated = withUpdate(resolved, { status: "identified", body: "Found.", at: iso(at("02:00")) }, at("04:00"));
    expect(backdated).toMatchObject({ status: "resolved", resolvedAt: iso(at("03:00")) });
    expect(announceIncident(backdated, resolved, []).public).toMatchObject({
      type: "incident.updated",
      news: "Found.",
    });
    expect(() => withPatch(resolved, { startedAt: iso(at("03:30")) }, at("04:00"))).toThrow("before its start");
    expect(() => withPatch(resolved, { startedAt: iso(at("09:00")) }, at("04:00"))).toThrow("in the future");
  });
});
