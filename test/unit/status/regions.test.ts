import { expect, test } from "vitest";
import { makeDeployment } from "../../../cli/demo/objects.ts";
import { HOUR, iso, MINUTE } from "../../../shared/lib/time.ts";
import { readAlerts } from "../../../shared/status/alerts.ts";
import { cluster, Fleet, target } from "../../support/fleet.ts";

const labels = { env: "prod" };
const clusters = [
  cluster("eu-1", { publicName: "Europe", labels }),
  cluster("us-1", { publicName: "Americas", labels }),
  cluster("secret-1", { labels }),
  cluster("ap-1", { publicName: "Asia" }),
];
const payments = target("pay", { clusters: labels });

const fleetWith = (targets = [payments], settings = {}) =>
  new Fleet({ clusters, components: [{ name: "Payments", byRegion: true, targets }], ...settings });

/** Reads every cluster. `down` lists what has no replica available, like "pay in eu-1". */
function see(fleet, ...down) {
  for (const { name } of clusters) {
    const workload = (app) =>
      makeDeployment(app, { replicas: 2, available: down.includes(`${app} in ${name}`) ? 0 : 2 });
    fleet.see(["pay", "db"].map(workload), { name });
  }
  return fleet;
}
const shown = (fleet) => {
  const [{ status, regions }] = fleet.view.report.components;
  return [status, ...regions.map((region) => `${region.name} ${region.status}`)];
};

test("an outage in one cluster shows in its region, and only public names appear", () => {
  const fleet = see(fleetWith(), "pay in eu-1");
  expect(shown(fleet)).toEqual(["partial_outage", "Europe major_outage", "Americas operational"]);
  expect(JSON.stringify(fleet.view.report)).not.toMatch(/eu-1|us-1|secret/);
  expect(shown(see(fleet, "pay in secret-1"))).toEqual([
    "partial_outage",
    "Europe operational",
    "Americas operational",
  ]);
});

test("the incident names the region that is down, and no other", () => {
  const [incident] = see(fleetWith(), "pay in eu-1").view.report.incidents;
  expect(incident.title).toContain("Europe");
  expect(JSON.stringify(incident)).not.toContain("Americas");
});

test("without byRegion there are no regions", () => {
  const fleet = see(new Fleet({ clusters, components: [{ name: "Payments", targets: [payments] }] }));
  expect(fleet.view.report.components[0].regions).toBeUndefined();
});

test("a region is down even while minUp keeps the component up", () => {
  const fleet = see(fleetWith([{ ...payments, minUp: 2 }]), "pay in eu-1");
  expect(shown(fleet)).toEqual(["operational", "Europe major_outage", "Americas operational"]);
});

test("a target outside every region concerns them all, and does not soften a region's outage", () => {
  const fleet = fleetWith([payments, target("db", { cluster: "secret-1", decisive: true })]);
  expect(shown(see(fleet, "pay in eu-1"))).toEqual(["partial_outage", "Europe major_outage", "Americas operational"]);
  expect(shown(see(fleet, "db in secret-1"))).toEqual(["major_outage", "Europe major_outage", "Americas major_outage"]);
});

test.each([
  [{ cluster: "us-1" }, ["Europe operational", "Americas major_outage"]],
  [{}, ["Europe major_outage", "Americas major_outage"]],
])("an alert labelled %j shows as %j", (more, regions) => {
  const fleet = fleetWith();
  const alerts = [{ status: "firing", labels: { fleetlamp_component: "payments", severity: "critical", ...more } }];
  fleet.alerts = readAlerts({ alerts }, { name: "alerts" }, [], fleet.now).firing;
  expect(shown(see(fleet))).toEqual(["major_outage", ...regions]);
});

test("each region is damped by itself", () => {
  const fleet = see(fleetWith([payments], { damping: { fail: "2m", recover: "2m" } }));
  see(fleet.wait(MINUTE), "pay in eu-1");
  expect(shown(fleet)).toEqual(["operational", "Europe operational", "Americas operational"]);
  see(fleet.wait(2 * MINUTE), "pay in eu-1", "pay in us-1");
  expect(shown(fleet)).toEqual(["partial_outage", "Europe major_outage", "Americas operational"]);
});

test("an override holds in every region, and stale regions are unknown", () => {
  const fleet = fleetWith();
  fleet.overrides.set("payments", { status: "operational", until: iso(fleet.now + HOUR), reason: "Noise", by: "ann" });
  expect(shown(see(fleet, "pay in eu-1"))).toEqual(["operational", "Europe operational", "Americas operational"]);
  expect(shown(see(fleetWith()).wait(HOUR))).toEqual(["unknown", "Europe unknown", "Americas unknown"]);
});
