import { utf8ToBytes } from "@noble/hashes/utils.js";
import type { Incident } from "../../incidents/model.ts";
import { markdownToText } from "../../lib/markdown.ts";
import { inWords } from "../../lib/text.ts";
import { formatWallClock } from "../../lib/wall-clock.ts";
import { incidentUrl } from "../../public/report.ts";
import type { Description, PageDetails } from "./description.ts";

interface IncidentChange {
  /** The whole incident, just after the change. */
  incident: Incident;
  /** The names of `incident.components`. */
  componentNames: string[];
  /** The text of the update that this change added, which may be backdated. An edit adds none. */
  news?: string;
  draft?: boolean;
  /** Why each target is failing. Holds internal names, so it is set for operators only. */
  reasons?: string[];
}

export const incidentProblemKey = (id: string): string => `incident/${id}`;

export function describeIncident(change: IncidentChange, { timeZone }: PageDetails): Description {
  const { id, title, status, impact, components, startedAt, resolvedAt } = change.incident;
  return {
    headline: `${change.draft ? "[Draft] " : ""}${inWords(status)}: ${title}`,
    body: markdownToText(change.news ?? "Its details have changed."),
    facts: [
      ["Affects", change.componentNames.join(", ")],
      ["Impact", inWords(impact)],
      // A message can be delivered long after the change, so it gives the times.
      ["Began", formatWallClock(startedAt, timeZone)],
      ["Ended", resolvedAt ? formatWallClock(resolvedAt, timeZone) : ""],
      ["Why", change.reasons?.join("\n") ?? ""],
    ],
    tone: resolvedAt ? "good" : impact,
    // A draft has no public page yet.
    path: change.draft ? `/ops/incidents?id=${id}` : incidentUrl("", id),
    components,
    problem: { key: incidentProblemKey(id), open: !resolvedAt },
  };
}

const UPDATE_BYTES = 16_000;

/** Keeps the newest update, and as many older ones as fit the 20 kB payload that webhook receivers expect. */
export function abridge<Change extends IncidentChange>(change: Change): Change {
  let bytes = 0;
  const updates = change.incident.updates.filter((update, index) => {
    bytes += utf8ToBytes(JSON.stringify(update)).length;
    return index === 0 || bytes <= UPDATE_BYTES;
  });
  return { ...change, incident: { ...change.incident, updates } };
}
