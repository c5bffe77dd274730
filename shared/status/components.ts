import type { ComponentConfig } from "../config/config.ts";
import { slug } from "../config/values.ts";
import { groupBy, sortBy } from "../lib/collections.ts";
import { type Status, worse } from "../lib/status.ts";
import { alertFinder } from "./alerts.ts";
import { DEFAULT_THRESHOLDS, type Thresholds } from "./availability.ts";
import { evidenceOf, type FailureEvidence } from "./damping.ts";
import { mayJoin } from "./last-seen.ts";
import type { ComponentReport, PublicComponent } from "./model.ts";
import { publishedClusters } from "./published-clusters.ts";
import { assessRegions, type RegionSample } from "./regions.ts";
import { rollUp } from "./rollup.ts";
import { type FleetSnapshot, oldestObservation, type TargetResult, targetResults } from "./targets.ts";

const MOST_DISCOVERED_COMPONENTS = 200;

/** A component, wherever it was defined, with the state of each of its targets. */
export interface ComponentTargets extends Omit<PublicComponent, "status" | "regions" | "latency"> {
  public: boolean;
  incidents: ComponentConfig["incidents"];
  origin: ComponentReport["origin"];
  targets: TargetResult[];
  /** Only for a component from the config: its settings, and the targets that joined it by annotation. */
  configured?: { settings: ComponentConfig; joined: TargetResult[] };
}

export interface Assessment extends Omit<ComponentTargets, "configured"> {
  observed: Status;
  reason: string;
  /** When the oldest observation behind it goes stale. */
  freshUntil: number;
  evidence: FailureEvidence;
  /** Set with `byRegion`. */
  regionSamples?: RegionSample[];
}

const MANUAL = { status: "operational", reason: "It is manual, and nobody has reported a problem" } as const;

/** What each component's targets and alerts say right now, before any damping. */
export function assessComponents(fleet: FleetSnapshot): Assessment[] {
  const alertsOn = alertFinder(fleet);
  return componentsOf(fleet).map(({ configured, ...component }) => {
    const { status, reason } = configured?.settings.manual ? MANUAL : rollUp(component.targets);
    const freshUntil = (oldestObservation(component.targets) ?? fleet.now) + fleet.staleAfter;
    const alerts = alertsOn(component);
    const evidence = evidenceOf(component.targets, alerts);
    const assessment: Assessment = { ...component, observed: status, reason, freshUntil, evidence };
    if (configured?.settings.byRegion)
      assessment.regionSamples = assessRegions(configured.settings, configured.joined, alerts, fleet);
    for (const alert of alerts) {
      if (worse(assessment.observed, alert.status) !== assessment.observed) {
        Object.assign(assessment, { observed: alert.status, reason: `The alert ${alert.name} is firing` });
      }
    }
    return assessment;
  });
}

export const answersTo = ({ id, name }: { id: string; name: string }, wanted: string): boolean =>
  id === wanted || id === slug(wanted) || slug(name) === slug(wanted);

function componentsOf(fleet: FleetSnapshot): ComponentTargets[] {
  const joiners = groupBy(joinersOf(fleet), ({ joins }) => slug(joins.component));
  const joined = (key: string, thresholds: Thresholds) =>
    (joiners.get(key) ?? []).flatMap(({ ref, cluster }) =>
      targetResults({ ref, clusters: [cluster], decisive: false }, thresholds, fleet),
    );

  const configured = fleet.config.components.map((component): ComponentTargets => {
    const { id, name, group, description, incidents, discover } = component;
    const listed = component.targets.flatMap((target) => targetResults(target, component, fleet));
    const annotated = discover ? [...new Set([id, slug(name)])].flatMap((key) => joined(key, component)) : [];
    const isNew = (target: TargetResult) =>
      !listed.some(({ name, cluster }) => name === target.name && cluster === target.cluster);
    const added = annotated.filter(isNew);
    return {
      id,
      name,
      group,
      description,
      incidents,
      public: component.public,
      origin: "config",
      targets: [...listed, ...added],
      configured: { settings: component, joined: added },
    };
  });
  const clusters = publishedClusters(fleet);

  // An annotation never takes over, or publishes, a name that the operator has defined.
  const taken = new Set([...configured, ...clusters].flatMap(({ id, name }) => [id, slug(name)]));
  const discovered = sortBy(joiners, ([id]) => id)
    .filter(([id]) => id !== "" && !taken.has(id))
    .slice(0, MOST_DISCOVERED_COMPONENTS)
    .map(([id, members]): ComponentTargets => {
      const first = (field: "component" | "group" | "description") =>
        members.find(({ joins }) => joins[field])?.joins[field];
      return {
        id,
        name: first("component") ?? id,
        group: first("group"),
        description: first("description"),
        public: true,
        incidents: "auto",
        origin: "discovery",
        targets: joined(id, DEFAULT_THRESHOLDS),
      };
    });

  const components = [...configured, ...discovered, ...clusters];
  return [...groupBy(components, ({ id }) => id).values()].flatMap((sameId) => sameId.slice(0, 1));
}

/** Annotated objects are checked against the config again, so that turning discovery off also covers unreachable clusters. */
const joinersOf = ({ config, reports }: FleetSnapshot) =>
  config.clusters.flatMap((cluster) =>
    Object.values(reports.get(cluster.name)?.sightings ?? {}).flatMap(({ ref, joins }) =>
      joins && mayJoin(ref, { config, cluster }) ? [{ ref, joins, cluster: cluster.name }] : [],
    ),
  );
