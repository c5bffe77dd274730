import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { fleetMetrics } from "../../shared/metrics/metrics.ts";
import { AWKWARD, cluster, componentReport, incident, publicView } from "../support/outputs.ts";

function promtool(input) {
  const { error, status, stderr } = spawnSync("promtool", ["check", "metrics"], { input, encoding: "utf8" });
  if (error) throw error;
  return { status, stderr };
}

test("promtool accepts every metric, whatever the names hold", () => {
  const name = `${AWKWARD}\n"} 1`;
  const text = fleetMetrics({
    view: publicView({ incidents: [incident()] }),
    components: [componentReport("shop", "unknown", { name, group: name }), componentReport("決済", "operational")],
    uptime: [{ id: "shop", uptime: 0.9458, coverage: 1e-7 }],
    objectives: [{ component: "shop", objective: 0.999, uptime: 0.9458, budgetMinutes: 43.2, spentMinutes: 7 }],
    clusters: [cluster(name, { probe: { up: true, reason: "" } }), cluster("old", { stale: true })],
    receivers: [{ name: "notify[0]", type: "slack", waiting: 2, failures: 1 }],
  });
  expect(promtool(text)).toEqual({ status: 0, stderr: "" });
  expect(promtool(text.replaceAll('\\"', '"')).status).not.toBe(0);
});
