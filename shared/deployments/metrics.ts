import { groupBy, sortBy, sumBy } from "../lib/collections.ts";
import { DAY, HOUR, type Interval, iso, SECOND } from "../lib/time.ts";
import type { TargetReport } from "../status/model.ts";
import type { DeliveryFigures, DeliveryMetrics, Outcome } from "./model.ts";
import { touches } from "./precursors.ts";
import type { Deployed, DeploymentSummary } from "./summary.ts";

/** An incident, with the targets of its components. */
export interface TargetedIncident {
  startedAt: number;
  resolvedAt?: number;
  targets: readonly TargetReport[];
}

/** A deployment that counts, kept until all rollbacks and incidents are known. */
interface Sample {
  id: string;
  outcome: Outcome;
  endedAt: number;
  duration: number | null;
  leadTime: number | null;
}

/** One application in one cluster. */
interface Place {
  application: string;
  cluster?: string;
  samples: Sample[];
}

/** One object in one cluster, and the deployment that was the last to change it. */
interface DeployedObject {
  key: string;
  latest?: string;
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

/** Measures the deployments that started in a window. Add their summaries oldest first. */
export class DeliveryMeter {
  private readonly places = new Map<string, Place>();
  private readonly objects = new Map<string, DeployedObject>();
  private readonly known = new Map<string, { deployed: Deployed; place: Place; object: DeployedObject }>();
  private readonly troubles = new Map<string, Trouble>();
  private readonly suspects = new Map<string, { id: string; incident: TargetedIncident }>();
  private readonly incidentsByDay: Map<number, TargetedIncident[]>;

  constructor(
    incidents: readonly TargetedIncident[],
    private readonly window: Interval,
  ) {
    this.incidentsByDay = groupBy(incidents, ({ startedAt }) => Math.floor(startedAt / DAY));
  }

  /** Leaves out the deployments that started before `since`. */
  add(summary: DeploymentSummary, since: number): void {
    const known = summary.deployed.map((json) => this.lookUp(json));
    for (const entry of summary.entries) {
      const [index, ownId, outcome, startedAt, elapsedMs, duration, leadTime, countsThrough, isRollback] = entry;
      const found = known[index];
      if (!found || startedAt < since) continue;
      const { deployed, place, object } = found;
      const id = countsThrough ?? ownId;
      const sample = { id, outcome, endedAt: startedAt + elapsedMs, duration, leadTime };
      if (countsThrough === null) place.samples.push(sample);

      if (isRollback && object.latest !== undefined && object.latest !== id) {
        const endedAt = isSuccess(sample) ? sample.endedAt : undefined;
        this.troubles.set(object.latest, { at: startedAt, endedAt, cause: "rollback" });
      }
      object.latest = id;

      const until = sample.endedAt + INCIDENT_WINDOW;
      for (let day = Math.floor(startedAt / DAY); day * DAY <= until; day++) {
        for (const incident of this.incidentsByDay.get(day) ?? []) {
          const follows = incident.startedAt >= startedAt && incident.startedAt <= until;
          // Of several deployments of one object, only the last before the incident was running when it began.
          if (follows && incident.targets.some((target) => touches(deployed, target)))
            this.suspects.set(`${incident.startedAt} ${object.key}`, { id, incident });
        }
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

    for (const place of this.places.values()) {
      if (place.samples.length > 0) tallies.push(tallyOf(place, troubles));
      yield* count(place.samples.length);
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

  private lookUp(json: string) {
    return getOrAdd(this.known, json, () => {
      const deployed: Deployed = JSON.parse(json);
      const { application, cluster = deployed.destination, ref } = deployed;
      const [place, key] = [{ application, cluster }, JSON.stringify([ref, cluster])];
      return {
        deployed,
        place: getOrAdd(this.places, JSON.stringify(place), () => ({ ...place, samples: [] })),
        object: getOrAdd(this.objects, key, () => ({ key })),
      };
    });
  }
}

function getOrAdd<T>(map: Map<string, T>, key: string, make: () => NoInfer<T>): T {
  let value = map.get(key);
  if (value === undefined) {
    value = make();
    map.set(key, value);
  }
  return value;
}

const isSuccess = ({ outcome }: Sample) => outcome === "landed" || outcome === "unverified";

function tallyOf({ application, cluster, samples }: Place, troubles: ReadonlyMap<string, Trouble>): Tally {
  const counts = { successes: 0, unverified: 0, failures: 0, finished: 0 };
  const [durations, leadTimes, recoveries]: [number[], number[], number[]] = [[], [], []];
  /** When the present run of failures began. */
  let failedAt: number | undefined;
  for (const sample of samples) {
    const { id, outcome, endedAt, duration, leadTime } = sample;
    const trouble = troubles.get(id);
    const succeeded = isSuccess(sample);
    const failed = outcome === "failed" || outcome === "aborted" || trouble !== undefined;
    if (succeeded || failed) counts.finished++;
    if (succeeded) {
      counts.successes++;
      if (outcome === "unverified") counts.unverified++;
      if (duration !== null) durations.push(duration);
      if (leadTime !== null) leadTimes.push(leadTime);
    }
    if (failed) {
      counts.failures++;
      // A deployment that landed and was then rolled back was a fault from the moment that it landed.
      failedAt ??= trouble?.cause === "incident" ? trouble.at : endedAt;
    }
    const recoveredAt = failed ? trouble?.endedAt : succeeded ? endedAt : undefined;
    if (failedAt === undefined || recoveredAt === undefined) continue;
    recoveries.push(Math.max(0, recoveredAt - failedAt) / SECOND);
    failedAt = undefined;
  }
  const unrecovered = failedAt === undefined ? 0 : 1;
  return { application, cluster, ...counts, durations, leadTimes, recoveries, unrecovered };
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
