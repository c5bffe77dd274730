import { groupBy, isDefined, sortBy, unique } from "../lib/collections.ts";
import type { DeploymentEvent } from "./event.ts";
import { isFailure, isInProgress } from "./model.ts";

/** The events of one deployment, oldest first. */
export type Operation<E extends DeploymentEvent = DeploymentEvent> = [E, ...E[]];

/** The deployments of one object in one cluster, oldest first. */
export interface Lane<E extends DeploymentEvent> {
  key: string;
  cluster?: string;
  operations: Operation<E>[];
}

/** Sorts the events of one subject into deployments. The result depends on which events there are, and nothing else. */
export function lanesOf<E extends DeploymentEvent>(events: readonly E[]): Lane<E>[] {
  const clusterOf = placer(events);
  const keyOf = (event: E) => JSON.stringify(clusterOf(event) ?? [event.uid, event.destination]);
  return [...groupBy(chronological(events), keyOf)].map(([key, ofLane]) => ({
    key,
    cluster: ofLane[0] && clusterOf(ofLane[0]),
    operations: operationsOf(ofLane),
  }));
}

/** Clocks count whole seconds, so within one the end of a deployment follows its start, and content breaks ties. */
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

/** A sender that does not name its cluster takes the one where polling found the same object or the same sync. */
function placer(events: readonly DeploymentEvent[]) {
  const syncOf = ({ source, operation, uid }: DeploymentEvent) =>
    source === "argocd" && operation !== undefined ? [`${operation}/${uid}`, operation] : [];
  const found = new Map<string, Set<string>>();
  const isNeeded = events.some(({ cluster }) => cluster === undefined);
  for (const event of isNeeded ? events : []) {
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
  const nameless = events.filter(({ operation }) => operation === undefined).map((event): Operation<E> => [event]);
  const operations: Operation<E>[] = [];
  const parts = sortBy([...named(events), ...nameless], beginning, ([first]) => Number(first.operation === undefined));
  for (const instant of groupBy(parts, beginning).values()) {
    // What carries on the current deployment goes first, then what ends one, then what is still going on.
    const ending = new Set(instant.filter(([{ phase }]) => !isInProgress(phase)).map(([first]) => revisionsKey(first)));
    const waiting = sortBy(instant, ([first]) => Number(!ending.has(revisionsKey(first))));
    while (waiting.length > 0) {
      const current = operations.at(-1);
      const index = current ? waiting.findIndex(([first]) => continues(current, first)) : -1;
      const taken = waiting.splice(Math.max(index, 0), 1);
      if (current && index >= 0) current.push(...taken.flat());
      else operations.push(...taken);
    }
  }
  return operations;
}

function named<E extends DeploymentEvent>(events: readonly E[]): Operation<E>[] {
  const withNames = events.filter(({ operation }) => operation !== undefined);
  return [...groupBy(withNames, ({ operation }) => operation).values()]
    .flatMap((group) => {
      // A Rollout that is deleted and made again counts its revisions from one.
      const uids = unique(group.map(({ source, uid }) => (source === "rollouts" ? uid : undefined)).filter(isDefined));
      return uids.length > 1 ? [...groupBy(group, ({ uid }) => uid ?? uids[0]).values()] : [group];
    })
    .filter((group): group is Operation<E> => group.length > 0);
}

/** A Rollout's `startedAt` can be left over from the update before, so it has no say in the order. */
const beginning = (operation: Operation): number =>
  operation.reduce(
    (first, { source, at, startedAt = at }) => Math.min(first, at, source === "rollouts" ? at : startedAt),
    Number.POSITIVE_INFINITY,
  );

export const revisionsKey = ({ revisions }: { revisions: readonly string[] }): string => JSON.stringify(revisions);

function continues(operation: Operation, event: DeploymentEvent): boolean {
  if (event.operation !== undefined) return false;
  if (revisionsKey(operation.at(-1) ?? operation[0]) !== revisionsKey(event)) return false;
  if (!event.helm) return true;

  const { action, version } = event.helm;
  const known = operation.find(({ helm }) => helm?.version !== undefined)?.helm?.version;
  if (version !== undefined && known !== undefined) return version === known;
  // A failed upgrade and its rollback give no release number, and keep the chart version if only values changed.
  const failed = isFailure(decisive(operation).phase);
  if (action === "rollback") return !failed;
  return !(action === "release" && event.phase === "failed" && decisive(operation).phase === "succeeded");
}

/** The event that put a deployment in its present phase. */
export const decisive = <E extends DeploymentEvent>(operation: Operation<E>): E =>
  operation.reduce((state, event) => (replaces(state, event) ? event : state));

function replaces(state: DeploymentEvent, event: DeploymentEvent): boolean {
  if (event.phase === state.phase && !isInProgress(event.phase)) return false;
  // Trouble after a success is the service's, and not the deployment's. Helm alone runs its tests afterwards.
  if (state.phase === "succeeded") return event.helm?.action === "test" && event.phase === "failed";
  if (state.helm?.action === "test" && isFailure(state.phase)) return false;
  // A retry reopens a failed operation. Flux tries again all the time, and an undated event may just be late.
  if (isFailure(state.phase) && isInProgress(event.phase)) return event.operation !== undefined && !event.undated;
  return true;
}
