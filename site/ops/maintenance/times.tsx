import type { MaintenanceWindow } from "../../../shared/incidents/maintenance-model.ts";
import { humanize } from "../../../shared/lib/text.ts";
import { formatMoment } from "../../../shared/public/views/parts/format.ts";
import { LocalTime } from "../kit/time.tsx";

export const phaseOf = ({ next }: MaintenanceWindow) =>
  !next ? "completed" : Date.parse(next.start) <= Date.now() ? "in_progress" : "scheduled";

/** Its running, next or last occurrence in the window's own zone, and in the reader's if the clocks differ. */
export function WindowTimes({ planned: { next, last, repeat, timeZone } }: { planned: MaintenanceWindow }) {
  const times = next ?? last;
  if (!times) return null;
  const startIn = (zone?: string) => formatMoment({ at: Date.parse(times.start) }, Date.now(), zone);
  return (
    <>
      <p>
        <LocalTime at={times.start} until={times.end} timeZone={timeZone} />
        <span class="quiet">
          {" "}
          · {repeat ? humanize(repeat) : "Once"}, on {timeZone} time
        </span>
      </p>
      {startIn(timeZone) !== startIn() && (
        <p class="quiet">
          Your time: <LocalTime at={times.start} until={times.end} />
        </p>
      )}
    </>
  );
}

/** How a window stands, for someone whose form has crossed with another person's change. */
export function WindowNow({ planned }: { planned: MaintenanceWindow }) {
  const [update] = planned.updates ?? [];
  return (
    <>
      <p>
        “{planned.title}” is {humanize(phaseOf(planned)).toLowerCase()}.
      </p>
      <WindowTimes planned={planned} />
      {update && <p>Latest update: {update.body}</p>}
    </>
  );
}
