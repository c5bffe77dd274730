import { HOUR, RETENTION } from "../lib/time.ts";
import type { DeploymentEvent } from "./event.ts";
import { lanesOf, type ObjectPlacement } from "./operations.ts";
import { decidingEvent, type EventList } from "./phases.ts";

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
  placements?: ObjectPlacement[],
): E[] {
  return lanesOf(events, placements)
    .flatMap(({ operations }) => operations)
    .flatMap(({ events: ofDeployment }) =>
      ofDeployment.every((event) => arrival(event) < now - RETENTION)
        ? ofDeployment
        : repeats(ofDeployment).filter((event) => arrival(event) < now - SETTLED),
    );
}

/** Flux repeats its event at every interval. The latest is kept, to show that the revision is still in use. */
function repeats<E extends DeploymentEvent>(events: EventList<E>): E[] {
  // Every event of a CI run may decide where an attempt begins.
  if (events[0].source === "generic") return [];
  const decided = events.indexOf(decidingEvent(events));
  const seen = new Set<string>();
  return events.slice(0, -1).filter((event, index) => {
    const content = JSON.stringify({ ...event, at: 0, message: Boolean(event.message) });
    const repeated = seen.has(content) && index > decided;
    seen.add(content);
    return repeated;
  });
}
