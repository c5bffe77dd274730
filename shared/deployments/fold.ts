import { groupBy, isDefined, sortBy, unique } from "../lib/collections.ts";
import { digest } from "../lib/hash.ts";
import { iso, SECOND } from "../lib/time.ts";
import { type DeploymentEvent, revisionsKey, subjectOf } from "./event.ts";
import { LaneMemory } from "./lane-memory.ts";
import { type Deployment, isFailure, isInProgress, type LandingState, outcomeOf } from "./model.ts";
import { type Lane, lanesOf, type Operation } from "./operations.ts";
import { decidingEvent, type EventList } from "./phases.ts";
import { hasRevision, revisionsOfImage } from "./revisions.ts";

/** A deployment made from its own events, before its child rollouts' phases have been applied. */
export interface DeploymentRecord extends Omit<Deployment, DerivedField> {
  startedAt: number;
  finishedAt?: number;
  committedAt?: number;
  /** Whether its start was observed. If not, `startedAt` is only the time of its first event. */
  timed: boolean;
  ties: string[];
  notBefore?: number;
  replaced?: string[];
  /** The changes on workloads that are duplicates of this deployment. */
  covers?: { id: string; revisions: string[] }[];
  /** Stored apart, and added when the record is read. `replaced`: a later deployment ended the checking. */
  landing?: { state: LandingState; reason?: string; at?: number; replaced?: boolean };
}
type DerivedField = "startedAt" | "finishedAt" | "committedAt" | "durationSeconds" | "landing" | "outcome";

/** The same events give the same records, in whatever order and however often they came. */
export const fold = (events: readonly DeploymentEvent[]): DeploymentRecord[] =>
  inOrder([...groupBy(events, subjectOf).values()].flatMap((ofSubject) => lanesOf(ofSubject).flatMap(recordsOf)));

export const inOrder = (records: readonly DeploymentRecord[]): DeploymentRecord[] =>
  sortBy(
    records,
    ({ startedAt }) => startedAt,
    ({ id }) => id,
  );

function recordsOf(lane: Lane<DeploymentEvent>): DeploymentRecord[] {
  const records: DeploymentRecord[] = [];
  const memory = new LaneMemory();
  for (const operation of lane.operations) appendRecord(records, lane, operation, memory);
  return records;
}

/** Adds the record of a lane's next deployment, which supersedes the one before if that is still in progress. */
export function appendRecord(
  records: DeploymentRecord[],
  { key, cluster }: Lane<DeploymentEvent>,
  operation: Operation,
  memory: LaneMemory,
): DeploymentRecord {
  const { events, attempt } = operation;
  const [first] = events;
  const name = first.operation ?? revisionsKey(first);
  const id = digest([subjectOf(first), key, name, memory.count(name)], 20);
  const own = { id, cluster, attempt, ...detailsOf(events, cluster), ...timingOf(operation, memory.previousEnd) };
  const record = { ...own, rollback: noteRevision(own, memory) || events.some(isHelmRollback) || undefined };
  memory.previousEnd = decidingEvent(events).at;

  const previous = records.at(-1);
  if (previous && isInProgress(previous.phase)) {
    previous.phase = "superseded";
    previous.finishedAt = Math.max(previous.startedAt, record.startedAt);
  }
  records.push(record);
  return record;
}

const isHelmRollback = ({ helm }: DeploymentEvent) => helm?.action === "rollback";

/** True if it returns to a revision that succeeded before. A try that failed returned nothing, so the next one may. */
function noteRevision(record: DeploymentRecord, memory: LaneMemory): boolean {
  const revisions = revisionsKey(record);
  if (record.replaced) {
    memory.current = revisionsKey({ revisions: record.replaced });
    memory.deliver(memory.current);
  }
  const returns = revisions !== memory.current && memory.hasDelivered(revisions);
  if (!returns || record.phase === "succeeded") memory.current = revisions;
  if (record.phase === "succeeded" && record.revisions.length > 0) memory.deliver(revisions);
  return returns && !isFailure(record.phase);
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
    application: deciding.application ?? deciding.ref.name,
    ref: deciding.ref,
    revisions: preferred.find(({ revisions }) => revisions.length > 0)?.revisions ?? [],
    repositories: pick("repositories"),
    images: pick("images"),
    actor: pick("actor"),
    message: agreeing.find(({ message }) => message)?.message,
    url: pick("url"),
    committedAt: pick("committedAt"),
    notBefore: pick("notBefore"),
    replaced: pick("replaced"),
    ties: unique(events.flatMap(({ ties = [] }) => ties)).sort(),
  };
}

export function durationOf({ timed, phase, startedAt, finishedAt }: Timing): number | undefined {
  return timed && finishedAt !== undefined && phase !== "superseded" ? (finishedAt - startedAt) / SECOND : undefined;
}
type Timing = Pick<DeploymentRecord, "timed" | "phase" | "startedAt" | "finishedAt">;

const NEVER_CHECKED: NonNullable<DeploymentRecord["landing"]> = {
  state: "unknown",
  reason: "Not verified: it was over before its workloads could be checked",
};

export function toDeployment(record: DeploymentRecord): Deployment {
  const { timed: _timed, ties: _ties, notBefore: _notBefore, replaced: _replaced, covers: _covers, ...rest } = record;
  const { state, reason, at } = record.landing ?? NEVER_CHECKED;
  return {
    ...rest,
    landing: { state, reason, at: iso(at) },
    outcome: outcomeOf(record),
    startedAt: iso(record.startedAt),
    finishedAt: iso(record.finishedAt),
    committedAt: iso(record.committedAt),
    durationSeconds: durationOf(record),
  };
}

/** Whether it deployed this revision: by its own word, by its images, or by the changes that were seen. */
export const deploysRevision = ({ revisions, images = [], covers = [] }: DeploymentRecord, revision: string): boolean =>
  hasRevision(
    [...revisions, ...images.flatMap(revisionsOfImage), ...covers.flatMap((each) => each.revisions)],
    [revision],
  );
