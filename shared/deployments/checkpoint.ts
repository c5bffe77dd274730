import { groupBy, sortBy } from "../lib/collections.ts";
import { HOUR } from "../lib/time.ts";
import type { DeploymentEvent } from "./event.ts";
import { appendRecord, type DeploymentRecord, inOrder } from "./fold.ts";
import { hadName, LaneMemory, type SavedLaneMemory } from "./lane-memory.ts";
import { type Lane, lanesOf, type ObjectPlacement, placementsOf } from "./operations.ts";

/**
 * Stands for all of a subject's events before `cut`, so that a new event is folded with the recent ones only.
 * It is void once an event from before `cut` is added.
 */
export interface Checkpoint {
  cut: number;
  placements: ObjectPlacement[];
  /** Each lane's last deployment before the cut is kept as its events, because what follows may still change it. */
  lanes: { key: string; memory: SavedLaneMemory; events: DeploymentEvent[]; startedAt: number }[];
}

interface Folded {
  /** Oldest first: those from the checkpoint's cut on, and each lane's last before it. */
  records: DeploymentRecord[];
  /** A later checkpoint, when enough has happened since this one. */
  next?: Checkpoint;
}

/** At least this many deployments, and the last hour, stay after the cut, because their events may still be arriving. */
const RECENT = { deployments: 10, time: HOUR };

export const eventsKeptBy = (checkpoint?: Checkpoint): DeploymentEvent[] =>
  checkpoint?.lanes.flatMap(({ events }) => events) ?? [];

/** A Rollout's stated start may be left over from before. */
const startOf = ({ source, at, startedAt = at }: DeploymentEvent) =>
  source === "rollouts" ? at : Math.min(at, startedAt);

/** False if one of the events since the cut reaches back before it, as an old CI run does when it is run again. */
export function canResume({ cut, placements, lanes }: Checkpoint, recent: readonly DeploymentEvent[]): boolean {
  const isOld = (name: string) =>
    lanes.some(({ memory, events }) => hadName(memory, name) || events.some(({ operation }) => operation === name));
  return (
    recent.every((event) => startOf(event) >= cut) &&
    ![...new Set(recent.flatMap(({ operation }) => operation ?? []))].some(isOld) &&
    placementsOf([...placements, ...recent]).length === placements.length
  );
}

/**
 * Gives the records that `fold` would give, from a checkpoint and the events since its cut, or else from all events.
 * The result is undefined if the checkpoint turns out not to be enough. It yields after each deployment, so that the
 * caller can spread a long history over several slices.
 */
export function* foldFrom(
  checkpoint: Checkpoint | undefined,
  recent: readonly DeploymentEvent[],
): Generator<void, Folded | undefined> {
  const lanes = lanesOf([...eventsKeptBy(checkpoint), ...recent], checkpoint?.placements);
  const cut = nextCut(lanes, checkpoint?.cut ?? 0);
  const folded = yield* foldLanes(lanes, checkpoint, cut);
  if (!folded) return undefined;
  const records = inOrder(folded.records);
  if (cut === undefined) return { records };

  // A checkpoint is kept only if it is seen to give the same records. One that begins at a second attempt does not.
  const next = { cut, placements: placementsOf([...(checkpoint?.placements ?? []), ...recent]), lanes: folded.saved };
  const rest = recent.filter(({ at }) => at >= cut);
  const again = yield* foldLanes(lanesOf([...eventsKeptBy(next), ...rest], next.placements), next);
  const agrees = again && JSON.stringify(inOrder(again.records)) === JSON.stringify(inOrder(folded.afterCut));
  return { records, next: agrees ? next : undefined };
}

function* foldLanes(lanes: Lane<DeploymentEvent>[], checkpoint: Checkpoint | undefined, cut = 0) {
  const saved: Checkpoint["lanes"] = [];
  const all: DeploymentRecord[][] = [];
  const afterCut: DeploymentRecord[][] = [];
  for (const lane of lanes) {
    const before = checkpoint?.lanes.find(({ key }) => key === lane.key);
    const memory = new LaneMemory(before?.memory);
    const last = lane.operations.findLastIndex(({ events }) => events.some(({ at }) => at < cut));
    const records: DeploymentRecord[] = [];
    for (const [index, operation] of lane.operations.entries()) {
      const atCut = index === last ? memory.save() : undefined;
      const { startedAt } = appendRecord(records, lane, operation, memory);
      // The deployment before the kept one may end at its start, so that must not move.
      if (before && index === 0 ? startedAt !== before.startedAt : startedAt < (checkpoint?.cut ?? 0)) return undefined;
      if (atCut) saved.push({ key: lane.key, memory: atCut, events: operation.events, startedAt });
      yield;
    }
    all.push(records);
    afterCut.push(records.slice(Math.max(0, last)));
  }
  return { records: all.flat(), afterCut: afterCut.flat(), saved };
}

/** The latest time that no deployment, and no run with its attempts, lies on both sides of. */
function nextCut(lanes: Lane<DeploymentEvent>[], previous: number): number | undefined {
  const operations = lanes.flatMap((lane) => lane.operations);
  const runs = groupBy(operations, (each) => each.events[0].operation ?? each).values();
  const spans = sortBy(
    [...runs].map((run) => {
      const events = run.flatMap((each) => each.events);
      const start = events.reduce((first, event) => Math.min(first, startOf(event)), Number.POSITIVE_INFINITY);
      return { start, end: events.reduce((last, { at }) => Math.max(last, at), 0) };
    }),
    ({ start }) => start,
  ).filter(({ end }) => end >= previous);

  const latest = (spans.at(-1)?.start ?? 0) - RECENT.time;
  let cut: number | undefined;
  let reached = 0;
  for (const [index, { start, end }] of spans.slice(0, -RECENT.deployments).entries()) {
    if (index >= RECENT.deployments && reached < start && start <= latest) cut = start;
    reached = Math.max(reached, end);
  }
  return cut;
}
