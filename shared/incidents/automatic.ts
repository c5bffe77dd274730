import { sortBy, unique } from "../lib/collections.ts";
import { isFailing, type Status, worst } from "../lib/status.ts";
import { iso, MINUTE, parseTime } from "../lib/time.ts";
import { type AutomaticText, automaticText } from "./automatic-text.ts";
import { failingTargets, withCause } from "./cause.ts";
import type { EvaluatedComponent } from "./evaluate.ts";
import {
  type ComponentPeriod,
  endPeriods,
  isOpen,
  monitoredComponents,
  resolvesItself,
  revised,
  type StoredIncident,
  withScope,
} from "./incidents.ts";
import { Impact } from "./model.ts";
import { failingSubject, spreadOf, subjectIn } from "./regions.ts";
import { addNote, addUpdate, latest, withTimeline } from "./timeline.ts";
import { byComponentId } from "./wording.ts";

// What monitoring does to incidents. What people do is in edits.ts.

/** Failures that begin this close to each other may share an incident. */
const TOGETHER = 10 * MINUTE;

/** A target that flaps for days under an open incident must not fill it. */
const MOST_AUTOMATIC_NOTES = 20;

const IMPACT_BY_STATUS: Partial<Record<Status, Impact>> = {
  degraded_performance: "minor",
  partial_outage: "major",
  major_outage: "critical",
};

interface StepContext {
  now: number;
  newId(): string;
  /** Every cluster has reported, so a component that is missing is gone, and not merely yet to be discovered. */
  settled: boolean;
}

/** Opens, widens and resolves. Returns the incidents that changed, and the components whose failure now has one. */
export function reconcileIncidents(
  incidents: readonly StoredIncident[],
  components: readonly EvaluatedComponent[],
  context: StepContext,
) {
  const { now } = context;
  const before = incidents.filter(isOpen);
  const open = new Map(before.map((incident) => [incident.id, incident]));
  const naming = ({ id }: EvaluatedComponent) => [...open.values()].filter((each) => each.components.includes(id));

  const unreported = components.filter(
    (each) => each.incidents !== "off" && isFailingNow(each) && !each.state.reported,
  );
  const failures = unreported
    .filter((component) => naming(component).length === 0)
    .map((component) => ({ component, since: Math.min(now, failingSince(component, incidents)) }));
  for (const component of unreported)
    for (const incident of naming(component)) open.set(incident.id, withCause(incident, [component], now));

  const byId = byComponentId(components);
  const membersOf = (incident: StoredIncident) => monitoredComponents(incident).flatMap((id) => byId.get(id) ?? []);
  for (const group of inGroups(failures)) {
    const shared = [...open.values()].find((incident) => mayJoin(incident, membersOf(incident), group));
    const incident = shared ? widened(shared, group, now) : opened(group, context);
    open.set(incident.id, withCause(incident, group.components, now));
  }

  const after = [...open.values()].map((incident) =>
    withOverrides(followed(incident, membersOf(incident), context), byId, now),
  );
  // A person's draft may never be published, so it only holds an automatic incident back for as long as it is open.
  const isReported = (component: EvaluatedComponent) =>
    naming(component).some(({ draft, origin }) => !draft || origin === "automatic");
  return {
    changed: after.filter((incident) => !before.includes(incident)),
    reported: unreported.filter(isReported).map(({ id }) => id),
  };
}

const isFailingNow = ({ state }: EvaluatedComponent) =>
  state.failure?.published === true && isFailing(state.observed) && !state.mask;

/** An incident never begins inside a maintenance window, an override or an earlier incident on the same component. */
function failingSince({ id, state }: EvaluatedComponent, incidents: readonly StoredIncident[]): number {
  return incidents
    .filter(({ components, draft, origin }) => components.includes(id) && (!draft || origin === "automatic"))
    .reduce(
      (since, { resolvedAt }) => Math.max(since, parseTime(resolvedAt) ?? 0),
      Math.max(state.failure?.since ?? state.at, state.unmaskedAt ?? 0),
    );
}

const impactOf = (components: readonly EvaluatedComponent[]): Impact =>
  IMPACT_BY_STATUS[worst(components.filter(isFailingNow).map(({ state }) => state.observed))] ?? "none";

const isWorse = (a: Impact, b: Impact) => Impact.options.indexOf(a) > Impact.options.indexOf(b);

const isOutage = (impact: Impact) => isWorse(impact, "minor");

/** Components that began to fail together, and need an incident. */
interface FailureGroup {
  components: EvaluatedComponent[];
  since: number;
  draft: boolean;
}

function inGroups(failures: readonly { component: EvaluatedComponent; since: number }[]): FailureGroup[] {
  const groups: FailureGroup[] = [];
  for (const { component, since } of sortBy(failures, (failure) => failure.since)) {
    const single = { components: [component], since, draft: component.incidents === "draft" || !component.public };
    const group = groups.find((each) => belongTogether({ ...each, impact: impactOf(each.components) }, single));
    if (group) group.components.push(component);
    else groups.push(single);
  }
  return groups;
}

/** A slowdown and an outage share an incident only if they have failing targets in the same cluster. */
function belongTogether(first: FailureGroup & { impact: Impact }, second: FailureGroup): boolean {
  if (first.draft !== second.draft || Math.abs(first.since - second.since) > TOGETHER) return false;
  if (isOutage(first.impact) === isOutage(impactOf(second.components))) return true;
  const clustersOf = ({ components }: FailureGroup) =>
    new Set(components.flatMap(failingTargets).flatMap(({ cluster }) => cluster ?? []));
  const clusters = clustersOf(first);
  return [...clustersOf(second)].some((cluster) => clusters.has(cluster));
}

function mayJoin(incident: StoredIncident, members: EvaluatedComponent[], group: FailureGroup): boolean {
  const { origin, pinned, draft, impact, startedAt } = incident;
  if (origin !== "automatic" || pinned.includes("components")) return false;
  return belongTogether({ components: members, since: Date.parse(startedAt), draft, impact }, group);
}

/** The title of an outage does not name the components that are only slow. */
const namedInTitle = (impact: Impact, components: readonly EvaluatedComponent[]) =>
  components.filter((component) => !isOutage(impact) || isOutage(impactOf([component]))).map(failingSubject);

const monitoredFrom = (start: string, components: readonly EvaluatedComponent[]): ComponentPeriod[] =>
  components.map(failingSubject).map(({ id, clusters }) => ({ component: id, start, clusters }));

function opened({ components, since, draft }: FailureGroup, { now, newId }: StepContext): StoredIncident {
  const id = newId();
  const impact = impactOf(components);
  const startedAt = iso(since);
  const text = automaticText("opened", impact, components.map(failingSubject));
  return withTimeline({
    id,
    version: 1,
    origin: "automatic",
    draft,
    title: automaticText("title", impact, namedInTitle(impact, components)),
    impact,
    components: components.map((component) => component.id),
    earlier: [],
    startedAt,
    updatedAt: iso(now),
    updates: [{ id: `${id}-1`, status: "investigating", text, at: startedAt, origin: "automatic", postedAt: iso(now) }],
    notes: [],
    monitored: monitoredFrom(startedAt, components),
    overridden: [],
    cause: [],
    pinned: [],
  });
}

function widened(incident: StoredIncident, { components, since }: FailureGroup, now: number): StoredIncident {
  const start = latest(iso(since), incident.startedAt);
  const monitored = [...incident.monitored, ...monitoredFrom(start, components)];
  const wider = withFailing({ ...incident, monitored }, components, now);
  return posted(wider, automaticText("widened", wider.impact, components.map(failingSubject)), now);
}

/** Impact only rises: it records the worst of an incident, and a flapping target must not fill it with updates. */
function withFailing(incident: StoredIncident, failing: readonly EvaluatedComponent[], now: number): StoredIncident {
  const rises = !incident.pinned.includes("impact") && isWorse(impactOf(failing), incident.impact);
  const impact = rises ? impactOf(failing) : incident.impact;
  const components = unique([...incident.components, ...failing.map(({ id }) => id)]);
  const scoped = withScope(incident, { impact, components }, now);
  if (typeof incident.title === "string") return scoped;

  const kept = isOutage(impact) === isOutage(incident.impact) ? incident.title.subjects : [];
  const added = namedInTitle(impact, failing).filter(({ id }) => !kept.some((subject) => subject.id === id));
  if (!rises && added.length === 0) return scoped;
  const subjects = [...kept, ...added].map(({ id }) => subjectIn(incident, id));
  return { ...scoped, title: automaticText("title", impact, subjects) };
}

const posted = (incident: StoredIncident, text: AutomaticText, now: number) =>
  revised(addUpdate(incident, { status: incident.status, text, origin: "automatic" }, now), now);

/** Brings an incident into line with its monitored components. */
function followed(incident: StoredIncident, members: EvaluatedComponent[], context: StepContext): StoredIncident {
  if (incident.origin !== "automatic") return incident;
  const { now } = context;
  const recovery = recoveryOf(incident, members, context);
  if (recovery && resolvesItself(incident)) {
    const at = latest(iso(recovery.at), incident.updates[0]?.at ?? incident.startedAt);
    const ended = { ...incident, monitored: endPeriods(incident.monitored, at) };
    return revised(addUpdate(ended, { status: "resolved", text: recovery.text, at, origin: "automatic" }, now), now);
  }

  // Only a person may resolve it now. Notes tell operators when it has recovered, and if it then fails again.
  const failing = members.filter(isFailingNow);
  const lastNote = incident.notes.find(({ origin }) => origin === "automatic")?.text;
  const isNotedAsRecovered = typeof lastNote === "object" && lastNote.code !== "relapsed";
  if (recovery && members.length > 0 && !isNotedAsRecovered) return noted(incident, recovery.text, now);
  if (failing.length > 0 && isNotedAsRecovered)
    return noted(incident, automaticText("relapsed", impactOf(failing), failing), now);

  const { spread, reached } = spreadOf(incident, failing);
  const text = automaticText("widened", incident.impact, reached);
  const wider = reached.length > 0 ? posted(withCause(spread, failing, now), text, now) : incident;
  const worse = withFailing(wider, failing, now);
  if (worse.impact === wider.impact) return worse.title === wider.title ? wider : revised(worse, now);
  return posted(withCause(worse, failing, now), automaticText("worsened", worse.impact, failing), now);
}

function noted(incident: StoredIncident, text: AutomaticText, now: number): StoredIncident {
  const dropped = incident.notes.filter(({ origin }) => origin === "automatic").slice(MOST_AUTOMATIC_NOTES - 1);
  const notes = incident.notes.filter((note) => !dropped.includes(note));
  return addNote({ ...incident, notes }, { text, origin: "automatic" }, now);
}

/** When and how the monitored components stopped failing, if they all have. Unknown is not recovery. */
function recoveryOf(incident: StoredIncident, members: EvaluatedComponent[], { now, settled }: StepContext) {
  const isUp = ({ state }: EvaluatedComponent) => !state.failure && state.observed === "operational";
  const hasRecovered = (member: EvaluatedComponent) =>
    member.override ? member.override.status === "operational" : isUp(member);
  const isComplete = members.length === monitoredComponents(incident).length;
  const startedAt = Date.parse(incident.startedAt);
  // After a clock was set back, it would end before it began.
  if (!members.every(hasRecovered) || !(isComplete || settled) || startedAt > now) return undefined;

  const overridden = members.filter((member) => !isUp(member));
  const code = members.length === 0 ? "unmonitored" : overridden.length > 0 ? "overridden" : "recovered";
  const recoveries = members.map(({ state }) => (state.mask ? now : (state.recoveredAt ?? 0)));
  const recoveredAt = Math.max(0, ...recoveries);
  const at = isComplete && recoveredAt >= startedAt ? recoveredAt : now;
  return { text: automaticText(code, "none", overridden), at };
}

/** Records when overrides begin and end, because an incident imposes nothing on a component while one holds. */
function withOverrides(incident: StoredIncident, byId: ReadonlyMap<string, EvaluatedComponent>, now: number) {
  const active = isOpen(incident) ? incident.components.filter((id) => byId.get(id)?.override) : [];
  const running = incident.overridden.flatMap(({ component, end }) => (end ? [] : component));
  const begun = active.filter((id) => !running.includes(id)).map((component) => ({ component, start: iso(now) }));
  if (begun.length === 0 && running.length === active.length) return incident;
  return {
    ...incident,
    overridden: [...endPeriods(incident.overridden, iso(now), (id) => !active.includes(id)), ...begun],
  };
}
