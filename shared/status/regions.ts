import type { ComponentConfig, Target } from "../config/config.ts";
import { groupBy } from "../lib/collections.ts";
import { isFailing, type Status, worse } from "../lib/status.ts";
import { type Damping, type DampingState, damp, evidenceOf, type StatusSample } from "./damping.ts";
import type { Alert } from "./observations.ts";
import { rollUp } from "./rollup.ts";
import {
  type FleetSnapshot,
  oldestObservation,
  resultsByCluster,
  type TargetResult,
  targetResults,
} from "./targets.ts";

/** The clusters that share a public name, and what one component's targets and alerts say there. */
export interface RegionSample extends StatusSample {
  name: string;
  clusters: string[];
}

export interface Region extends Pick<RegionSample, "name" | "clusters"> {
  state: DampingState;
}

/**
 * A component in each region where it runs, in the order of the config's clusters. A failure that cannot be placed in
 * one region, such as that of a URL or of a database in a private cluster, may concern anyone and shows in all of them.
 */
export function assessRegions(
  component: ComponentConfig,
  joined: readonly TargetResult[],
  alerts: readonly Alert[],
  fleet: FleetSnapshot,
): RegionSample[] {
  const published = fleet.config.clusters.filter(({ publicName }) => publicName !== undefined);
  const isInRegion = ({ cluster }: TargetResult) => published.some(({ name }) => name === cluster);
  const placed = (target: Target) => ("ref" in target ? resultsByCluster(target, component, fleet) : []);

  const regional = [...joined];
  const common: TargetResult[] = [];
  for (const target of component.targets) {
    const results = placed(target);
    if (results.some(isInRegion)) regional.push(...results);
    else common.push(...targetResults(target, component, fleet));
  }
  const knownClusters = new Set(fleet.config.clusters.map(({ name }) => name));

  return [...groupBy(published, ({ publicName = "" }) => publicName)].flatMap(([name, members]) => {
    const clusters = members.map((cluster) => cluster.name);
    const own = regional.filter(({ cluster = "" }) => clusters.includes(cluster));
    if (own.length === 0) return [];
    const all = [...own, ...common];
    const alerted = alerts.filter(({ cluster = "" }) => clusters.includes(cluster) || !knownClusters.has(cluster));
    // Rolled up alone as well, so that a URL which answers does not make a region's whole outage a partial one.
    const observed = [rollUp(own), rollUp(all), ...alerted].map(({ status }) => status).reduce(worse);
    const freshUntil = (oldestObservation(all) ?? fleet.now) + fleet.staleAfter;
    return [{ name, clusters, observed, freshUntil, evidence: evidenceOf(all, alerted) }];
  });
}

/** Each region is damped by itself, so that a blip in one is not published because another has an outage. */
export const dampRegions = (
  previous: readonly Region[] | undefined,
  samples: readonly RegionSample[],
  now: number,
  damping: Damping,
): Region[] =>
  samples.map(({ name, clusters, ...sample }) => {
    const before = previous?.find((region) => region.clusters[0] === clusters[0]);
    return { name, clusters, state: damp(before?.state, sample, now, damping) };
  });

export const failingRegions = (regions: readonly Region[]): Region[] =>
  regions.filter(({ state }) => isFailing(state.shown));

/**
 * Maintenance and an override hold in every region. So does a person's incident, unless monitoring can tell which
 * regions have the problem.
 */
export function regionStatuses(regions: readonly Region[], forced: Status | undefined, imposed: Status | undefined) {
  const failing = forced ? [] : failingRegions(regions);
  return regions.map((region) => {
    const own = forced ?? region.state.shown;
    const isAffected = failing.length === 0 || failing.includes(region);
    return { name: region.name, status: imposed && isAffected ? worse(own, imposed) : own };
  });
}
