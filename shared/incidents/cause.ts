import { isFailing } from "../lib/status.ts";
import { iso } from "../lib/time.ts";
import type { Assessment } from "../status/components.ts";
import { isDownOrDegraded } from "../status/model.ts";
import type { StoredIncident } from "./incidents.ts";
import type { Cause } from "./model.ts";

// An incident is one stored row, and a failure may involve thousands of targets.
const MOST_PER_COMPONENT = 10;
const MOST_CAUSES = 200;
const LONGEST_REASON = 500;

export const failingTargets = ({ targets }: Assessment) =>
  targets.filter(({ state, idle }) => !idle && isDownOrDegraded(state));

/** Adds what is observed to be wrong with these components, unless the incident has it already. */
export function withCause(incident: StoredIncident, components: readonly Assessment[], now: number): StoredIncident {
  const keyOf = ({ component, cluster, reason }: Cause) => JSON.stringify([component, cluster, reason]);
  const known = new Set(incident.cause.map(keyOf));
  const added = components
    .filter(({ observed }) => isFailing(observed))
    .flatMap((component) => causesOf(component, iso(now)))
    .filter((cause) => !known.has(keyOf(cause)))
    .slice(0, Math.max(0, MOST_CAUSES - incident.cause.length));
  return added.length > 0 ? { ...incident, cause: [...incident.cause, ...added] } : incident;
}

function causesOf(component: Assessment, at: string): Cause[] {
  const targets = failingTargets(component).slice(0, MOST_PER_COMPONENT);
  const found = targets.map(({ cluster, name, reason }) => ({ cluster, reason: `${name}: ${reason}` }));
  // An alert is no target, so only the component's own reason names it.
  const isExplained = targets.some(({ reason }) => component.reason.includes(reason));
  return [...(isExplained ? [] : [{ reason: component.reason }]), ...found].map((cause) => ({
    component: component.id,
    ...cause,
    reason: [...cause.reason].slice(0, LONGEST_REASON).join(""),
    at,
  }));
}
