import { clusterAt } from "../config/aliases.ts";
import { type Config, hasDirectAccess, type ObjectTarget, type Target } from "../config/config.ts";
import { type ResourceRef, refKey } from "../kubernetes/object.ts";
import { groupBy } from "../lib/collections.ts";
import { type Clock, isStale } from "../lib/time.ts";
import type { Managed } from "../resources/kind.ts";
import { judgeCheck, judgeObject, type TargetVerdict, type Thresholds, unknownBecause } from "./availability.ts";
import { checkKey, checkName, isCheck } from "./checks.ts";
import { evidenceOf } from "./damping.ts";
import { judgeHeartbeat } from "./heartbeats.ts";
import type { TargetReport, TargetState } from "./model.ts";
import type { Observations } from "./observations.ts";

/** The fleet at one moment. */
export interface FleetSnapshot extends Observations, Clock {
  config: Config;
}

export type TargetResult = TargetReport & TargetVerdict;

/** Judges a configured target. One that selects several clusters or workloads may give a result for each. */
export function targetResults(target: Target, thresholds: Thresholds, fleet: FleetSnapshot): TargetResult[] {
  const { decisive } = target;
  if (isCheck(target)) {
    const verdict = judgeCheck(fleet.checks[checkKey(target)], fleet);
    return [{ name: checkName(target), check: "http" in target ? "http" : "tcp", decisive, ...verdict }];
  }
  if ("heartbeat" in target) {
    const verdict = judgeHeartbeat(fleet.heartbeats.get(target.heartbeat), target, fleet.now);
    return [{ name: `Heartbeat ${target.heartbeat}`, check: "heartbeat", decisive, ...verdict }];
  }

  const { ref, minUp } = target;
  const members = clustersHolding(target, fleet).map((cluster) => ({
    cluster,
    parts: partsOf(ref, cluster, thresholds, fleet),
  }));
  if (members.length === 0)
    return [{ ...named(ref), decisive, ...unknownBecause("It has not been seen in any cluster") }];
  if (minUp === undefined && !decisive) return members.flatMap(({ parts }) => parts);

  const wholes = members.map(({ cluster, parts }) => ({ ...named(ref), cluster, decisive, ...combined(parts) }));
  return minUp === undefined ? wholes : [{ ...named(ref), decisive, ...quorum(wholes, minUp) }];
}

/** A target in each cluster where it runs, whatever its `minUp`. A GitOps object runs at its destination. */
export function resultsByCluster(target: ObjectTarget, thresholds: Thresholds, fleet: FleetSnapshot): TargetResult[] {
  const { ref, decisive } = target;
  const parts = clustersHolding(target, fleet).flatMap((home) => {
    const manages = fleet.reports.get(home)?.sightings[refKey(ref)]?.manages;
    const cluster = manages ? clusterAt(manages.destination, fleet.config.clusters, home) : home;
    return partsOf(ref, home, thresholds, fleet).map((part) => ({ ...part, cluster }));
  });
  if (!decisive) return parts;
  const byCluster = groupBy(parts, ({ cluster }) => cluster);
  return [...byCluster].map(([cluster, members]) => ({ ...named(ref), cluster, decisive, ...combined(members) }));
}

const named = (ref: ResourceRef) => ({
  ref,
  name: `${ref.kind} ${ref.namespace ? `${ref.namespace}/` : ""}${ref.name}`,
});

/** Leaves out the selected clusters that are known never to have run the object. One that is not read yet stays in. */
function clustersHolding({ ref, clusters }: ObjectTarget, { config, reports }: FleetSnapshot): string[] {
  if (clusters.length === 1) return clusters;
  return clusters.filter((name) => {
    const lastSeen = reports.get(name)?.sightings[refKey(ref)];
    if (lastSeen) return lastSeen.presence !== "unseen" || lastSeen.asOf === undefined;
    return config.clusters.some((cluster) => cluster.name === name && hasDirectAccess(cluster));
  });
}

/** The result for the object itself or, for a GitOps object, one for each workload that it manages. */
function partsOf(ref: ResourceRef, cluster: string, thresholds: Thresholds, fleet: FleetSnapshot): TargetResult[] {
  const judge = (each: ResourceRef, where: string): TargetResult => {
    const report = fleet.reports.get(where);
    return {
      ...named(each),
      cluster: where,
      ...judgeObject(report?.sightings[refKey(each)], report, thresholds, fleet),
    };
  };
  const manages = fleet.reports.get(cluster)?.sightings[refKey(ref)]?.manages;
  const destination = manages && clusterAt(manages.destination, fleet.config.clusters, cluster);
  if (!manages || destination === undefined) return [judge(ref, cluster)];

  const workloads = seenWorkloads(manages, destination, fleet).map((workload) => judge(workload, destination));
  if (destination === cluster || !isUnreachable(destination, fleet))
    return workloads.length > 0 ? workloads : [judge(ref, cluster)];

  // The hub keeps reporting the last state that it saw in an unreachable cluster, so only "down" is believed.
  const { state, ...rest } = workloads.length > 0 ? combined(workloads) : judge(ref, destination);
  const verdict =
    state === "down" ? { ...rest, state } : unknownBecause(`Its destination ${destination} is unreachable`);
  return [{ ...verdict, ...named(ref), cluster }];
}

const seenWorkloads = ({ workloads }: Managed, cluster: string, { reports }: FleetSnapshot) =>
  workloads.filter((ref) => (reports.get(cluster)?.sightings[refKey(ref)]?.presence ?? "unseen") !== "unseen");

function isUnreachable(cluster: string, fleet: FleetSnapshot): boolean {
  const report = fleet.reports.get(cluster);
  if (report) return report.error !== undefined || isStale(report.at, fleet);
  const isDirect = fleet.config.clusters.some((each) => each.name === cluster && hasDirectAccess(each));
  return (
    isDirect || fleet.paralus.clusters.some(({ name, connection }) => name === cluster && connection === "unreachable")
  );
}

/** What is scaled to zero is ignored, unless everything is. */
export function withoutIdle<T extends TargetVerdict>(all: readonly T[]): readonly T[] {
  return all.every(({ idle }) => idle) ? all : all.filter(({ idle }) => !idle);
}

export function oldestObservation(all: readonly TargetVerdict[]): number | undefined {
  const times = all.flatMap(({ asOf }) => asOf ?? []);
  return times.length > 0 ? Math.min(...times) : undefined;
}

function combined(all: readonly TargetResult[]): TargetVerdict {
  const parts = withoutIdle(all);
  const some = (wanted: TargetState) => parts.some(({ state }) => state === wanted);
  const allDown = parts.every(({ state }) => state === "down");
  return {
    state: allDown ? "down" : some("down") || some("degraded") ? "degraded" : some("unknown") ? "unknown" : "up",
    reason: parts.map(({ name, reason }) => (all.length > 1 ? `${name}: ${reason}` : reason)).join("; "),
    asOf: oldestObservation(parts),
    failedAt: evidenceOf(parts).failedAt,
    idle: parts.every(({ idle }) => idle) || undefined,
  };
}

function quorum(all: readonly TargetResult[], minUp: number): TargetVerdict {
  if (all.every(({ idle }) => idle))
    return { state: "up", reason: "Scaled to zero", idle: true, asOf: oldestObservation(all) };
  const members = withoutIdle(all);
  const count = (...states: TargetState[]) => members.filter(({ state }) => states.includes(state)).length;
  const reaches = (...states: TargetState[]) => count(...states) >= minUp;
  const others = members.filter(({ state }) => state !== "up").map(({ cluster, reason }) => `${cluster}: ${reason}`);
  return {
    state: reaches("up")
      ? "up"
      : reaches("up", "degraded")
        ? "degraded"
        : reaches("up", "degraded", "unknown")
          ? "unknown"
          : "down",
    reason: [`Up in ${count("up")} of ${members.length} clusters, and ${minUp} needed`, ...others].join("; "),
    asOf: oldestObservation(members),
    failedAt: evidenceOf(members).failedAt,
  };
}
