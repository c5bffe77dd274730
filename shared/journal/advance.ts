import { hasDirectAccess } from "../config/config.ts";
import { reconcileIncidents } from "../incidents/automatic.ts";
import { evaluateComponents, nextStatusChange } from "../incidents/evaluate.ts";
import { isOpen } from "../incidents/incidents.ts";
import { occurrencesOf } from "../incidents/occurrences.ts";
import { digest } from "../lib/hash.ts";
import { announceIncident } from "../notifications/announcements.ts";
import { announceMaintenance, startsAndEnds } from "../notifications/maintenance-announcements.ts";
import { openSpan } from "../status/component-state.ts";
import type { Observations } from "../status/observations.ts";
import type { FleetSnapshot } from "../status/targets.ts";
import { advanceAttention } from "./attention.ts";
import { announceBudgets } from "./budgets.ts";
import type { Evaluation, JournalState, Preview, Step } from "./state.ts";
import { announceUnobserved } from "./unobserved.ts";

/**
 * One step of the Journal: what follows from the stored state and the latest observations. It changes neither, and the
 * caller stores the result.
 */
export function advance(state: JournalState, observations: Observations, now: number): Step {
  const step = advanceWithoutBudgets(state, observations, now);
  const budgets = announceBudgets(state, step);
  return {
    ...step,
    messages: [...step.messages, ...budgets.messages],
    memory: { ...step.memory, budgets: budgets.memory },
  };
}

/** What a step would show. It reads no history: the error budgets need that, and they lead only to messages. */
export const preview: (state: JournalState, observations: Observations, now: number) => Preview = advanceWithoutBudgets;

function advanceWithoutBudgets(state: JournalState, observations: Observations, now: number): Step {
  const { config, overrides } = state;
  const fleet: FleetSnapshot = { ...observations, config, now, staleAfter: config.staleAfter };
  const incidents = [...state.incidents.values()];
  const openIncidents = incidents.filter(isOpen);
  const { all: maintenance, changed: occurrences } = occurrencesOf(
    state.windows,
    state.occurrences,
    now,
    config.retention,
  );
  const evaluated = evaluateComponents(fleet, { states: state.components, openIncidents, maintenance, overrides });

  const { changed, reported } = reconcileIncidents(incidents, evaluated, {
    now,
    newId: idSequence([now, state.incidents.size]),
    settled: everyClusterHasBeenRead(fleet),
  });
  const components = evaluated.map((component) =>
    reported.includes(component.id) ? { ...component, state: { ...component.state, reported: true } } : component,
  );
  const evaluation: Evaluation = { now, components, maintenance, history: finishedSpans(state, components, now) };

  // Each rule that sends messages is one call here. It gets what it remembered, and returns what to remember next.
  const unobserved = announceUnobserved(state.memory.unobserved, fleet, evaluation);
  const attention = advanceAttention(state.memory.attention, fleet, state, evaluation);

  return {
    ...evaluation,
    incidents: changed,
    attention: attention.attention,
    occurrences,
    messages: [
      ...startsAndEnds(occurrences, state.occurrences, now).map((event) => announceMaintenance(event, components, now)),
      ...changed.map((incident) => announceIncident(incident, state.incidents.get(incident.id), components)),
      ...unobserved.messages,
      ...attention.messages,
    ],
    memory: { unobserved: unobserved.memory, attention: attention.memory },
    nextChange: nextStatusChange(components, fleet, { maintenance }),
  };
}

/** Ids are derived and not random, so that the same inputs always give the same step. */
function idSequence(seed: unknown): () => string {
  let count = 0;
  return () => digest([seed, count++], 12);
}

const everyClusterHasBeenRead = ({ config, reports }: FleetSnapshot) =>
  config.clusters.filter(hasDirectAccess).every(({ name }) => reports.get(name)?.asOf !== undefined);

/** The spans that ended in this step, including the last span of each component that no longer exists. */
function finishedSpans(state: JournalState, components: Step["components"], now: number): Step["history"] {
  const history = new Map(components.map(({ id, closed }) => [id, closed]));
  for (const [id, previous] of state.components) {
    const last = history.has(id) ? undefined : openSpan(previous, now);
    if (last) history.set(id, [last]);
  }
  return history;
}
