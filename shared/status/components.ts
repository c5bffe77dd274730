import type { ComponentConfig } from "../config/config.ts";
import { slug } from "../config/values.ts";
import { groupBy, sortBy } from "../lib/collections.ts";
import { type Status, worse } from "../lib/status.ts";
import { DEFAULT_THRESHOLDS, type Thresholds } from "./availability.ts";
import { mayJoin } from "./last-seen.ts";
import type { ComponentReport, PublicComponent } from "./model.ts";
import { publishedClusters } from "./published-clusters.ts";
import { rollUp } from "./rollup.ts";
import { type FleetSnapshot, oldest, type TargetResult, targetResults } from "./targets.ts";

const MOST_DISCOVERED_COMPONENTS = 200;

/** A component, wherever it was defined, with the state of each of its targets. */
export interface ComponentTargets extends Omit<PublicComponent, "status"> {
  public: boolean;
  incidents: ComponentConfig["incidents"];
  origin: ComponentReport["origin"];
  findings: TargetResult[];
}

export interface Assessment extends ComponentTargets {
  observed: Status;
  reason: string;
  /** When the oldest observation behind it goes stale. */
  freshUntil: number;
}

/** What each component's targets and alerts say right now, before any damping. */
export function assessComponents(scene: FleetSnapshot): Assessment[] {
  const firing = scene.alerts.filter(({ expiresAt }) => expiresAt > scene.now);
  const byText = groupBy(firing, ({ component }) => component);
  const bySlug = groupBy(firing, ({ component }) => slug(component));
  // As `answersTo`, by look-up: in a storm there are thousands of alerts.
  const alertsOn = ({ id, name }: ComponentTargets) =>
    firing.length === 0 ? [] : [byText.get(id), bySlug.get(id), bySlug.get(slug(name))].flatMap((each) => each ?? []);

  return componentsOf(scene).map((subject) => {
    const { status, reason } = rollUp(subject.findings);
    const freshUntil = (oldest(subject.findings) ?? scene.now) + scene.staleAfter;
    const assessment = { ...subject, observed: status, reason, freshUntil };
    for (const alert of alertsOn(subject)) {
      if (worse(assessment.observed, alert.status) !== assessment.observed) {
        Object.assign(assessment, { observed: alert.status, reason: `The alert ${alert.name} is firing` });
      }
    }
    return assessment;
  });
}

export const answersTo = ({ id, name }: { id: string; name: string }, wanted: string): boolean =>
  id === wanted || id === slug(wanted) || slug(name) === slug(wanted);

function componentsOf(scene: FleetSnapshot): ComponentTargets[] {
  const joiners = groupBy(joinersOf(scene), ({ joins }) => slug(joins.component));
  const joined = (key: string, thresholds: Thresholds) =>
    (joiners.get(key) ?? []).flatMap(({ ref, cluster }) =>
      targetResults({ ref, clusters: [cluster], decisive: false }, thresholds, scene),
    );

  const configured = scene.config.components.map((component): ComponentTargets => {
    const { id, name, group, description, incidents, discover, targets } = component;
    const findings = targets.flatMap((target) => targetResults(target, component, scene));
    const annotated = discover ? [...new Set([id, slug(name)])].flatMap((key) => joined(key, component)) : [];
    const isNew = (finding: TargetResult) =>
      !findings.some(({ name, cluster }) => name === finding.name && cluster === finding.cluster);
    findings.push(...annotated.filter(isNew));
    return { id, name, group, description, incidents, public: component.public, origin: "config", findings };
  });
  const clusters = publishedClusters(scene);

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
        findings: joined(id, DEFAULT_THRESHOLDS),
      };
    });

  const subjects = [...configured, ...discovered, ...clusters];
  return [...groupBy(subjects, ({ id }) => id).values()].flatMap((sameId) => sameId.slice(0, 1));
}

/** The config is asked again here, so that turning discovery off holds even for a cluster that is unreachable. */
const joinersOf = ({ config, reports }: FleetSnapshot) =>
  config.clusters.flatMap((cluster) =>
    Object.values(reports.get(cluster.name)?.sightings ?? {}).flatMap(({ ref, joins }) =>
      joins && mayJoin(ref, { config, cluster }) ? [{ ref, joins, cluster: cluster.name }] : [],
    ),
  );
