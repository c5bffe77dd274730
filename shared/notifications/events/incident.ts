import { utf8ToBytes } from "@noble/hashes/utils.js";
import type { Cause, Incident } from "../../incidents/model.ts";
import { markdownToText } from "../../lib/markdown.ts";
import { humanize } from "../../lib/text.ts";
import { formatWallClock } from "../../lib/wall-clock.ts";
import { incidentPath } from "../../public/report.ts";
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
  /** What was observed when it opened or grew. Set for operators only. */
  cause?: Cause[];
  /** Set when `news` is an internal note, to who wrote it. */
  note?: "person" | "monitoring";
}

export const incidentProblemKey = (id: string): string => `incident/${id}`;

export function describeIncident(change: IncidentChange, { timeZone }: PageDetails): Description {
  const { id, title, status, impact, components, startedAt, resolvedAt } = change.incident;
  const news = markdownToText(change.news ?? "Its details have changed.");
  const causes = change.cause?.map(({ cluster, reason }) => (cluster ? `${cluster}: ${reason}` : reason));
  return {
    headline: `${change.draft ? "[Draft] " : ""}${change.note ? "Internal note" : humanize(status)}: ${title}`,
    body: change.note === "monitoring" ? `${news} The incident stays open until a person resolves it.` : news,
    facts: [
      ["Affects", change.componentNames.join(", ")],
      ["Impact", humanize(impact)],
      // A message can be delivered long after the change, so it gives the times.
      ["Began", formatWallClock(startedAt, timeZone)],
      ["Ended", resolvedAt ? formatWallClock(resolvedAt, timeZone) : ""],
      change.reasons?.length ? ["Why", change.reasons.join("\n")] : ["Cause", causes?.join("\n") ?? ""],
    ],
    tone: resolvedAt ? "good" : impact,
    // Operators are sent to the page that shows the cause.
    path: change.draft || change.cause ? `/ops/incidents?id=${encodeURIComponent(id)}` : incidentPath(id),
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
