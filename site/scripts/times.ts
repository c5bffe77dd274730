import { dateFormat, englishLocale, formatAge, formatMoment } from "../../shared/public/views/parts/format.ts";

export const locale = englishLocale(navigator.languages);

/** Rewrites the server's times for the reader's zone. */
export function localizeTimes(root: Document, selector: string, now: number) {
  for (const time of root.querySelectorAll<HTMLTimeElement>(selector)) {
    const { format, until } = time.dataset;
    const at = Date.parse(time.dateTime);
    const text =
      format === "brief"
        ? formatMoment({ at, until: until ? Date.parse(until) : undefined }, now, undefined, locale)
        : dateFormat("full", undefined, locale).format(at);
    time.textContent = format === "age" ? formatAge(now - at) : text;
    if (format === "age") time.title = text;
  }
}
