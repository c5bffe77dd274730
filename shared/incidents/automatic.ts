import { groupBy } from "../lib/collections.ts";
import { isFailing, type Status, worst } from "../lib/status.ts";
import { iso, MINUTE } from "../lib/time.ts";
import type { ComponentState } from "../status/component-state.ts";
import type { ComponentTargets } from "../status/components.ts";
import { automaticBody, TROUBLE, titleOf } from "./automatic-text.ts";
import { isOpen, type StoredIncident, withUpdate } from "./incidents.ts";
import { Impact } from "./model.ts";

/** Failures that begin this close to each other are one incident. */
const TOGETHER = 10 * MINUTE;

export type Watched = Pick<ComponentTargets, "id" | "name" | "public" | "incidents"> & { state: ComponentState };

const IMPACT_BY_STATUS: Partial<Record<Status, Impact>> = {
  degraded_performance: "minor",
  partial_outage: "major",
  major_outage: "critical",
};

interface Moment {
  now: number;
  newId(): string;
  /** Every cluster has reported, so a component that is missing is gone, and not merely yet to be discovered. */
  settled: boolean;
}

/** Opens, widens and resolves. Returns the incidents that changed, and the components that now have one. */
export function reconcileIncidents(open: readonly StoredIncident[], watched: readonly Watched[], moment: Moment) {
  const byId = new Map(watched.map((component) => [component.id, component]));
  const current = new Map(open.map((incident) => [incident.id, incident]));
  const manual = open.filter(({ origin }) => origin === "manual");
  const fresh = watched
    .filter(needsIncident)
    .filter(({ id }) => !manual.some(({ components }) => components.includes(id)));

  const automatic = () => [...current.values()].filter(({ origin }) => origin === "automatic");
  for (const [draft, failing] of groupBy(fresh, (component) => component.incidents === "draft" || !component.public)) {
    const newcomers = failing.filter(({ id }) => !automatic().some(({ components }) => components.includes(id)));
    if (newcomers.length === 0) continue;
    const since = Math.min(moment.now, ...newcomers.map(failingSince));
    const shared = automatic().find(
      (incident) =>
        incident.draft === draft &&
        !incident.pinned.includes("components") &&
        Math.abs(since - Date.parse(incident.startedAt)) <= TOGETHER,
    );
    const incident = shared ? widened(shared, newcomers, byId, moment.now) : opened(newcomers, draft, since, moment);
    current.set(incident.id, incident);
  }

  for (const incident of automatic()) {
    current.set(incident.id, resolved(incident, byId, moment) ?? worsened(incident, byId, moment.now) ?? incident);
  }
  return {
    changed: [...current.values()].filter((incident) => !open.includes(incident)),
    reported: fresh.map(({ id }) => id),
  };
}

const isFailingNow = ({ state }: Watched) =>
  state.failure?.published === true && isFailing(state.observed) && !state.mask;

const needsIncident = (component: Watched) =>
  component.incidents !== "off" && isFailingNow(component) && !component.state.reported;

/** An outage that outlasts its maintenance window is dated from the window's end. */
const failingSince = ({ state }: Watched) => Math.max(state.failure?.since ?? state.at, state.unmaskedAt ?? 0);

const impactOf = (components: readonly Watched[]): Impact =>
  IMPACT_BY_STATUS[worst(components.filter(isFailingNow).map(({ state }) => state.observed))] ?? "none";

const isWorse = (a: Impact, b: Impact) => Impact.options.indexOf(a) > Impact.options.indexOf(b);

const membersOf = ({ components }: StoredIncident, byId: Map<string, Watched>) =>
  components.flatMap((id) => byId.get(id) ?? []);

function opened(components: readonly Watched[], draft: boolean, since: number, { now, newId }: Moment): StoredIncident {
  const id = newId();
  const impact = impactOf(components);
  const body = automaticBody("opened", components);
  return {
    id,
    title: titleOf(impact, components),
    status: "investigating",
    impact,
    components: components.map((component) => component.id),
    startedAt: iso(since),
    updatedAt: iso(now),
    updates: [{ id: `${id}-1`, status: "investigating", body, at: iso(now) }],
    draft,
    origin: "automatic",
    pinned: [],
  };
}

function widened(incident: StoredIncident, newcomers: readonly Watched[], byId: Map<string, Watched>, now: number) {
  const wider = { ...incident, components: [...incident.components, ...newcomers.map(({ id }) => id)] };
  return restated(wider, byId, automaticBody("widened", newcomers), now);
}

/** Impact only rises: it records the worst of an incident, and a flapping target must not fill it with updates. */
function worsened(incident: StoredIncident, byId: Map<string, Watched>, now: number) {
  const impact = impactOf(membersOf(incident, byId));
  if (incident.pinned.includes("impact") || !isWorse(impact, incident.impact)) return undefined;
  return restated(incident, byId, `This is now a ${TROUBLE[impact].toLowerCase()}.`, now);
}

function restated(incident: StoredIncident, byId: Map<string, Watched>, body: string, now: number): StoredIncident {
  const members = membersOf(incident, byId);
  const rises = !incident.pinned.includes("impact") && isWorse(impactOf(members), incident.impact);
  const impact = rises ? impactOf(members) : incident.impact;
  const title = incident.pinned.includes("title") ? incident.title : titleOf(impact, members);
  return withUpdate({ ...incident, impact, title }, { status: incident.status, body }, now);
}

/** Unknown is not recovery, so it keeps an incident open. */
function resolved(incident: StoredIncident, byId: Map<string, Watched>, { now, settled }: Moment) {
  const members = membersOf(incident, byId);
  const hasRecovered = ({ state }: Watched) =>
    state.mask?.by === "override"
      ? state.mask.status === "operational"
      : !state.failure && state.observed === "operational";
  if (!isOpen(incident) || !members.every(hasRecovered)) return undefined;
  if (members.length < incident.components.length && !settled) return undefined;
  // After a clock was set back, it would end before it began.
  const startedAt = Date.parse(incident.startedAt);
  if (startedAt > now) return undefined;

  const body =
    members.length > 0
      ? "Monitoring shows that service is back to normal."
      : "What this affected is no longer monitored.";
  const recoveries = members.flatMap(({ state }) => (state.mask ? now : (state.recoveredAt ?? 0)));
  const recoveredAt = Math.max(0, ...recoveries);
  const resolvedAt = iso(recoveredAt >= startedAt && members.length === incident.components.length ? recoveredAt : now);
  return { ...withUpdate(incident, { status: "resolved", body }, now), resolvedAt };
}
