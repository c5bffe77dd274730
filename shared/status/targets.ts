import { clusterAt } from "../config/aliases.ts";
import { type Config, hasDirectAccess, type ObjectTarget, type Target } from "../config/config.ts";
import { type ResourceRef, refKey } from "../kubernetes/object.ts";
import { type Clock, isStale } from "../lib/time.ts";
import type { Managed } from "../resources/kind.ts";
import { judgeCheck, judgeObject, type TargetVerdict, type Thresholds, unknownBecause } from "./availability.ts";
import type { TargetReport, TargetState } from "./model.ts";
import { checkKey, type Observations } from "./observations.ts";

/** The fleet at one moment. */
export interface FleetSnapshot extends Observations, Clock {
  config: Config;
}

export type TargetResult = TargetReport & TargetVerdict;

/** A configured target, as the targets that it counts for. */
export function targetResults(target: Target, thresholds: Thresholds, scene: FleetSnapshot): TargetResult[] {
  const { decisive } = target;
  if ("http" in target) {
    // The path and query may hold a secret.
    return [{ name: new URL(target.http).origin, decisive, ...judgeCheck(scene.checks[checkKey(target)], scene) }];
  }

  const { ref, minUp } = target;
  const members = clustersHolding(target, scene).map((cluster) => ({
    cluster,
    parts: partsOf(ref, cluster, thresholds, scene),
  }));
  if (members.length === 0)
    return [{ ...named(ref), decisive, ...unknownBecause("It has not been seen in any cluster") }];
  if (minUp === undefined && !decisive) return members.flatMap(({ parts }) => parts);

  const wholes = members.map(({ cluster, parts }) => ({ ...named(ref), cluster, decisive, ...together(parts) }));
  return minUp === undefined ? wholes : [{ ...named(ref), decisive, ...quorum(wholes, minUp) }];
}

const named = (ref: ResourceRef) => ({
  ref,
  name: `${ref.kind} ${ref.namespace ? `${ref.namespace}/` : ""}${ref.name}`,
});

/** A selector may match clusters that never ran the object. One that has not been read yet might. */
function clustersHolding({ ref, clusters }: ObjectTarget, { config, reports }: FleetSnapshot): string[] {
  if (clusters.length === 1) return clusters;
  return clusters.filter((name) => {
    const sighting = reports.get(name)?.sightings[refKey(ref)];
    if (sighting) return sighting.presence !== "unseen" || sighting.asOf === undefined;
    return config.clusters.some((cluster) => cluster.name === name && hasDirectAccess(cluster));
  });
}

/** The object itself, or the workloads that stand for it. */
function partsOf(ref: ResourceRef, cluster: string, thresholds: Thresholds, scene: FleetSnapshot): TargetResult[] {
  const judge = (each: ResourceRef, where: string): TargetResult => {
    const report = scene.reports.get(where);
    return {
      ...named(each),
      cluster: where,
      ...judgeObject(report?.sightings[refKey(each)], report, thresholds, scene),
    };
  };
  const manages = scene.reports.get(cluster)?.sightings[refKey(ref)]?.manages;
  const destination = manages && clusterAt(manages.destination, scene.config.clusters, cluster);
  if (!manages || destination === undefined) return [judge(ref, cluster)];

  const workloads = seenWorkloads(manages, destination, scene).map((workload) => judge(workload, destination));
  if (destination === cluster || !isCutOff(destination, scene))
    return workloads.length > 0 ? workloads : [judge(ref, cluster)];

  // The hub goes on reporting what it last saw there.
  const { state, ...rest } = workloads.length > 0 ? together(workloads) : judge(ref, destination);
  const judgement =
    state === "down" ? { ...rest, state } : unknownBecause(`Its destination ${destination} is unreachable`);
  return [{ ...judgement, ...named(ref), cluster }];
}

const seenWorkloads = ({ workloads }: Managed, cluster: string, { reports }: FleetSnapshot) =>
  workloads.filter((ref) => (reports.get(cluster)?.sightings[refKey(ref)]?.presence ?? "unseen") !== "unseen");

function isCutOff(cluster: string, scene: FleetSnapshot): boolean {
  const report = scene.reports.get(cluster);
  if (report) return report.error !== undefined || isStale(report.at, scene);
  const isDirect = scene.config.clusters.some((each) => each.name === cluster && hasDirectAccess(each));
  return (
    isDirect || scene.paralus.clusters.some(({ name, connection }) => name === cluster && connection === "unreachable")
  );
}

/** What is scaled to zero is ignored, unless everything is. */
export function active<T extends TargetVerdict>(all: readonly T[]): readonly T[] {
  return all.every(({ idle }) => idle) ? all : all.filter(({ idle }) => !idle);
}

export function oldest(all: readonly TargetVerdict[]): number | undefined {
  const times = all.flatMap(({ asOf }) => asOf ?? []);
  return times.length > 0 ? Math.min(...times) : undefined;
}

function together(all: readonly TargetResult[]): TargetVerdict {
  const parts = active(all);
  const some = (wanted: TargetState) => parts.some(({ state }) => state === wanted);
  const allDown = parts.every(({ state }) => state === "down");
  return {
    state: allDown ? "down" : some("down") || some("degraded") ? "degraded" : some("unknown") ? "unknown" : "up",
    reason: parts.map(({ name, reason }) => (all.length > 1 ? `${name}: ${reason}` : reason)).join("; "),
    asOf: oldest(parts),
    idle: parts.every(({ idle }) => idle) || undefined,
  };
}

function quorum(all: readonly TargetResult[], minUp: number): TargetVerdict {
  if (all.every(({ idle }) => idle)) return { state: "up", reason: "Scaled to zero", idle: true, asOf: oldest(all) };
  const members = active(all);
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
    asOf: oldest(members),
  };
}
