import type { UptimeDay } from "../../status/model.ts";
import { type DatedIncident, type Run, toRuns } from "./days.ts";
import { dateFormat } from "./parts/format.ts";
import { STATUS_TONES } from "./parts/tone.ts";

const dates = new Map<string, string>();

/** Cached, because every component's bar shows the same dates. */
function formatDate(date = ""): string {
  const text = dates.get(date) ?? dateFormat("date", "UTC").format(Date.parse(date));
  dates.set(date, text);
  return text;
}

function span({ first, length }: Run, days: UptimeDay[]): string {
  const from = formatDate(days[first]?.date);
  return length === 1 ? from : `${from} – ${formatDate(days[first + length - 1]?.date)}`;
}

/** Each run is one dashed line, with a dash for each day. */
export function UptimeBar({ name, days, incidents }: { name: string; days: UptimeDay[]; incidents: DatedIncident[] }) {
  return (
    <div class="days" data-from={days[0]?.date} data-days={days.length} data-name={name}>
      <svg viewBox={`0 -1 ${days.length} 2`} preserveAspectRatio="none" aria-label={`${name}, day by day`}>
        {toRuns(days, incidents).map((run) => (
          <path
            key={run.first}
            class={STATUS_TONES[run.status]}
            d={`M${run.first} 0h${run.length}`}
            data-incident={run.incidentId}
          >
            <title>{`${span(run, days)}\n${run.detail}`}</title>
          </path>
        ))}
      </svg>
    </div>
  );
}
