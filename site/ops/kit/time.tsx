import { signal } from "@preact/signals";
import {
  dateFormat,
  formatAge,
  formatDuration,
  formatMoment,
  readerLocale,
} from "../../../shared/public/views/parts/format.ts";

type Moment = string | number;

const locale = readerLocale("en", navigator.languages);
const clock = signal(0);
setInterval(() => {
  clock.value = Date.now();
}, 5000);

export const formatTime = (at: Moment, style: Parameters<typeof dateFormat>[0] = "brief", timeZone?: string): string =>
  dateFormat(style, timeZone, locale).format(new Date(at));

/** A time, or a span of time, in the reader's zone unless another is given. */
export function LocalTime({ at, until, timeZone }: { at: Moment; until?: Moment; timeZone?: string }) {
  return (
    <time dateTime={new Date(at).toISOString()} title={formatTime(at, "full")}>
      {formatMoment(
        { at: new Date(at).getTime(), until: until ? new Date(until).getTime() : undefined },
        Date.now(),
        timeZone,
        locale,
      )}
    </time>
  );
}

/** "4 min ago" or "in 2 h", kept current. */
export function Ago({ at }: { at: Moment }) {
  // Reading the clock signal makes this render again on each tick.
  const age = Math.max(clock.value, Date.now()) - new Date(at).getTime();
  return (
    <time dateTime={new Date(at).toISOString()} title={formatTime(at, "full")}>
      {age < -30_000 ? `in ${formatDuration(-age)}` : formatAge(age)}
    </time>
  );
}
