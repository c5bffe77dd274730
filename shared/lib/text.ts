/** Replaces what XML and iCalendar cannot hold at all: control characters, half a surrogate pair, non-characters. */
export const printable = (text: string): string => text.replace(/(?![\t\n\r])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, "\uFFFD");

/** in_progress becomes In progress. */
export const humanize = (value: string): string => value.charAt(0).toUpperCase() + value.slice(1).replaceAll("_", " ");

export const plural = (count: number, one: string, many = `${one}s`): string =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
