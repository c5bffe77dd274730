import { isDefined } from "../collections.ts";
import type { PublicView } from "../status/model.ts";

/** Replaces what XML and iCalendar cannot hold at all: control characters, half a surrogate pair, non-characters. */
export const printable = (text: string): string => text.replace(/(?![\t\n\r])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, "\uFFFD");

/** in_progress becomes In progress. */
export const inWords = (value: string): string => value.charAt(0).toUpperCase() + value.slice(1).replaceAll("_", " ");

export const incidentUrl = (base: string, id: string): string => `${base}/incidents/${encodeURIComponent(id)}`;

/** A component that has left the page has no name, and is left out. */
export const componentNames = ({ report }: PublicView, ids: readonly string[]): string[] =>
  ids.map((id) => report.components.find((component) => component.id === id)?.name).filter(isDefined);
