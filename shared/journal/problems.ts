import { isOpen, type StoredIncident } from "../incidents/incidents.ts";
import { attentionProblemKey } from "../notifications/events/attention.ts";
import { clusterProblemKey } from "../notifications/events/cluster.ts";
import { incidentProblemKey } from "../notifications/events/incident.ts";
import type { JournalMemory } from "./state.ts";

/** The keys of the problems that receivers may have been told of and that have not ended, by kind of event. */
export const openProblems = (incidents: Iterable<StoredIncident>, { unobserved = [], attention = {} }: JournalMemory) =>
  [
    ["incident", [...incidents].filter(isOpen).map(({ id }) => incidentProblemKey(id))],
    ["cluster", unobserved.map(clusterProblemKey)],
    ["attention", Object.values(attention).flatMap(Object.keys).map(attentionProblemKey)],
  ] as const;
