import { publishedHistory } from "../incidents/downtime.ts";
import { fromWallClock } from "../lib/wall-clock.ts";
import { openSpan } from "../status/component-state.ts";
import type { StatusSpan } from "../status/uptime.ts";
import type { Evaluation, JournalState } from "./state.ts";

/** A component's whole history up to an evaluation, with no overlaps. The evaluation need not have been stored. */
export function componentHistory(
  id: string,
  state: Pick<JournalState, "config" | "spansOf" | "incidents">,
  { components, history, now }: Evaluation,
): StatusSpan[] {
  const current = components.find((component) => component.id === id)?.state;
  // One millisecond more, so that a span which begins now is not empty and a reader can extend it.
  const open = current && openSpan(current, now + 1);
  const recorded = [...state.spansOf(id), ...(history.get(id) ?? []), ...(open ? [open] : [])];
  const date = state.config.components.find((component) => component.id === id)?.monitoredSince;
  const monitoredSince = date === undefined ? undefined : fromWallClock(Date.parse(date), state.config.timeZone);
  return publishedHistory({ id, monitoredSince }, recorded, [...state.incidents.values()], now + 1);
}
