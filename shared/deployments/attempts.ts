import { MINUTE } from "../lib/time.ts";
import { type DeploymentEvent, revisionsKey } from "./event.ts";
import { isFailure, isInProgress } from "./model.ts";
import { decidingEvent, type EventList } from "./phases.ts";

/** Senders stop retrying a delivery within about this long. */
const LATEST_ARRIVAL = MINUTE;

/**
 * Splits the events of one CI run, or one revision of a Rollout, into its attempts. CI systems keep a run's id when
 * it is run again, and a Rollout keeps its revision when it is retried. An event may state its attempt; otherwise
 * the attempt follows from the events before it. `successes` are those of every run of the application in the cluster.
 */
export function attemptsOf<E extends DeploymentEvent>(events: readonly E[], successes: readonly E[]) {
  const attempts = new Map<number, EventList<E>>();
  let latest = 1;
  for (const event of events) {
    const current = attempts.get(latest);
    const attempt = event.attempt ?? (current && beginsAttempt(event, current, successes) ? latest + 1 : latest);
    const known = attempts.get(attempt);
    if (known) known.push(event);
    else attempts.set(attempt, [event]);
    latest = Math.max(latest, attempt);
  }
  return [...attempts].map(([attempt, ofAttempt]) => ({ attempt, events: ofAttempt }));
}

function beginsAttempt(event: DeploymentEvent, current: EventList, successes: readonly DeploymentEvent[]): boolean {
  const state = decidingEvent(current);
  if (event.source === "rollouts") {
    return state.phase === "aborted" && !isFailure(event.phase) && !event.undated && event.at > state.at;
  }
  if (event.source !== "generic") return false;

  if (event.phase === state.phase) {
    // The same phase again is only a repeated delivery, unless another run has deployed in between.
    const isBetween = ({ operation, at }: DeploymentEvent) =>
      operation !== event.operation && at > state.at && at < event.at;
    return successes.some(isBetween) || (!isInProgress(state.phase) && namesOtherRevision(event, state));
  }
  if (isInProgress(state.phase)) return false;
  if (isInProgress(event.phase)) return !isLateStart(event, current, state);
  // A cancelled job often reports both "aborted" and "failed".
  return !(isFailure(state.phase) && isFailure(event.phase));
}

const namesOtherRevision = (a: DeploymentEvent, b: DeploymentEvent) =>
  a.revisions.length > 0 && b.revisions.length > 0 && revisionsKey(a) !== revisionsKey(b);

/** The attempt's own start, overtaken on the way by its end. */
const isLateStart = (event: DeploymentEvent, current: EventList, end: DeploymentEvent) =>
  event.undated === true && event.at - end.at < LATEST_ARRIVAL && !current.some(({ phase }) => isInProgress(phase));
