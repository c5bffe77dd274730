import { groupBy, isDefined, sortBy, sumBy } from "../lib/collections.ts";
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
  id: string;
  outcome: Outcome;
  endedAt: number;
  duration?: number;
  leadTime?: number;
}

/** A deployment was rolled back, or preceded an incident. */
interface Trouble {
  at: number;
  endedAt?: number;
  cause: "rollback" | "incident";
}

/** What the figures of one application in one cluster are made from. Those of several are added up. */
interface Tally {
  application: string;
  cluster?: string;
  successes: number;
  unverified: number;
  failures: number;
  finished: number;
  durations: number[];
  leadTimes: number[];
  recoveries: number[];
  unrecovered: number;
}

const SAMPLES_A_SLICE = 20_000;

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

/** Measures the deployments that started in a window. Add them oldest first, each with its landing. */
export class DeliveryMeter {
  private readonly places = new Map<string, { application: string; cluster?: string; samples: Sample[] }>();
  private readonly troubles = new Map<string, Trouble>();
  private readonly latest = new Map<string, string>();
  private readonly suspects = new Map<string, { id: string; incident: TargetedIncident }>();
  private readonly incidentsByDay: Map<number, TargetedIncident[]>;

  constructor(
    incidents: readonly TargetedIncident[],
    private readonly window: Interval,
  ) {
    this.incidentsByDay = groupBy(incidents, ({ startedAt }) => Math.floor(startedAt / DAY));
  }

  /** A Rollout that a sync started, and a change that a sender reported too, count through that other deployment. */
  add(record: DeploymentRecord): void {
    const { application, cluster = record.destination, ref, startedAt } = record;
    const sample = sampleOf(record);
    const id = record.duplicateOf ?? record.parentId ?? record.id;
    if (id === record.id) {
      const key = JSON.stringify({ application, cluster });
      const place = this.places.get(key) ?? { application, cluster, samples: [] };
      this.places.set(key, place);
      place.samples.push(sample);
    }

    const object = JSON.stringify([ref, cluster]);
    const previous = this.latest.get(object);
    if (record.rollback && previous !== undefined && previous !== id) {
      const endedAt = isSuccess(sample) ? sample.endedAt : undefined;
      this.troubles.set(previous, { at: startedAt, endedAt, cause: "rollback" });
    }
    this.latest.set(object, id);

    const until = sample.endedAt + INCIDENT_WINDOW;
    for (let day = Math.floor(startedAt / DAY); day * DAY <= until; day++) {
      for (const incident of this.incidentsByDay.get(day) ?? []) {
        const follows = incident.startedAt >= startedAt && incident.startedAt <= until;
        // Of several deployments of one object, only the last before the incident was running when it began.
        if (follows && incident.targets.some((target) => touches(record, target)))
          this.suspects.set(`${incident.startedAt} ${object}`, { id, incident });
      }
    }
  }

  /** Yields now and then, so that the caller can spread a long window over several slices. */
  *finish(): Generator<void, DeliveryMetrics, void> {
    const { window, troubles } = this;
    for (const { id, incident } of this.suspects.values())
      troubles.set(id, { at: incident.startedAt, endedAt: incident.resolvedAt, cause: "incident" });
    const days = (window.end - window.start) / DAY;
    const tallies: Tally[] = [];
    let unpaused = 0;
    function* count(samples: number) {
      unpaused += samples;
      if (unpaused < SAMPLES_A_SLICE) return;
      unpaused = 0;
      yield;
    }
    function* by<Key extends object>(keyOf: (tally: Tally) => Key) {
      const rows: (Key & DeliveryFigures)[] = [];
      const groups = groupBy(tallies, (tally) => JSON.stringify(keyOf(tally)));
      for (const [, group] of sortBy(groups, ([key]) => key)) {
        if (group[0]) rows.push({ ...keyOf(group[0]), ...figures(group, days) });
        yield* count(sumBy(group, ({ finished }) => finished));
      }
      return rows;
    }

    for (const { samples, ...place } of this.places.values()) {
      tallies.push({ ...place, ...tallyOf(samples, troubles) });
      yield* count(samples.length);
    }
    const [overall = figures([], days)] = yield* by(() => ({}));
    return {
      window: { start: iso(window.start), end: iso(window.end), days },
      definitions: DEFINITIONS,
      overall,
      byApplication: yield* by(({ application }) => ({ application })),
      byCluster: yield* by(({ cluster }) => ({ cluster })),
      byApplicationAndCluster: yield* by(({ application, cluster }) => ({ application, cluster })),
    };
  }
}

function sampleOf(record: DeploymentRecord): Sample {
  const { id, startedAt, finishedAt, landing, committedAt } = record;
  const endedAt = Math.max(finishedAt ?? startedAt, landing?.at ?? 0);
  const leadTime = committedAt === undefined ? undefined : Math.max(0, endedAt - committedAt) / SECOND;
  return { id, outcome: outcomeOf(record), endedAt, duration: durationOf(record), leadTime };
}

const isSuccess = ({ outcome }: Sample) => outcome === "landed" || outcome === "unverified";
const hasFailed = ({ outcome }: Sample, trouble?: Trouble) =>
  outcome === "failed" || outcome === "aborted" || trouble !== undefined;

function tallyOf(samples: readonly Sample[], troubles: ReadonlyMap<string, Trouble>) {
  const successes = samples.filter(isSuccess);
  const failures = samples.filter((sample) => hasFailed(sample, troubles.get(sample.id)));
  const outages = recoveryTimes(samples, troubles);
  const recoveries = outages.filter(isDefined);
  return {
    successes: successes.length,
    unverified: successes.filter(({ outcome }) => outcome === "unverified").length,
    failures: failures.length,
    finished: successes.length + failures.filter((sample) => !isSuccess(sample)).length,
    durations: successes.map(({ duration }) => duration).filter(isDefined),
    leadTimes: successes.map(({ leadTime }) => leadTime).filter(isDefined),
    recoveries,
    unrecovered: outages.length - recoveries.length,
  };
}

function figures(tallies: readonly Tally[], days: number): DeliveryFigures {
  const total = (field: "successes" | "unverified" | "failures" | "finished" | "unrecovered") =>
    sumBy(tallies, (tally) => tally[field]);
  const sorted = (field: "durations" | "leadTimes" | "recoveries") => {
    const values = new Float64Array(sumBy(tallies, (tally) => tally[field].length));
    let length = 0;
    for (const tally of tallies) {
      values.set(tally[field], length);
      length += tally[field].length;
    }
    return values.sort();
  };
  const [successes, failures, finished] = [total("successes"), total("failures"), total("finished")];
  const recoveries = sorted("recoveries");
  return {
    frequency: {
      value: tallies.length > 0 ? successes / days : undefined,
      unit: "per_day",
      sampleSize: successes,
      unverified: total("unverified"),
    },
    duration: spreadOf(sorted("durations")),
    leadTime: spreadOf(sorted("leadTimes")),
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
      unrecovered: total("unrecovered"),
    },
  };
}

/** The seconds that each run of failures lasted, for one application in one cluster. Undefined if it still lasts. */
function recoveryTimes(samples: readonly Sample[], troubles: ReadonlyMap<string, Trouble>): (number | undefined)[] {
  const times: number[] = [];
  let failedAt: number | undefined;
  for (const sample of samples) {
    const { id, endedAt } = sample;
    const trouble = troubles.get(id);
    // A deployment that landed and was then rolled back was a fault from the moment that it landed.
    if (hasFailed(sample, trouble)) failedAt ??= trouble?.cause === "incident" ? trouble.at : endedAt;
    const recoveredAt = hasFailed(sample, trouble) ? trouble?.endedAt : isSuccess(sample) ? endedAt : undefined;
    if (failedAt === undefined || recoveredAt === undefined) continue;
    times.push(Math.max(0, recoveredAt - failedAt) / SECOND);
    failedAt = undefined;
  }
  return failedAt === undefined ? times : [...times, undefined];
}

const spreadOf = (seconds: Float64Array) => ({
  value: quantile(seconds, 0.5),
  p90: quantile(seconds, 0.9),
  unit: "seconds" as const,
  sampleSize: seconds.length,
});

/** Interpolates between the two nearest values. */
function quantile(sorted: Float64Array, share: number): number | undefined {
  const position = (sorted.length - 1) * share;
  const [below, above] = [sorted[Math.floor(position)], sorted[Math.ceil(position)]];
  return below === undefined || above === undefined ? undefined : below + (above - below) * (position % 1);
}
