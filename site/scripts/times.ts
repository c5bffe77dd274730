import { dateFormat, englishLocale, formatAge } from "../../shared/public/views/parts/format.ts";

export const locale = englishLocale(navigator.languages);

/** Rewrites the server's times for the reader's zone. */
export function localizeTimes(root: Document, selector: string, now: number) {
  for (const time of root.querySelectorAll<HTMLTimeElement>(selector)) {
    const { format, until } = time.dataset;
    const at = Date.parse(time.dateTime);
    const dates = dateFormat(format === "brief" ? "brief" : "full", undefined, locale);
    const text = until ? dates.formatRange(at, Date.parse(until)) : dates.format(at);
    time.textContent = format === "age" ? formatAge(now - at) : text;
    if (format === "age") time.title = text;
  }
}
