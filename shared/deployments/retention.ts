import { HOUR, RETENTION } from "../lib/time.ts";
import type { DeploymentEvent } from "./event.ts";
import { decisive, lanesOf, type Operation } from "./operations.ts";

/** Senders give up within a minute, so after this long nothing can still arrive between two events. */
const SETTLED = HOUR;

/**
 * The events of one subject that need not be kept. Age counts from arrival, so that the history which a cluster
 * brings with it is kept however old it is.
 */
export function spentEvents<E extends DeploymentEvent>(
  events: readonly E[],
  arrival: (event: E) => number,
  now: number,
): E[] {
  return lanesOf(events)
    .flatMap(({ operations }) => operations)
    .flatMap((operation) =>
      operation.every((event) => arrival(event) < now - RETENTION)
        ? operation
        : repeats(operation).filter((event) => arrival(event) < now - SETTLED),
    );
}

/** Flux says the same at every interval. The latest word stays, to show that the revision is still in use. */
function repeats<E extends DeploymentEvent>(operation: Operation<E>): E[] {
  const decided = operation.indexOf(decisive(operation));
  const said = new Set<string>();
  return operation.slice(0, -1).filter((event, index) => {
    const gist = JSON.stringify({ ...event, at: 0, message: Boolean(event.message) });
    const repeated = said.has(gist) && index > decided;
    said.add(gist);
    return repeated;
  });
}
