import { expect, test } from "vitest";
import { STATUSPAGE_DOCUMENTS } from "../../../../shared/public/feeds/statuspage.ts";
import { component, incident, maintenance, PAGE, publicView } from "../../../support/outputs.ts";

const render = (path, view) => STATUSPAGE_DOCUMENTS.find((document) => document.path === path).render(view, PAGE.url);
const withStatuses = (statuses) => statuses.map((status, index) => component(`c${index}`, status));
const ids = (items) => items.map(({ id }) => id);

const busy = publicView({
  incidents: [incident(), incident({ id: "i0", status: "resolved", resolvedAt: "2027-01-09T11:00:00.000Z" })],
  windows: [
    maintenance({ id: "past", status: "completed", start: "2027-01-02T01:00:00.000Z" }),
    maintenance({ id: "running", status: "in_progress", start: "2027-01-09T11:00:00.000Z" }),
    maintenance({ id: "next" }),
  ],
});

test.each(STATUSPAGE_DOCUMENTS)("$path is exactly what its model says", ({ schema, path }) => {
  for (const view of [busy, publicView({ components: [] })]) {
    expect(schema.parse(render(path, view))).toEqual(render(path, view));
  }
});

test.each([
  ["summary.json", "incidents", ["i1"]],
  ["summary.json", "scheduled_maintenances", ["running", "next"]],
  ["incidents.json", "incidents", ["i1", "i0"]],
  ["incidents/unresolved.json", "incidents", ["i1"]],
  ["scheduled-maintenances.json", "scheduled_maintenances", ["next", "running", "past"]],
  ["scheduled-maintenances/upcoming.json", "scheduled_maintenances", ["next"]],
  ["scheduled-maintenances/active.json", "scheduled_maintenances", ["running"]],
])("%s lists as %s %j", (path, key, expected) => expect(ids(render(path, busy)[key])).toEqual(expected));

test("only the latest 50 incidents are listed", () => {
  const incidents = Array.from({ length: 51 }, (_, index) => incident({ id: `i${index}` }));
  expect(ids(render("incidents.json", publicView({ incidents })).incidents)).toEqual(ids(incidents.slice(0, 50)));
});

test.each([
  [["operational", "operational"], "none", "All Systems Operational"],
  [["major_outage", "major_outage"], "critical", "Major System Outage"],
  [["major_outage", "unknown"], "major", "Partial System Outage"],
  [["partial_outage", "partial_outage"], "major", "Partial System Outage"],
  [["partial_outage", "operational"], "minor", "Minor Service Outage"],
  [["degraded_performance", "degraded_performance"], "minor", "Degraded System Service"],
  [["degraded_performance"], "minor", "Partially Degraded Service"],
  [["under_maintenance", "operational"], "none", "Service Under Maintenance"],
  [["unknown", "under_maintenance"], "minor", "Status Partially Unknown"],
  [["unknown", "unknown"], "minor", "Status Unknown"],
  [[], "minor", "Status Unknown"],
])("%j rolls up to %s", (statuses, indicator, description) => {
  const view = publicView({ components: withStatuses(statuses) });
  expect(render("status.json", view).status).toEqual({ indicator, description });
});

test("an open incident raises the indicator and never lowers it", () => {
  const indicator = (status, impact) =>
    render("status.json", publicView({ components: withStatuses([status]), incidents: [incident({ impact })] })).status
      .indicator;
  expect(indicator("operational", "major")).toBe("major");
  expect(indicator("major_outage", "minor")).toBe("critical");
});

test("an unknown component is never operational, and nor is its group", () => {
  const components = [
    component("a", "operational", { group: "Shop" }),
    component("b", "operational"),
    component("c", "unknown", { group: "Shop" }),
  ];
  const rows = render("components.json", publicView({ components })).components;
  expect(rows).toMatchObject([
    { name: "Shop", group: true, components: ["a", "c"], status: "degraded_performance", position: 1 },
    { id: "a", group_id: rows[0].id, status: "operational", position: 1 },
    { id: "c", status: "degraded_performance", description: expect.stringContaining("unknown"), position: 2 },
    { id: "b", group_id: null, group: false, position: 2 },
  ]);
});

test("an incident carries its link, its components and its updates as plain text", () => {
  expect(render("incidents.json", busy).incidents[0]).toMatchObject({
    name: "Payments fail",
    shortlink: "https://status.example.com/incidents/i1",
    monitoring_at: "2027-01-09T10:30:00.000Z",
    resolved_at: null,
    components: [{ id: "shop", name: "SHOP" }],
    incident_updates: [{ incident_id: "i1", body: "A fix is out." }, { body: "Looking." }],
  });
});
