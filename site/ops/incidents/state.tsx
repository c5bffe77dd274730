import type { OperatorIncident } from "../../../shared/incidents/model.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import { formatDuration, humanize } from "../../../shared/public/views/parts/format.ts";
import { incidentTone } from "../../../shared/public/views/parts/tone.ts";

export const IncidentState = ({ incident }: { incident: OperatorIncident }) => (
  <span class="tags">
    <Badge tone={incidentTone(incident)}>{humanize(incident.status)}</Badge>
    {incident.draft && <Badge>Draft</Badge>}
  </span>
);

export const lengthOf = ({ startedAt, resolvedAt }: OperatorIncident): string =>
  formatDuration((resolvedAt ? Date.parse(resolvedAt) : Date.now()) - Date.parse(startedAt));
