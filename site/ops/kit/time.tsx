import { dateFormat, englishLocale, formatAge, formatDuration } from "../../../shared/public/views/parts/format.ts";
import { createStore } from "./store.ts";

type Moment = string | number;

const locale = englishLocale(navigator.languages);
const clock = createStore(0);
setInterval(() => clock.set(Date.now()), 5000);

export const formatTime = (at: Moment, style: Parameters<typeof dateFormat>[0] = "brief"): string =>
  dateFormat(style, undefined, locale).format(new Date(at));

/** A time, or a span of time, in the reader's zone. */
export function LocalTime({ at, until }: { at: Moment; until?: Moment }) {
  return (
    <time dateTime={new Date(at).toISOString()} title={formatTime(at, "full")}>
      {until ? dateFormat("brief", undefined, locale).formatRange(new Date(at), new Date(until)) : formatTime(at)}
    </time>
  );
}

/** "4 min ago" or "in 2 h", kept current. */
export function Ago({ at }: { at: Moment }) {
  clock.use();
  const age = Date.now() - new Date(at).getTime();
  return (
    <time dateTime={new Date(at).toISOString()} title={formatTime(at, "full")}>
      {age < -30_000 ? `in ${formatDuration(-age)}` : formatAge(age)}
    </time>
  );
}
