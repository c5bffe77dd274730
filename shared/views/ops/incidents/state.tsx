import type { OperatorIncident } from "../../../status/operator-model.ts";
import { Badge } from "../../badge.tsx";
import { formatDuration, humanize } from "../../format.ts";
import { incidentTone } from "../../tone.ts";

export const IncidentState = ({ incident }: { incident: OperatorIncident }) => (
  <span class="tags">
    <Badge tone={incidentTone(incident)}>{humanize(incident.status)}</Badge>
    {incident.draft && <Badge>Draft</Badge>}
  </span>
);

export const lengthOf = ({ startedAt, resolvedAt }: OperatorIncident): string =>
  formatDuration((resolvedAt ? Date.parse(resolvedAt) : Date.now()) - Date.parse(startedAt));
