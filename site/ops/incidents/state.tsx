import type { OperatorIncident, OperatorUpdate } from "../../../shared/incidents/model.ts";
import { timeOpen } from "../../../shared/incidents/timeline.ts";
import { markdownToText } from "../../../shared/lib/markdown.ts";
import { humanize } from "../../../shared/lib/text.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import { formatDuration } from "../../../shared/public/views/parts/format.ts";
import { incidentTone } from "../../../shared/public/views/parts/tone.ts";

export const IncidentState = ({ incident }: { incident: OperatorIncident }) => (
  <span class="tags">
    <Badge tone={incidentTone(incident)}>{humanize(incident.status)}</Badge>
    {incident.draft && <Badge>Draft</Badge>}
  </span>
);

export const lengthOf = (incident: OperatorIncident): string => formatDuration(timeOpen(incident, Date.now()));

export const authorOf = ({ origin, author }: OperatorUpdate): string =>
  origin === "automatic" ? "monitoring" : (author ?? "an operator");

/** For an author who has not yet seen someone else's change. */
export function LatestState({ incident }: { incident: OperatorIncident }) {
  const { title, status, impact, updates } = incident;
  const [last] = updates;
  return (
    <>
      <p>
        “{title}” is now <b>{status}</b>, with {impact === "none" ? "no" : impact} impact.
      </p>
      {last && (
        <p>
          Last {last.internal ? "note" : "update"}, by {authorOf(last)}: {markdownToText(last.body)}
        </p>
      )}
    </>
  );
}
