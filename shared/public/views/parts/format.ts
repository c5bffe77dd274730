import { DAY, HOUR, MINUTE, SECOND } from "../../../lib/durations.ts";

const percentFormats = new Map<string, Intl.NumberFormat>();

export function percentInLocale(percent: number, locale = "en-GB", digits = 0): string {
  const key = locale + digits;
  const format =
    percentFormats.get(key) ?? new Intl.NumberFormat(locale, { style: "percent", minimumFractionDigits: digits });
  percentFormats.set(key, format);
  return format.format(percent / 100);
}

/** Rounded down, so that only a perfect record reads 100%. The epsilon undoes binary error, as in 0.57 * 10,000. */
export const formatUptime = (fraction: number, locale?: string): string =>
  fraction >= 1
    ? percentInLocale(100, locale)
    : percentInLocale(Math.min(9999, Math.floor(fraction * 10_000 + 1e-6)) / 100, locale, 2);

const UNIT_SYMBOLS = { days: "d", hours: "h", minutes: "min", seconds: "s" };
type Unit = keyof typeof UNIT_SYMBOLS;

/** In at most two units: "45 s", "12 min", "2 h 5 min", "3 d 4 h". */
export function formatDuration(ms: number, write = (count: number, unit: Unit) => `${count} ${UNIT_SYMBOLS[unit]}`) {
  const pair = (large: number, largeUnit: Unit, small: number, smallUnit: Unit) => {
    const rest = Math.floor((ms % large) / small);
    return `${write(Math.floor(ms / large), largeUnit)}${rest > 0 ? ` ${write(rest, smallUnit)}` : ""}`;
  };
  if (ms >= DAY) return pair(DAY, "days", HOUR, "hours");
  if (ms >= HOUR) return pair(HOUR, "hours", MINUTE, "minutes");
  if (ms >= MINUTE) return write(Math.floor(ms / MINUTE), "minutes");
  return write(Math.max(0, Math.floor(ms / SECOND)), "seconds");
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

/** The reader's own variety of a page's language, such as en-US or pt-PT, if they have one. */
export const readerLocale = (language: string, wanted: readonly string[]): string | undefined =>
  wanted.find((tag) => tag.replace(/-[A-Z]{2}$/, "") === language);
