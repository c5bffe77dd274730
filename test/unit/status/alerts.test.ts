import { expect, test } from "vitest";
import { makeDeployment } from "../../../cli/demo/objects.ts";
import { HOUR, iso } from "../../../shared/lib/time.ts";
import { alertReports, readAlerts } from "../../../shared/status/alerts.ts";
import { at, Fleet, target } from "../../support/fleet.ts";

const up = [makeDeployment("web")];
const webhook = { name: "alerts", severities: { page: "partial_outage" }, expireAfter: HOUR };
const web = (alerts) => ({ components: [{ name: "Web", targets: [target("web")], alerts }] });
const firing = (labels) => ({ status: "firing", labels: { alertname: "Errors", severity: "critical", ...labels } });

function fleetWith(settings, ...alerts) {
  const fleet = new Fleet(settings);
  fleet.alerts = readAlerts({ alerts }, webhook, fleet.config.components, fleet.now).firing;
  return fleet.see(up);
}

test.each([
  ["critical", "major_outage"],
  ["Warning", "degraded_performance"],
  ["page", "partial_outage"],
  ["info", "operational"],
  ["constructor", "degraded_performance"],
])("an alert of severity %s makes its component %s, until it expires", (severity, status) => {
  const fleet = fleetWith(web(), firing({ fleetlamp_component: "Web", severity }));
  expect(fleet.seeUntil(at("00:30"), up).status).toBe(status);
  expect(fleet.seeUntil(at("01:10"), up).status).toBe("operational");
  expect(alertReports(fleet.snapshot, fleet.components)).toEqual([]);
});

test("a resolution names the alert that fired, and alerts that concern no component are ignored", () => {
  const alert = firing({ fleetlamp_component: "Web" });
  const changes = readAlerts({ alerts: [alert, { ...alert, status: "resolved" }, firing()] }, webhook, [], 0);
  expect(changes.resolved).toHaveLength(1);
  expect(changes.firing.map(({ id }) => id)).toEqual(changes.resolved);
});

test.each([
  [{ service: "web" }, { service: "web", pod: "a" }, "major_outage"],
  [{ service: "web" }, { service: "website" }, "operational"],
  [{ service: "web", env: "prod" }, { service: "web" }, "operational"],
  [[{ service: "api" }, { code: 500 }], { code: "500" }, "major_outage"],
])("alerts: %j with an alert labelled %j is %s", (matchers, labels, status) => {
  expect(fleetWith(web(matchers), firing(labels)).status).toBe(status);
});

test("a matcher works however many labels come before its own, and stops at once when it is removed", () => {
  const noise = Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`label${index}`, "x".repeat(500)]));
  const fleet = fleetWith(web({ service: "web" }), firing({ ...noise, service: "web" }));
  expect(fleet.status).toBe("major_outage");
  expect(JSON.stringify(fleet.alerts).length).toBeLessThan(7000);
  fleet.configure(web());
  expect(fleet.evaluate().status).toBe("operational");
});

test("the list has each alert once with all of its components, and one that names none", () => {
  const components = ["Web", "Shop"].map((name) => ({ name, manual: true, alerts: { team: "shop" } }));
  const both = { ...firing({ team: "shop", fleetlamp_component: "web" }), startsAt: iso(at("00:00")) };
  const fleet = fleetWith({ components }, both, firing({ fleetlamp_component: "wbe" }));
  expect(alertReports(fleet.snapshot, fleet.components)).toMatchObject([
    { components: ["web", "shop"], status: "major_outage", startedAt: iso(at("00:00")), expiresAt: iso(at("01:00")) },
    { components: [], component: "wbe" },
  ]);
});

test("an alert stored by the first release still counts", () => {
  const fleet = new Fleet(web());
  fleet.alerts = [{ id: "a", component: "Web", name: "Errors", status: "major_outage", expiresAt: at("01:00") }];
  expect(fleet.see(up).status).toBe("major_outage");
  expect(alertReports(fleet.snapshot, fleet.components)).toMatchObject([{ components: ["web"], labels: {} }]);
});
