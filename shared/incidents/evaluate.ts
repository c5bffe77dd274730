import { isFailing, STATUS_WORDS, type Status, worse } from "../lib/status.ts";
import { type Assessment, assessComponents } from "../status/components.ts";
import type { Damping } from "../status/damping.ts";
import type { ComponentReport, Override } from "../status/model.ts";
import type { FleetSnapshot } from "../status/targets.ts";
import { advanceComponent, type ComponentState, type ForcedStatus, holdsUntil } from "../status/track.ts";
import type { StatusSpan } from "../status/uptime.ts";
import { imposedStatus, type StoredIncident } from "./incidents.ts";
import { isRunning, type Occurrence } from "./maintenance.ts";

/** What people have said, and what is remembered from the last evaluation. */
export interface EvaluationState {
  tracks: ReadonlyMap<string, ComponentState>;
  openIncidents: readonly StoredIncident[];
  maintenance: readonly Occurrence[];
  overrides: ReadonlyMap<string, Override>;
}

export interface EvaluatedComponent extends Assessment {
  status: Status;
  /** What open manual incidents impose. It holds even when all observation has gone stale. */
  imposed?: Status;
  override?: Override;
  track: ComponentState;
  /** The spans of history that this evaluation completed. */
  closed: StatusSpan[];
}

/** Each component's status as it is published: observed, damped, and then overruled by people. */
export function evaluateComponents(scene: FleetSnapshot, ledger: EvaluationState): EvaluatedComponent[] {
  const { now, config } = scene;
  const running = ledger.maintenance.filter((occurrence) => isRunning(occurrence, now));
  return assessComponents(scene).map((assessment) => {
    const { id, observed, freshUntil } = assessment;
    const stored = ledger.overrides.get(id);
    const override = stored && Date.parse(stored.until) > now ? stored : undefined;
    const window = running.findLast(({ components }) => components.includes(id));
    const mask = maskOf(override, window, now + scene.staleAfter);
    const { track, closed } = advanceComponent(
      ledger.tracks.get(id),
      { observed, freshUntil, mask },
      now,
      config.damping,
    );

    const incidents = ledger.openIncidents.filter((incident) => incident.components.includes(id));
    const floors = incidents.flatMap((incident) => imposedStatus(incident) ?? []);
    const imposed = floors.length > 0 ? floors.reduce(worse) : undefined;
    const own = mask?.status ?? track.shown;
    const status = override ? own : worse(own, imposed ?? own);
    const reason = override
      ? `Overridden by ${override.by}: ${override.reason}`
      : status !== own
        ? "An open incident says so"
        : window
          ? `In the maintenance window "${window.title}"`
          : dampedReason(assessment, track);
    return { ...assessment, status, reason, imposed, override, track, closed };
  });
}

/** A mask is renewed by each evaluation, so that time in which none ran stays a gap in history. */
function maskOf(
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
  scene: FleetSnapshot,
  ledger: Pick<EvaluationState, "maintenance">,
): number {
  const times = [
    ...components.flatMap(({ track }) => [holdsUntil(track) + 1, dampingEnds(track, scene.config.damping)]),
    ...ledger.maintenance.flatMap(({ start, end }) => [Date.parse(start), Date.parse(end)]),
    ...scene.alerts.map(({ expiresAt }) => expiresAt),
  ];
  return times.reduce(
    (soonest, time) => (time > scene.now ? Math.min(soonest, time) : soonest),
    scene.now + scene.staleAfter,
  );
}

function dampingEnds({ failure, observed, at }: ComponentState, { fail, recover }: Damping): number {
  if (!failure || observed === "unknown") return 0;
  return failure.recovery ? at + recover - failure.recovery.goodMs : at + fail - failure.badMs;
}

export function componentReport(component: EvaluatedComponent): ComponentReport {
  const { id, name, group, description, status, asReported, capacity, origin, observed, reason, override } = component;
  const targets = component.findings.map(({ asOf, ...target }) => target);
  return {
    id,
    name,
    group,
    description,
    status,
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
