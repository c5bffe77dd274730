import { groupBy, isDefined, sortBy, unique } from "../lib/collections.ts";
import { digest } from "../lib/hash.ts";
import { iso, SECOND } from "../lib/time.ts";
import { type DeploymentEvent, subjectOf } from "./event.ts";
import { type Deployment, isInProgress } from "./model.ts";
import { decisive, type Lane, lanesOf, type Operation, revisionsKey } from "./operations.ts";

/** A deployment as its own events tell it, before its Rollouts have their say. */
export interface DeploymentRecord extends Omit<Deployment, "startedAt" | "finishedAt" | "durationSeconds"> {
  startedAt: number;
  finishedAt?: number;
  /** Its start was observed, and is not merely the time of the first news of it. */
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
  const delivered = new Set<string>();
  let lastNews = 0;
  for (const operation of operations) {
    const [first] = operation;
    const name = first.operation ?? revisionsKey(first);
    occurrences.set(name, (occurrences.get(name) ?? 0) + 1);

    const id = digest([subjectOf(first), key, name, occurrences.get(name)], 20);
    const record = { id, cluster, ...detailsOf(operation, cluster), ...timingOf(operation, lastNews) };
    const previous = records.at(-1);
    const revisions = revisionsKey(record);
    const returns = delivered.has(revisions) && previous && revisionsKey(previous) !== revisions;
    records.push({ ...record, rollback: returns || operation.some(isHelmRollback) || undefined });

    if (previous && isInProgress(previous.phase)) {
      previous.phase = "superseded";
      previous.finishedAt = Math.max(previous.startedAt, record.startedAt);
    }
    if (record.phase === "succeeded" && record.revisions.length > 0) delivered.add(revisions);
    lastNews = decisive(operation).at;
  }
  return records;
}

const isHelmRollback = ({ helm }: DeploymentEvent) => helm?.action === "rollback";

function timingOf(operation: Operation, lastNews: number) {
  const [first] = operation;
  const { phase, at } = decisive(operation);
  // A Rollout's conditions keep the start of an update that never completed.
  const stated = operation.flatMap(({ source, startedAt }) =>
    startedAt === undefined || (source === "rollouts" && startedAt <= lastNews) ? [] : [startedAt],
  );
  return {
    phase,
    startedAt: stated.reduce((a, b) => Math.min(a, b), first.at),
    finishedAt: isInProgress(phase) ? undefined : at,
    timed: stated.length > 0 || isInProgress(first.phase),
  };
}

function detailsOf(operation: Operation, cluster: string | undefined) {
  const deciding = decisive(operation);
  const agreeing = [deciding, ...operation.filter(({ phase }) => phase === deciding.phase)];
  const preferred = [...agreeing, ...operation];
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
    ties: unique(operation.flatMap(({ ties = [] }) => ties)).sort(),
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
