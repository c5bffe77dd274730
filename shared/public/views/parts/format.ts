import { DAY, HOUR, MINUTE, SECOND } from "../../../lib/durations.ts";

/** `partial_outage` becomes "Partial outage". */
export const humanize = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1).replaceAll("_", " ");

/** Rounded down, so that only a perfect record reads 100%. The epsilon undoes binary error, as in 0.57 * 10,000. */
export const formatUptime = (fraction: number): string =>
  fraction >= 1 ? "100%" : `${(Math.min(9999, Math.floor(fraction * 10_000 + 1e-6)) / 100).toFixed(2)}%`;

/** In at most two units: "45 s", "12 min", "2 h 5 min", "3 d 4 h". */
export function formatDuration(ms: number): string {
  const pair = (large: number, largeName: string, small: number, smallName: string) => {
    const rest = Math.floor((ms % large) / small);
    return `${Math.floor(ms / large)} ${largeName}${rest > 0 ? ` ${rest} ${smallName}` : ""}`;
  };
  if (ms >= DAY) return pair(DAY, "d", HOUR, "h");
  if (ms >= HOUR) return pair(HOUR, "h", MINUTE, "min");
  if (ms >= MINUTE) return `${Math.floor(ms / MINUTE)} min`;
  return `${Math.max(0, Math.floor(ms / SECOND))} s`;
}

export const formatAge = (ms: number): string => (ms < 5 * SECOND ? "just now" : `${formatDuration(ms)} ago`);

const CLOCK = { hour: "numeric", minute: "2-digit", timeZoneName: "short" } as const;

const DATE_STYLES = {
  full: { day: "numeric", month: "short", year: "numeric", ...CLOCK },
  brief: { day: "numeric", month: "short", ...CLOCK },
  day: { weekday: "short", day: "numeric", month: "short", year: "numeric" },
  date: { day: "numeric", month: "short" },
  dateWithYear: { day: "numeric", month: "short", year: "numeric" },
  year: { year: "numeric" },
  month: { month: "long", year: "numeric" },
  shortMonth: { month: "short" },
  numeric: { day: "2-digit", month: "2-digit", year: "numeric" },
} satisfies Record<string, Intl.DateTimeFormatOptions>;

const formats = new Map<string, Intl.DateTimeFormat>();

/** Cached, because creating a format is slow. Without `timeZone`, it uses the reader's zone. */
export function dateFormat(style: keyof typeof DATE_STYLES, timeZone?: string, locale = "en-GB"): Intl.DateTimeFormat {
  const key = `${style} ${timeZone} ${locale}`;
  const format = formats.get(key) ?? new Intl.DateTimeFormat(locale, { ...DATE_STYLES[style], timeZone });
  formats.set(key, format);
  return format;
}

/** A time, or a span of time. Its year is left out only when it is the year of `now`. */
export function formatMoment(
  { at, until }: { at: number; until?: number },
  now: number,
  timeZone?: string,
  locale?: string,
): string {
  const years = dateFormat("year", timeZone);
  const isThisYear = [at, until ?? at].every((time) => years.format(time) === years.format(now));
  const format = dateFormat(isThisYear ? "brief" : "full", timeZone, locale);
  return until === undefined ? format.format(at) : format.formatRange(at, until);
}

/** The pages are in English, so dates use the reader's English locale, such as en-US, if they have one. */
export const englishLocale = (languages: readonly string[]): string | undefined =>
  languages.find((language) => /^en(-[A-Z]{2})?$/.test(language));
