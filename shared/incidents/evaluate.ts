import { unique } from "../lib/collections.ts";
import { isFailing, STATUS_WORDS, type Status, worse } from "../lib/status.ts";
import { advanceComponent, type ComponentState, type ForcedStatus, holdsUntil } from "../status/component-state.ts";
import { type Assessment, assessComponents } from "../status/components.ts";
import type { Damping, DampingState } from "../status/damping.ts";
import { heartbeatDeadlines } from "../status/heartbeats.ts";
import { type ComponentReport, isDownOrDegraded, type Override } from "../status/model.ts";
import { dampRegions, regionStatuses } from "../status/regions.ts";
import type { FleetSnapshot } from "../status/targets.ts";
import type { StatusSpan } from "../status/uptime.ts";
import { imposedStatus } from "./downtime.ts";
import type { StoredIncident } from "./incidents.ts";
import { isRunning, type Occurrence } from "./occurrences.ts";

/** What people have said, and what is remembered from the last evaluation. */
export interface EvaluationState {
  states: ReadonlyMap<string, ComponentState>;
  openIncidents: readonly StoredIncident[];
  maintenance: readonly Occurrence[];
  overrides: ReadonlyMap<string, Override>;
}

export interface EvaluatedComponent extends Assessment {
  status: Status;
  regions?: ComponentReport["regions"];
  /** The status that people have given it through open incidents. It holds even when all observation has gone stale. */
  imposed?: Status;
  override?: Override;
  state: ComponentState;
  /** The spans of history that this evaluation completed. */
  closed: StatusSpan[];
}

/** Each component's status as it is published: observed, damped, and then overruled by people. */
export function evaluateComponents(fleet: FleetSnapshot, stored: EvaluationState): EvaluatedComponent[] {
  const { now, config } = fleet;
  const running = stored.maintenance.filter((occurrence) => isRunning(occurrence, now));
  return assessComponents(fleet).map((assessment) => {
    const { id, observed, freshUntil, evidence } = assessment;
    const latest = stored.overrides.get(id);
    const override = latest && Date.parse(latest.until) > now ? latest : undefined;
    const window = running.findLast(({ components }) => components.includes(id));
    const mask = forcedStatus(override, window, now + fleet.staleAfter);
    const { state, closed } = advanceComponent(
      stored.states.get(id),
      { observed, freshUntil, evidence, mask },
      now,
      config.damping,
    );
    if (assessment.regionSamples)
      state.regions = dampRegions(stored.states.get(id)?.regions, assessment.regionSamples, state.at, config.damping);

    const incidents = stored.openIncidents.filter((incident) => incident.components.includes(id));
    const statuses = incidents.flatMap((incident) => imposedStatus(incident, id) ?? []);
    const imposed = statuses.length > 0 ? statuses.reduce(worse) : undefined;
    const own = mask?.status ?? state.shown;
    const status = override ? own : worse(own, imposed ?? own);
    const reason = override
      ? `Overridden by ${override.by}: ${override.reason}`
      : status !== own
        ? "An open incident says so"
        : window
          ? `In the maintenance window "${window.title}"`
          : dampedReason(assessment, state);
    const regions = state.regions && regionStatuses(state.regions, mask?.status, override ? undefined : imposed);
    return { ...assessment, status, regions, reason, imposed, override, state, closed };
  });
}

/** Each evaluation extends a forced status only to `latest`, so time in which Fleetlamp was down stays a gap. */
function forcedStatus(
  override: Override | undefined,
  window: Occurrence | undefined,
  latest: number,
): ForcedStatus | undefined {
  if (override) return { by: "override", status: override.status, until: Math.min(latest, Date.parse(override.until)) };
  return window && { by: "maintenance", status: "under_maintenance", until: Math.min(latest, Date.parse(window.end)) };
}

function dampedReason({ observed, reason }: Assessment, { shown }: ComponentState): string {
  if (shown === observed) return reason;
  return isFailing(observed) ? `${STATUS_WORDS[observed]} is held back by damping. ${reason}` : `Recovering. ${reason}`;
}

/** The next time at which the result can change with no new observation. */
export function nextStatusChange(
  components: readonly EvaluatedComponent[],
  fleet: FleetSnapshot,
  stored: Pick<EvaluationState, "maintenance">,
): number {
  const times = [
    ...components.flatMap(({ state }) => [holdsUntil(state) + 1, dampingEnds(state, fleet.config.damping)]),
    ...components
      .flatMap(({ state }) => state.regions ?? [])
      .map(({ state }) => dampingEnds(state, fleet.config.damping)),
    ...stored.maintenance.flatMap(({ start, end }) => [Date.parse(start), Date.parse(end)]),
    ...fleet.alerts.map(({ expiresAt }) => expiresAt),
    ...heartbeatDeadlines(fleet.config, fleet.heartbeats),
  ];
  return times.reduce(
    (soonest, time) => (time > fleet.now ? Math.min(soonest, time) : soonest),
    fleet.now + fleet.staleAfter,
  );
}

/** The clusters in which a failure was first seen in this evaluation. Reading them again confirms or clears it. */
export function clustersToRecheck(components: readonly EvaluatedComponent[]): string[] {
  const newlyFailing = components.filter(
    ({ state: { failure, at } }) => failure?.since === at && failure.awaitingAfter,
  );
  const failing = newlyFailing.flatMap(({ targets }) => targets).filter(({ state }) => isDownOrDegraded(state));
  return unique(failing.flatMap(({ cluster }) => cluster ?? []));
}

function dampingEnds({ failure, observed, at }: DampingState, { fail, recover }: Damping): number {
  if (!failure || observed === "unknown") return 0;
  return failure.recovery ? at + recover - failure.recovery.goodMs : at + fail - failure.badMs;
}

export function componentReport(component: EvaluatedComponent): ComponentReport {
  const { id, name, group, description, status, asReported, capacity, origin, observed, reason, override } = component;
  const targets = component.targets.map(({ asOf, failedAt, unconfirmed, ...target }) => target);
  return {
    id,
    name,
    group,
    description,
    status,
    regions: component.regions,
    asReported,
    capacity,
    public: component.public,
    origin,
    observed,
    reason,
    targets,
    override,
  };
}
