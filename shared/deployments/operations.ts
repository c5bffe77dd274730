import { groupBy, isDefined, sortBy, unique } from "../lib/collections.ts";
import { attemptsOf } from "./attempts.ts";
import { type DeploymentEvent, revisionsKey } from "./event.ts";
import { isFailure, isInProgress } from "./model.ts";
import { decidingEvent, type EventList } from "./phases.ts";

/** The events of one deployment. */
export interface Operation<E extends DeploymentEvent = DeploymentEvent> {
  events: EventList<E>;
  attempt: number;
}

/** The deployments of one object in one cluster, oldest first. */
export interface Lane<E extends DeploymentEvent> {
  key: string;
  cluster?: string;
  operations: Operation<E>[];
}

/** A cluster in which an object has been found. */
export interface ObjectPlacement {
  uid: string;
  cluster: string;
}

export const placementsOf = (events: readonly Partial<ObjectPlacement>[]): ObjectPlacement[] => [
  ...new Map(
    events.flatMap(({ uid, cluster }) =>
      uid === undefined || cluster === undefined ? [] : [[`${cluster} ${uid}`, { uid, cluster }] as const],
    ),
  ).values(),
];

/**
 * Sorts the events of one subject into deployments. The order in which they arrived makes no difference.
 * `placements` are those of the events that are left out, if some are.
 */
export function lanesOf<E extends DeploymentEvent>(
  events: readonly E[],
  placements: ObjectPlacement[] = [],
): Lane<E>[] {
  const clusterOf = clusterFinder(events, placements);
  const keyOf = (event: E) => JSON.stringify(clusterOf(event) ?? [event.uid, event.destination]);
  return [...groupBy(chronological(events), keyOf)].map(([key, ofLane]) => ({
    key,
    cluster: ofLane[0] && clusterOf(ofLane[0]),
    operations: operationsOf(ofLane),
  }));
}

/**
 * Senders' clocks count whole seconds. Within one second, starts are put before ends, and events that are still
 * equal are ordered by their content, so that the result never depends on arrival.
 */
function chronological<E extends DeploymentEvent>(events: readonly E[]): E[] {
  const rank = ({ phase }: E) => ["running", "paused", "failed", "aborted", "succeeded"].indexOf(phase);
  const content = (event: E) => JSON.stringify(event);
  return sortBy(
    events,
    ({ at }) => at,
    rank,
    (event) => content(event).length,
    content,
  );
}

/** An event that names no cluster gets the one in which polling found the same object or the same sync. */
function clusterFinder(events: readonly DeploymentEvent[], placements: ObjectPlacement[]) {
  const syncOf = ({ source, operation, uid }: Partial<DeploymentEvent>) =>
    source === "argocd" && operation !== undefined ? [`${operation}/${uid}`, operation] : [];
  const found = new Map<string, Set<string>>();
  const isNeeded = events.some(({ cluster }) => cluster === undefined);
  for (const event of isNeeded ? [...placements, ...events] : []) {
    const { cluster } = event;
    if (cluster === undefined) continue;
    for (const clue of [...syncOf(event), event.uid].filter(isDefined)) {
      found.set(clue, (found.get(clue) ?? new Set<string>()).add(cluster));
    }
  }
  return (event: DeploymentEvent): string | undefined => {
    if (event.cluster !== undefined) return event.cluster;
    const [ofThisObject, ofAnyObject] = syncOf(event);
    const clues = event.uid === undefined ? [ofAnyObject] : [ofThisObject, event.uid];
    const clusters = clues.map((clue) => (clue === undefined ? undefined : found.get(clue)));
    return clusters
      .find((names) => names?.size === 1)
      ?.values()
      .next().value;
  };
}

function operationsOf<E extends DeploymentEvent>(events: readonly E[]): Operation<E>[] {
  const unnamed = events.flatMap((event): Operation<E>[] =>
    event.operation === undefined ? [{ events: [event], attempt: 1 }] : [],
  );
  const operations: Operation<E>[] = [];
  const parts = sortBy([...named(events), ...unnamed], beginning, ({ events: [first] }) =>
    Number(first.operation === undefined),
  );
  for (const simultaneous of groupBy(parts, beginning).values()) {
    // Events that continue the current deployment go first, then those of a deployment that ends, then the rest.
    const ending = new Set(
      simultaneous.flatMap(({ events: [first] }) => (isInProgress(first.phase) ? [] : [revisionsKey(first)])),
    );
    const waiting = sortBy(simultaneous, ({ events: [first] }) => Number(!ending.has(revisionsKey(first))));
    while (waiting.length > 0) {
      const current = operations.at(-1)?.events;
      const index = current ? waiting.findIndex(({ events: [first] }) => continues(current, first)) : -1;
      const taken = waiting.splice(Math.max(index, 0), 1);
      if (current && index >= 0) current.push(...taken.flatMap((part) => part.events));
      else operations.push(...taken);
    }
  }
  return operations;
}

/** The deployments of a sender that names its operations: a sync's start, a Rollout's revision or a run's id. */
function named<E extends DeploymentEvent>(events: readonly E[]): Operation<E>[] {
  const withNames = events.filter(({ operation }) => operation !== undefined);
  const successes = withNames.filter(({ phase }) => phase === "succeeded");
  return [...groupBy(withNames, ({ operation }) => operation).values()]
    .flatMap((group) => {
      // A Rollout that is deleted and made again counts its revisions from one.
      const uids = unique(group.map(({ source, uid }) => (source === "rollouts" ? uid : undefined)).filter(isDefined));
      return uids.length > 1 ? [...groupBy(group, ({ uid }) => uid ?? uids[0]).values()] : [group];
    })
    .flatMap((group) => attemptsOf(group, successes));
}

/** A Rollout, or a repeated run, may state a start that is left over from before, so theirs do not set the order. */
const beginning = ({ events, attempt }: Operation): number =>
  events.reduce(
    (first, { source, at, startedAt = at }) =>
      Math.min(first, at, source === "rollouts" || attempt > 1 ? at : startedAt),
    Number.POSITIVE_INFINITY,
  );

/** Whether an event without an operation's name belongs to the deployment before it. */
function continues(events: EventList, event: DeploymentEvent): boolean {
  if (event.operation !== undefined) return false;
  if (revisionsKey(events.at(-1) ?? events[0]) !== revisionsKey(event)) return false;
  if (!event.helm) return true;

  const { action, version } = event.helm;
  const known = events.find(({ helm }) => helm?.version !== undefined)?.helm?.version;
  if (version !== undefined && known !== undefined) return version === known;
  // A failed upgrade and its rollback give no release number, and keep the chart version if only values changed.
  const { phase } = decidingEvent(events);
  if (action === "rollback") return !isFailure(phase);
  return !(action === "release" && event.phase === "failed" && phase === "succeeded");
}
