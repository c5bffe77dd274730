import type { DeploymentEvent } from "./event.ts";
import { isFailure, isInProgress } from "./model.ts";

/** One or more events, oldest first. */
export type EventList<E extends DeploymentEvent = DeploymentEvent> = [E, ...E[]];

/** The event that put a deployment in its present phase. */
export const decidingEvent = <E extends DeploymentEvent>(events: EventList<E>): E =>
  events.reduce((state, event) => (replaces(state, event) ? event : state));

function replaces(state: DeploymentEvent, event: DeploymentEvent): boolean {
  if (event.phase === state.phase && !isInProgress(event.phase)) return false;
  // A controller that reports trouble after a success speaks of the service, not of the deployment.
  // The exception is Helm, which runs a release's tests after it has succeeded.
  if (state.phase === "succeeded") return event.helm?.action === "test" && event.phase === "failed";
  if (state.helm?.action === "test" && isFailure(state.phase)) return false;
  // Progress after a failure reopens a named operation. It does not for Flux, which retries all the time,
  // nor when the event has no time of its own and may only have arrived late.
  if (isFailure(state.phase) && isInProgress(event.phase)) return event.operation !== undefined && !event.undated;
  return true;
}
