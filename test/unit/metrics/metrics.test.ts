import { expect, test } from "vitest";
import { fleetMetrics } from "../../../shared/metrics/metrics.ts";
import { cluster, componentReport, incident, publicView } from "../../support/outputs.ts";

const lines = (fleet) =>
  fleetMetrics({
    view: publicView({ incidents: [incident()] }),
    components: [],
    uptime: [],
    objectives: [],
    clusters: [],
    receivers: [],
    ...fleet,
  }).split("\n");

test("statuses are state sets, and amounts are in base units", () => {
  const components = [componentReport("shop", "partial_outage")];
  const uptime = [{ id: "shop", uptime: 0.9458, coverage: 0.5 }];
  expect(lines({ components, uptime, clusters: [cluster("eu")] })).toEqual(
    expect.arrayContaining([
      'fleetlamp_open_incidents{impact="major"} 1',
      'fleetlamp_open_incidents{impact="minor"} 0',
      'fleetlamp_component_status{component="shop",status="partial_outage"} 1',
      'fleetlamp_component_status{component="shop",status="operational"} 0',
      'fleetlamp_component_uptime_ratio{component="shop"} 0.9458',
      'fleetlamp_cluster_connection{cluster="eu",connection="connected"} 1',
      'fleetlamp_cluster_cpu_requested_cores{cluster="eu"} 2.5',
      'fleetlamp_cluster_memory_allocatable_bytes{cluster="eu"} 4294967296',
      'fleetlamp_cluster_pending_pods{cluster="eu"} 0',
    ]),
  );
});

test("a stale cluster is not connected, and its old figures are left out", () => {
  const samples = lines({ clusters: [cluster("eu", { stale: true, probe: { up: true, reason: "200" } })] });
  expect(samples.filter((line) => line.includes('"eu"') && !/connection=.* 0$/.test(line))).toEqual([
    'fleetlamp_cluster_connection{cluster="eu",connection="unknown"} 1',
    'fleetlamp_cluster_stale{cluster="eu"} 1',
    'fleetlamp_cluster_observed_timestamp_seconds{cluster="eu"} 1799496000',
    'fleetlamp_cluster_probe_up{cluster="eu"} 1',
  ]);
});

test("uptime that was never observed has no sample", () => {
  const samples = lines({ uptime: [{ id: "shop", coverage: 0 }] });
  expect(samples).toContain('fleetlamp_component_coverage_ratio{component="shop"} 0');
  expect(samples.join("\n")).not.toContain("uptime_ratio");
});

test("an error budget is in seconds, and one that was never observed has no spending", () => {
  const budget = { objective: 0.999, budgetMinutes: 43.2, spentMinutes: 0 };
  const objectives = [
    { ...budget, component: "shop", uptime: 0.9999, spentMinutes: 1.5 },
    { ...budget, component: "new" },
  ];
  const samples = lines({ objectives });
  expect(samples).toContain('fleetlamp_objective_budget_seconds{component="new"} 2592');
  expect(samples.filter((line) => line.startsWith("fleetlamp_objective_spent"))).toEqual([
    'fleetlamp_objective_spent_seconds{component="shop"} 90',
  ]);
});

test("a name stays inside its label", () => {
  expect(lines({ components: [componentReport("shop", "operational", { name: 'a"} 1\nb\\' })] })).toContain(
    'fleetlamp_component_info{component="shop",name="a\\"} 1\\nb\\\\",group="",public="true"} 1',
  );
});
