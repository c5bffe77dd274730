import { publishedHistory } from "../incidents/downtime.ts";
import { isOpen, type StoredIncident } from "../incidents/incidents.ts";
import { DAY } from "../lib/time.ts";
import { fromWallClock } from "../lib/wall-clock.ts";
import { type ComponentState, openSpan } from "../status/component-state.ts";
import type { StatusSpan } from "../status/uptime.ts";
import type { Evaluation, JournalState } from "./state.ts";

/** A component's history as it was last worked out, and the values that it was worked out from. */
interface KnownHistory {
  inputs: unknown[];
  now: number;
  spans: StatusSpan[];
}

/** By component id. It only saves work: the result is the same with an empty one. */
export type HistoryCache = Map<string, KnownHistory>;

type Stored = Pick<JournalState, "config" | "spansOf" | "incidents" | "historyCache">;
type Moment = Pick<Evaluation, "history" | "now"> & { components: readonly { id: string; state: ComponentState }[] };

/** Gives each component's whole history up to an evaluation, with no overlaps. The evaluation need not have been stored. */
export function componentHistories(stored: Stored, { components, history, now }: Moment): (id: string) => StatusSpan[] {
  const { config, historyCache } = stored;
  const states = new Map(components.map(({ id, state }) => [id, state]));
  const dates = new Map(config.components.map(({ id, monitoredSince }) => [id, monitoredSince]));
  let byComponent: Map<string, StoredIncident[]> | undefined;

  return (id) => {
    byComponent ??= incidentsByComponent(stored.incidents.values());
    const incidents = byComponent.get(id) ?? [];
    const [state, date, finished] = [states.get(id), dates.get(id), stored.spansOf(id)];
    // One millisecond more, so that a span which begins now is not empty and a reader can extend it.
    const open = state && openSpan(state, now + 1);
    const justEnded = history.get(id) ?? [];
    const isSteady = justEnded.length === 0 && (!open || open.status === "operational") && !incidents.some(isOpen);
    // The day is an input because the oldest day that counts moves on at midnight.
    const inputs = [config, finished, open?.start, Math.floor(now / DAY), ...incidents];
    const known = isSteady ? historyCache?.get(id) : undefined;
    const extended = known && isSame(known.inputs, inputs) && extend(known, open, now);
    if (extended) return extended;

    const monitoredSince = date === undefined ? undefined : fromWallClock(Date.parse(date), config.timeZone);
    const recorded = [...finished, ...justEnded, ...(open ? [open] : [])];
    const spans = publishedHistory({ id, monitoredSince, retention: config.retention }, recorded, incidents, now + 1);
    if (isSteady) historyCache?.set(id, { inputs, now, spans });
    return spans;
  };
}

const isSame = (a: unknown[], b: unknown[]) => a.length === b.length && a.every((each, index) => each === b[index]);

/** While nothing happens to a component, time only makes its last span longer. Undefined if that does not hold. */
function extend({ spans, now: then }: KnownHistory, open: StatusSpan | undefined, now: number) {
  const last = spans.at(-1);
  if (!last || now < then) return undefined;
  if (!open) return last.end <= then ? spans : undefined;
  const isGrowing = last.status === open.status && last.end === then + 1 && open.end === now + 1;
  if (!isGrowing || last.beforeMonitoring) return undefined;
  // `with` takes many times as long as `slice` in V8, and each step copies the history of every component.
  const extended = spans.slice();
  extended[spans.length - 1] = { ...last, end: open.end };
  return extended;
}

/** Each incident under every component that it names, once named, or was opened for. */
function incidentsByComponent(incidents: Iterable<StoredIncident>): Map<string, StoredIncident[]> {
  const groups = new Map<string, StoredIncident[]>();
  for (const incident of incidents) {
    const add = (id: string) => {
      const group = groups.get(id);
      if (!group) groups.set(id, [incident]);
      else if (group.at(-1) !== incident) group.push(incident);
    };
    for (const { components } of [incident, ...incident.earlier]) components.forEach(add);
    for (const { component } of incident.monitored) add(component);
  }
  return groups;
}
