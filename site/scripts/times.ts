import { DAY, HOUR, MINUTE, SECOND } from "../../shared/lib/durations.ts";
import { dateFormat, formatAge, formatMoment, readerLocale } from "../../shared/public/views/parts/format.ts";

/** The few words that the server translated for the scripts, and its locale. */
export const words = document.getElementById("page")?.dataset ?? {};

const language = document.documentElement.lang;
export const locale = readerLocale(language, navigator.languages) ?? words.locale;

const UNITS = [
  ["day", DAY],
  ["hour", HOUR],
  ["minute", MINUTE],
] as const;
const relative = new Intl.RelativeTimeFormat(locale, { style: "short" });

/** English has the same short units as the rest of the page. The browser knows the words of the other languages. */
function ageInWords(ms: number): string {
  if (language === "en") return formatAge(ms);
  const [unit, length] = UNITS.find(([, each]) => ms >= each) ?? ["second", SECOND];
  return relative.format(-Math.max(0, Math.floor(ms / length)), unit);
}

/** Rewrites the server's times for the reader's zone. */
export function localizeTimes(root: Document, selector: string, now: number) {
  for (const time of root.querySelectorAll<HTMLTimeElement>(selector)) {
    const { format, until } = time.dataset;
    const at = Date.parse(time.dateTime);
    const text =
      format === "brief"
        ? formatMoment({ at, until: until ? Date.parse(until) : undefined }, now, undefined, locale)
        : dateFormat("full", undefined, locale).format(at);
    time.textContent = format === "age" ? ageInWords(now - at) : text;
    if (format === "age") time.title = text;
  }
}
