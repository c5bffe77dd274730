import { groupBy, isDefined, sortBy } from "../lib/collections.ts";
import { DAY, HOUR, type Interval, iso, SECOND } from "../lib/time.ts";
import type { TargetReport } from "../status/model.ts";
import { type DeploymentRecord, durationOf } from "./fold.ts";
import { type DeliveryFigures, type DeliveryMetrics, type Outcome, outcomeOf } from "./model.ts";
import { touches } from "./precursors.ts";

/** An incident, with the targets of its components. */
export interface TargetedIncident {
  startedAt: number;
  resolvedAt?: number;
  targets: readonly TargetReport[];
}

/** What the metrics keep of a deployment. A long window holds too many records to keep them whole. */
interface Sample {
  application: string;
  cluster?: string;
  outcome: Outcome;
  startedAt: number;
  endedAt: number;
  duration?: number;
  committedAt?: number;
  /** Set if it was rolled back, or preceded an incident. */
  trouble?: { at: number; endedAt?: number; cause: "rollback" | "incident" };
}

/** An incident is put down to a deployment that ended at most this long before it. */
const INCIDENT_WINDOW = HOUR;

const DEFINITIONS: DeliveryMetrics["definitions"] = {
  frequency: "Deployments that landed, or succeeded and could not be verified, divided by the days in the window.",
  duration: "The median time from a deployment's start to its success, among those whose start was observed.",
  leadTime:
    "The median time from the commit to its landing, among deployments whose sender gave the time of the commit.",
  failureRate:
    "The share of finished deployments that failed, did not land, were rolled back, or preceded an incident on their workloads by an hour or less.",
  timeToRecover:
    "The median time from a failure until its rollback, the end of its incident, or the next success of the application in that cluster. Failures in a row count once.",
};

/** `records` are those that started in the window, oldest first, each with its landing. */
export function deliveryMetrics(
  records: Iterable<DeploymentRecord>,
  incidents: readonly TargetedIncident[],
  window: Interval,
): DeliveryMetrics {
  const days = (window.end - window.start) / DAY;
  const samples = samplesOf(records, incidents);
  const by = <Key extends object>(keyOf: (sample: Sample) => Key) =>
    sortBy(
      groupBy(samples, (sample) => JSON.stringify(keyOf(sample))),
      ([key]) => key,
    ).flatMap(([, group]) => (group[0] ? [{ ...keyOf(group[0]), ...figures(group, days) }] : []));
  return {
    window: { start: iso(window.start), end: iso(window.end), days },
    definitions: DEFINITIONS,
    overall: figures(samples, days),
    byApplication: by(({ application }) => ({ application })),
    byCluster: by(({ cluster }) => ({ cluster })),
    byApplicationAndCluster: by(({ application, cluster }) => ({ application, cluster })),
  };
}

/** A Rollout that a sync started, and a change that a sender reported too, count through that other deployment. */
function samplesOf(records: Iterable<DeploymentRecord>, incidents: readonly TargetedIncident[]): Sample[] {
  const samples = new Map<string, Sample>();
  const troubles = new Map<string, Sample["trouble"]>();
  const latest = new Map<string, string>();
  const suspects = new Map<string, { id: string; incident: TargetedIncident }>();
  const incidentsByDay = groupBy(incidents, ({ startedAt }) => Math.floor(startedAt / DAY));

  for (const record of records) {
    const sample = sampleOf(record);
    const id = record.duplicateOf ?? record.parentId ?? record.id;
    if (id === record.id) samples.set(id, sample);

    const object = JSON.stringify([record.ref, sample.cluster]);
    const previous = latest.get(object);
    if (record.rollback && previous !== undefined && previous !== id) {
      const endedAt = isSuccess(sample) ? sample.endedAt : undefined;
      troubles.set(previous, { at: record.startedAt, endedAt, cause: "rollback" });
    }
    latest.set(object, id);

    const until = sample.endedAt + INCIDENT_WINDOW;
    for (let day = Math.floor(record.startedAt / DAY); day * DAY <= until; day++) {
      for (const incident of incidentsByDay.get(day) ?? []) {
        const follows = incident.startedAt >= record.startedAt && incident.startedAt <= until;
        // Of several deployments of one object, only the last before the incident was running when it began.
        if (follows && incident.targets.some((target) => touches(record, target)))
          suspects.set(`${incident.startedAt} ${object}`, { id, incident });
      }
    }
  }
  for (const { id, incident } of suspects.values())
    troubles.set(id, { at: incident.startedAt, endedAt: incident.resolvedAt, cause: "incident" });
  for (const [id, sample] of samples) sample.trouble = troubles.get(id);
  return [...samples.values()];
}

function sampleOf(record: DeploymentRecord): Sample {
  const { application, cluster, destination, startedAt, finishedAt, landing, committedAt } = record;
  return {
    application,
    cluster: cluster ?? destination,
    outcome: outcomeOf(record),
    startedAt,
    endedAt: Math.max(finishedAt ?? startedAt, landing?.at ?? 0),
    duration: durationOf(record),
    committedAt,
  };
}

const isSuccess = ({ outcome }: Sample) => outcome === "landed" || outcome === "unverified";
const hasFailed = ({ outcome, trouble }: Sample) => outcome === "failed" || outcome === "aborted" || Boolean(trouble);

function figures(samples: readonly Sample[], days: number): DeliveryFigures {
  const successes = samples.filter(isSuccess);
  const failures = samples.filter(hasFailed).length;
  const finished = samples.filter((sample) => isSuccess(sample) || hasFailed(sample)).length;
  const durations = successes.map(({ duration }) => duration).filter(isDefined);
  const leadTimes = successes.flatMap(({ committedAt, endedAt }) =>
    committedAt === undefined ? [] : [Math.max(0, endedAt - committedAt) / SECOND],
  );
  const byPlace = groupBy(samples, ({ application, cluster }) => JSON.stringify([application, cluster]));
  const outages = [...byPlace.values()].flatMap(recoveryTimes);
  const recoveries = outages.filter(isDefined);
  return {
    frequency: {
      value: samples.length > 0 ? successes.length / days : undefined,
      unit: "per_day",
      sampleSize: successes.length,
      unverified: successes.filter(({ outcome }) => outcome === "unverified").length,
    },
    duration: spreadOf(durations),
    leadTime: spreadOf(leadTimes),
    failureRate: {
      value: finished > 0 ? failures / finished : undefined,
      unit: "fraction",
      sampleSize: finished,
      failures,
    },
    timeToRecover: {
      value: quantile(recoveries, 0.5),
      unit: "seconds",
      sampleSize: recoveries.length,
      unrecovered: outages.length - recoveries.length,
    },
  };
}

/** The seconds that each run of failures lasted, for one application in one cluster. Undefined if it still lasts. */
function recoveryTimes(samples: readonly Sample[]): (number | undefined)[] {
  const times: number[] = [];
  let failedAt: number | undefined;
  for (const sample of samples) {
    const { trouble, endedAt } = sample;
    // A deployment that landed and was then rolled back was a fault from the moment that it landed.
    if (hasFailed(sample)) failedAt ??= trouble?.cause === "incident" ? trouble.at : endedAt;
    const recoveredAt = hasFailed(sample) ? trouble?.endedAt : isSuccess(sample) ? endedAt : undefined;
    if (failedAt === undefined || recoveredAt === undefined) continue;
    times.push(Math.max(0, recoveredAt - failedAt) / SECOND);
    failedAt = undefined;
  }
  return failedAt === undefined ? times : [...times, undefined];
}

const spreadOf = (seconds: readonly number[]) => ({
  value: quantile(seconds, 0.5),
  p90: quantile(seconds, 0.9),
  unit: "seconds" as const,
  sampleSize: seconds.length,
});

/** Interpolates between the two nearest values. */
function quantile(values: readonly number[], share: number): number | undefined {
  const sorted = values.toSorted((a, b) => a - b);
  const position = (sorted.length - 1) * share;
  const [below, above] = [sorted[Math.floor(position)], sorted[Math.ceil(position)]];
  return below === undefined || above === undefined ? undefined : below + (above - below) * (position % 1);
}
