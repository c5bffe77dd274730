import { groupBy, sortBy } from "../../../collections.ts";
import type { Deployment } from "../../../deployments/model.ts";
import type { OperatorIncident } from "../../../status/operator-model.ts";
import { DAY, type Interval } from "../../../time.ts";
import { plural } from "../../format.ts";
import { Mark } from "../../mark.tsx";
import { IMPACT_TONES } from "../../tone.ts";
import { formatTime } from "../kit/time.tsx";
import { PHASE_TONES, placeOf } from "./words.ts";

interface LanesProps {
  deployments: Deployment[];
  incidents: OperatorIncident[];
  span: Interval;
}

const TICKS = [0, 0.25, 0.5, 0.75, 1];

/** A lane for each cluster, with incidents as bands across them all. The list below says the same in words. */
export function Lanes({ deployments, incidents, span: { start, end } }: LanesProps) {
  const percentAt = (time?: string) =>
    time ? 100 * Math.min(1, Math.max(0, (Date.parse(time) - start) / (end - start))) : 100;
  const bandOf = ({ startedAt, resolvedAt }: OperatorIncident) => ({
    left: `${percentAt(startedAt)}%`,
    width: `${percentAt(resolvedAt) - percentAt(startedAt)}%`,
  });
  const label = `${plural(deployments.length, "deployment")} and ${plural(incidents.length, "incident")} over time`;
  return (
    <div class="card padded lanes" role="img" aria-label={label}>
      <div class="bands">
        {incidents.map((incident) => (
          <div key={incident.id} class={IMPACT_TONES[incident.impact]} style={bandOf(incident)} title={incident.title}>
            <Mark tone={IMPACT_TONES[incident.impact]} />
          </div>
        ))}
      </div>
      <small>Incidents</small>
      <div class="lane" />
      {sortBy(groupBy(deployments, placeOf), ([place]) => place).map(([place, members]) => [
        <small key={`${place} name`} title={place}>
          {place}
        </small>,
        <div key={place} class="lane">
          {members.map(({ id, phase, application, startedAt }) => (
            <span
              key={id}
              class={phase}
              style={{ left: `${percentAt(startedAt)}%` }}
              title={`${application}: ${phase}, ${formatTime(startedAt)}`}
            >
              {phase !== "succeeded" && <Mark tone={PHASE_TONES[phase]} />}
            </span>
          ))}
        </div>,
      ])}
      <div class="ticks">
        {TICKS.map((share) => (
          <small key={share}>
            {share === 1 ? "Now" : formatTime(start + share * (end - start), end - start > 3 * DAY ? "date" : "brief")}
          </small>
        ))}
      </div>
    </div>
  );
}
