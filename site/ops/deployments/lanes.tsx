import type { Deployment } from "../../../shared/deployments/model.ts";
import type { OperatorIncident } from "../../../shared/incidents/model.ts";
import { groupBy, sortBy } from "../../../shared/lib/collections.ts";
import { plural } from "../../../shared/lib/text.ts";
import { DAY, HOUR, type Interval } from "../../../shared/lib/time.ts";
import { Mark } from "../../../shared/public/views/parts/mark.tsx";
import { IMPACT_TONES } from "../../../shared/public/views/parts/tone.ts";
import { formatTime } from "../kit/time.tsx";
import { clock } from "./rows.tsx";
import { OUTCOME_LABELS, placeOf } from "./words.ts";

interface LanesProps {
  deployments: Deployment[];
  incidents: OperatorIncident[];
  span: Interval;
}

const MOST_TICKS = 8;

/** Midnights in the reader's zone, or whole hours for a short span. */
function ticksOf({ start, end }: Interval): { at: number; text: string }[] {
  const hourly = end - start < 3 * DAY;
  const stride = Math.max(1, Math.ceil((end - start) / (hourly ? HOUR : DAY) / MOST_TICKS));
  const tick = new Date(start);
  tick.setHours(hourly ? tick.getHours() + 1 : 24, 0, 0, 0);
  const ticks = [];
  while (tick.getTime() < end) {
    ticks.push({ at: tick.getTime(), text: hourly ? clock.format(tick) : formatTime(tick.getTime(), "date") });
    if (hourly) tick.setTime(tick.getTime() + stride * HOUR);
    else tick.setDate(tick.getDate() + stride);
  }
  return ticks;
}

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
      <div class="ticks">
        {ticksOf({ start, end }).map(({ at, text }) => (
          <small key={at} style={{ left: `${(100 * (at - start)) / (end - start)}%` }}>
            <span>{text}</span>
          </small>
        ))}
      </div>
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
          {members.toReversed().map(({ id, outcome, application, startedAt }) => (
            <span
              key={id}
              class={outcome}
              style={{ left: `${percentAt(startedAt)}%` }}
              title={`${application}: ${OUTCOME_LABELS[outcome].word}, ${formatTime(startedAt)}`}
            >
              {outcome !== "landed" && outcome !== "unverified" && <Mark tone={OUTCOME_LABELS[outcome].tone} />}
            </span>
          ))}
        </div>,
      ])}
    </div>
  );
}
