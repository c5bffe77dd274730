import { hasDirectAccess } from "../config/config.ts";
import { isDefined, sumBy, unique } from "../lib/collections.ts";
import type { Connection } from "../lib/status.ts";
import { plural } from "../lib/text.ts";
import { iso, isStale } from "../lib/time.ts";
import { OUTSIDE_NAMESPACES } from "../resources/inventory.ts";
import { checkKey } from "./checks.ts";
import type { ClusterSummary } from "./model.ts";
import type { ClusterReport } from "./observations.ts";
import type { FleetSnapshot } from "./targets.ts";

/** Configured clusters joined with Paralus's by name. Direct observation overrules Paralus. */
export function summariseFleet(fleet: FleetSnapshot): ClusterSummary[] {
  const names = [...fleet.config.clusters, ...fleet.paralus.clusters].map(({ name }) => name);
  return unique(names).map((name) => summariseCluster(name, fleet));
}

function summariseCluster(name: string, fleet: FleetSnapshot): ClusterSummary {
  const cluster = fleet.config.clusters.find((each) => each.name === name);
  const listed = fleet.paralus.clusters.find((each) => each.name === name);
  const report = fleet.reports.get(name);
  const probe = report?.probe ?? (cluster?.probe && fleet.checks[checkKey(cluster.probe)]);
  const summary = {
    name,
    publicName: cluster?.publicName,
    labels: { ...listed?.labels, ...cluster?.labels },
    project: listed?.project,
    location: listed?.location ?? cluster?.labels.region,
    probe: probe?.up !== undefined && !isStale(probe.at, fleet) ? { up: probe.up, reason: probe.reason } : undefined,
    agents: cluster?.agent ? (report?.agents ?? []) : undefined,
    ...(cluster && hasDirectAccess(cluster) ? asObserved(report, fleet) : asListed(listed?.connection, fleet)),
  };
  return { ...summary, attention: gapsIn(summary, report) };
}

type Connected = Omit<ClusterSummary, "name" | "labels" | "attention">;

function asObserved(report: ClusterReport | undefined, fleet: FleetSnapshot): Connected {
  if (!report) return { source: "direct", connection: "syncing", stale: false, coverage: [] };
  const { at, asOf, error, version, figures, coverage } = report;
  const connection = isStale(at, fleet) ? "unknown" : error === undefined ? "connected" : "unreachable";
  return {
    source: "direct",
    connection,
    asOf: iso(asOf),
    stale: isStale(asOf, fleet),
    error,
    version,
    coverage,
    ...figures,
  };
}

function asListed(connection: Connection | undefined, fleet: FleetSnapshot): Connected {
  const { asOf, error } = fleet.paralus;
  if (!connection) {
    const advice = "It has no agent, url or context, and Paralus does not list it.";
    return { source: "none", connection: "unknown", stale: false, error: error ?? advice, coverage: [] };
  }
  const stale = isStale(asOf, fleet);
  return { source: "paralus", connection: stale ? "unknown" : connection, asOf: iso(asOf), stale, error, coverage: [] };
}

/** What could not be read. `withAttention` puts the lines for the attention codes before these. */
function gapsIn(summary: Omit<ClusterSummary, "attention">, report: ClusterReport | undefined): string[] {
  const { connection, stale, coverage } = summary;
  const kindsThatAre = (state: string) =>
    coverage
      .flatMap((each) => (each.state === state && each.error !== OUTSIDE_NAMESPACES ? [each.kind] : []))
      .join(", ");
  const skipped = sumBy(coverage, (each) => each.skipped ?? 0);
  return [
    stale && connection !== "unreachable" ? "Its data is stale" : undefined,
    report?.controllersStopped ? "The controller manager has stopped" : undefined,
    kindsThatAre("error") ? `Could not read ${kindsThatAre("error")}` : undefined,
    kindsThatAre("denied") ? `Denied: ${kindsThatAre("denied")}` : undefined,
    skipped > 0 ? `${plural(skipped, "malformed object")} skipped` : undefined,
  ].filter(isDefined);
}
