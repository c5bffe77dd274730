import { groupBy, isDefined, sortBy, unique } from "../lib/collections.ts";
import { digest } from "../lib/hash.ts";
import { iso, SECOND } from "../lib/time.ts";
import { type DeploymentEvent, revisionsKey, subjectOf } from "./event.ts";
import { type Deployment, isFailure, isInProgress } from "./model.ts";
import { type Lane, lanesOf, type Operation } from "./operations.ts";
import { decidingEvent, type EventList } from "./phases.ts";

/** A deployment made from its own events, before its child rollouts' phases have been applied. */
export interface DeploymentRecord extends Omit<Deployment, "startedAt" | "finishedAt" | "durationSeconds"> {
  startedAt: number;
  finishedAt?: number;
  /** Whether its start was observed. If not, `startedAt` is only the time of its first event. */
  timed: boolean;
  ties: string[];
}

/** The same events give the same records, in whatever order and however often they came. */
export const fold = (events: readonly DeploymentEvent[]): DeploymentRecord[] =>
  sortBy(
    [...groupBy(events, subjectOf).values()].flatMap((ofSubject) => lanesOf(ofSubject).flatMap(recordsOf)),
    ({ startedAt }) => startedAt,
    ({ id }) => id,
  );

function recordsOf({ key, cluster, operations }: Lane<DeploymentEvent>): DeploymentRecord[] {
  const records: DeploymentRecord[] = [];
  const occurrences = new Map<string, number>();
  let previousEnd = 0;
  for (const operation of operations) {
    const { events, attempt } = operation;
    const [first] = events;
    const name = first.operation ?? revisionsKey(first);
    occurrences.set(name, (occurrences.get(name) ?? 0) + 1);

    const id = digest([subjectOf(first), key, name, occurrences.get(name)], 20);
    const record = { id, cluster, attempt, ...detailsOf(events, cluster), ...timingOf(operation, previousEnd) };
    const previous = records.at(-1);
    records.push({ ...record, rollback: events.some(isHelmRollback) || undefined });

    if (previous && isInProgress(previous.phase)) {
      previous.phase = "superseded";
      previous.finishedAt = Math.max(previous.startedAt, record.startedAt);
    }
    previousEnd = decidingEvent(events).at;
  }
  return withRollbacks(records);
}

const isHelmRollback = ({ helm }: DeploymentEvent) => helm?.action === "rollback";

/** Marks each return to a revision that succeeded before. A try that failed returned nothing, so the next one may. */
function withRollbacks(records: readonly DeploymentRecord[]): DeploymentRecord[] {
  const delivered = new Set<string>();
  let current: string | undefined;
  return records.map((record) => {
    const revisions = revisionsKey(record);
    const returns = delivered.has(revisions) && revisions !== current;
    if (!returns || record.phase === "succeeded") current = revisions;
    if (record.phase === "succeeded" && record.revisions.length > 0) delivered.add(revisions);
    return returns && !isFailure(record.phase) ? { ...record, rollback: true } : record;
  });
}

function timingOf({ events, attempt }: Operation, previousEnd: number) {
  const [first] = events;
  const { phase, at } = decidingEvent(events);
  // A Rollout keeps the start of an update that never completed, and a repeated run may keep that of its first attempt.
  const stated = events.flatMap(({ source, startedAt }) =>
    startedAt === undefined || ((source === "rollouts" || attempt > 1) && startedAt <= previousEnd) ? [] : [startedAt],
  );
  return {
    phase,
    startedAt: stated.reduce((a, b) => Math.min(a, b), first.at),
    finishedAt: isInProgress(phase) ? undefined : at,
    timed: stated.length > 0 || isInProgress(first.phase),
  };
}

function detailsOf(events: EventList, cluster: string | undefined) {
  const deciding = decidingEvent(events);
  const agreeing = [deciding, ...events.filter(({ phase }) => phase === deciding.phase)];
  const preferred = [...agreeing, ...events];
  const pick = <Field extends keyof DeploymentEvent>(field: Field) =>
    preferred.map((event) => event[field]).find(isDefined);
  return {
    source: deciding.source,
    destination: cluster === undefined ? pick("destination") : undefined,
    application: deciding.ref.name,
    ref: deciding.ref,
    revisions: preferred.find(({ revisions }) => revisions.length > 0)?.revisions ?? [],
    repositories: pick("repositories"),
    images: pick("images"),
    actor: pick("actor"),
    message: agreeing.find(({ message }) => message)?.message,
    url: pick("url"),
    ties: unique(events.flatMap(({ ties = [] }) => ties)).sort(),
  };
}

export function durationOf({ timed, phase, startedAt, finishedAt }: Timing): number | undefined {
  return timed && finishedAt !== undefined && phase !== "superseded" ? (finishedAt - startedAt) / SECOND : undefined;
}
export type Timing = Pick<DeploymentRecord, "timed" | "phase" | "startedAt" | "finishedAt">;

export function toDeployment(record: DeploymentRecord): Deployment {
  const { timed: _timed, ties: _ties, startedAt, finishedAt, ...rest } = record;
  return { ...rest, startedAt: iso(startedAt), finishedAt: iso(finishedAt), durationSeconds: durationOf(record) };
}
