import { clusterAt } from "../config/aliases.ts";
import type { ClusterConfig, Config } from "../config/config.ts";
import { type ResourceRef, refKey } from "../kubernetes/object.ts";
import { hasLabels } from "../kubernetes/selectors.ts";
import { HOUR, MINUTE } from "../lib/time.ts";
import { type Inventory, OUTSIDE_NAMESPACES, recordKey } from "../resources/inventory.ts";
import { healthOf, type Kind, kindKey, type Replicas, type ResourceRecord, refOf } from "../resources/kind.ts";
import { MARKS } from "../resources/marks.ts";
import { cronJob } from "../resources/workloads/cron-job.ts";
import { judgeCronJob } from "./cron-runs.ts";
import type { ClusterReport, LastSeenTarget } from "./observations.ts";

export const SCALE_UP_GRACE = 10 * MINUTE;
const DISCOVERED_RETIRES_AFTER = HOUR;
const MOST_DISCOVERED = 1000;

export interface TargetLookup {
  config: Config;
  cluster: ClusterConfig;
  inventory: Inventory;
  /** Workloads that a targeted GitOps object on another cluster puts here. */
  managed: readonly ResourceRef[];
  previous: Pick<ClusterReport, "sightings" | "controllersStopped" | "lostNodes"> | undefined;
}

/** Looks for every object that some component depends on. */
export function observeTargets(lookup: TargetLookup, now: number): Record<string, LastSeenTarget> {
  const { config, cluster, inventory, managed, previous } = lookup;
  const observed: Record<string, LastSeenTarget> = {};
  const observe = (ref: ResourceRef): LastSeenTarget => {
    // An object that cannot be seen must not be taken for a deleted one.
    if (cluster.namespaces && !cluster.namespaces.includes(ref.namespace ?? ""))
      return { ref, presence: "unseen", unreadable: OUTSIDE_NAMESPACES };
    const found = observeTarget(ref, inventory, previous?.sightings[refKey(ref)], now);
    return { ...found, joins: mayJoin(ref, lookup) ? found.joins : undefined };
  };
  const keep = (target: LastSeenTarget) => {
    observed[refKey(target.ref)] = target;
  };

  const configured = config.components
    .flatMap(({ targets }) => targets)
    .flatMap((target) => ("ref" in target && target.clusters.includes(cluster.name) ? [target.ref] : []));
  for (const ref of [...configured, ...managed]) keep(observe(ref));

  // Targets that were discovered earlier come first, so that new ones cannot push them over the limit.
  const known = Object.values(previous?.sightings ?? {}).flatMap(({ ref, joins }) => (joins ? [ref] : []));
  const candidates = new Map([...known, ...annotated(lookup)].map((ref) => [refKey(ref), ref]));
  for (const target of [...candidates.values()].slice(0, MOST_DISCOVERED).map(observe)) {
    if (target.joins && now - (target.deletedAt ?? now) < DISCOVERED_RETIRES_AFTER) keep(target);
  }

  for (const { manages } of Object.values(observed)) {
    if (!manages || clusterAt(manages.destination, config.clusters, cluster.name) !== cluster.name) continue;
    for (const ref of manages.workloads) keep(observe(ref));
  }
  return observed;
}

export function mayJoin(
  { namespace = "" }: ResourceRef,
  { config, cluster }: Pick<TargetLookup, "config" | "cluster">,
) {
  if (!config.discovery) return false;
  const { clusters, namespaces } = config.discovery;
  return hasLabels(cluster.labels, clusters) && (namespaces?.includes(namespace) ?? true);
}

function annotated(lookup: TargetLookup): ResourceRef[] {
  const { config, inventory } = lookup;
  if (!config.discovery) return [];
  return inventory.kinds
    .filter((kind) => !kind.internal)
    .flatMap((kind) => Array.from(inventory.marked(kind, "joins"), (record) => refOf(kind, record)))
    .filter((ref) => mayJoin(ref, lookup));
}

function joinsOf(kind: Kind, record: ResourceRecord): LastSeenTarget["joins"] {
  const { joins } = record;
  if (!joins || !MARKS.joins(record, kind)) return undefined;
  return {
    component: cleanText(joins.component, 80) ?? "",
    group: cleanText(joins.group, 80),
    description: cleanText(joins.description, 300),
  };
}

/** Annotations are written by workload authors and then published, so control characters and excess length are removed. */
const cleanText = (text: string | undefined, most: number) =>
  [...(text ?? "").replace(/[\p{Cc}\p{Bidi_Control}\s]+/gu, " ").trim()].slice(0, most).join("") || undefined;

function observeTarget(
  ref: ResourceRef,
  inventory: Inventory,
  previous: LastSeenTarget | undefined,
  now: number,
): LastSeenTarget {
  const last: LastSeenTarget = previous ?? { ref, presence: "unseen" };
  const kind = inventory.kinds.find((candidate) => kindKey(candidate) === kindKey(ref));
  if (!kind) return { ...last, unreadable: `${ref.kind} is not a kind that is read` };

  const { state, asOf, error, malformed } = inventory.coverage(kind);
  if (asOf === undefined) {
    return { ...last, unreadable: state === "denied" ? `Listing ${kind.plural} is denied` : (error ?? "Not read yet") };
  }
  if (malformed?.includes(recordKey(ref))) return { ...last, unreadable: "The object is malformed" };

  const record = inventory.get(kind, ref.name, ref.namespace);
  if (!record && last.presence === "unseen") return { ref, presence: "unseen", asOf };
  if (!record) return { ref, presence: "deleted", asOf, deletedAt: last.deletedAt ?? now, joins: last.joins };

  const replicas = kind.replicas?.(record);
  const schedule = kindKey(kind) === kindKey(cronJob) ? inventory.get(cronJob, ref.name, ref.namespace) : undefined;
  const runs = schedule && judgeCronJob(schedule, inventory, last.failedRunAt);
  const { health, message } = runs?.verdict ?? healthOf(kind, record);
  return {
    ref,
    presence: "present",
    asOf,
    verdict: replicas ? undefined : { health, message: message?.slice(0, 300) },
    replicas,
    scaleUp: replicas && scaleUpOf(replicas, last, now),
    failedRunAt: runs?.failedRunAt,
    manages: kind.manages?.(record),
    joins: joinsOf(kind, record),
  };
}

function scaleUpOf(
  replicas: Replicas,
  { replicas: before, scaleUp }: LastSeenTarget,
  now: number,
): LastSeenTarget["scaleUp"] {
  if (!before || replicas.available >= replicas.desired) return undefined;
  // Losing the last replica is an outage, even during a start from zero.
  if (before.desired > 0 && before.available > 0 && replicas.available === 0) return undefined;
  const running = scaleUp && now - scaleUp.since < SCALE_UP_GRACE ? scaleUp : undefined;
  if (replicas.desired <= before.desired) return running;
  // Further scale-ups that add no available replica must not restart the grace period.
  if (running && before.available <= running.available) return running;
  const desired = running ? Math.max(running.desired, before.available) : before.desired;
  // After a scale to zero it starts from none, even if some replicas were still stopping.
  return { since: now, desired, available: before.desired === 0 ? 0 : before.available };
}
