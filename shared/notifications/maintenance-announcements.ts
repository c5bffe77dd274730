import type { EvaluatedComponent } from "../incidents/evaluate.ts";
import { maintenanceAt, type Occurrence, type StoredOccurrence } from "../incidents/occurrences.ts";
import { DAY } from "../lib/time.ts";
import type { Announcement, Notice } from "./notice.ts";

export interface MaintenanceEvent {
  type: Extract<Notice["type"], `maintenance.${string}`>;
  occurrence: Occurrence;
  /** The text of the update that was posted. */
  news?: string;
}

/** Only operators hear of private components, and of a window that has no others. */
export function announceMaintenance(
  { type, occurrence, news }: MaintenanceEvent,
  components: readonly EvaluatedComponent[],
  now: number,
): Announcement {
  const affected = components.filter(({ id }) => occurrence.components.includes(id));
  const notice = (named: EvaluatedComponent[]): Notice => ({
    type,
    news,
    maintenance: { ...maintenanceAt(occurrence, now), components: named.map(({ id }) => id) },
    componentNames: named.map(({ name }) => name),
  });
  const shown = affected.filter((component) => component.public);
  return { operators: notice(affected), public: shown.length > 0 ? notice(shown) : undefined };
}

/** An end is news only if the start was seen, and only for a day: a restored backup may hold one from long ago. */
export function startsAndEnds(
  changed: readonly StoredOccurrence[],
  stored: ReadonlyMap<string, StoredOccurrence>,
  now: number,
): MaintenanceEvent[] {
  return changed.flatMap((occurrence): MaintenanceEvent[] => {
    const wasRunning = stored.get(occurrence.id)?.status === "in_progress";
    if (!occurrence.announce) return [];
    if (occurrence.status === "in_progress") return wasRunning ? [] : [{ type: "maintenance.started", occurrence }];
    return wasRunning && now - Date.parse(occurrence.end) < DAY ? [{ type: "maintenance.completed", occurrence }] : [];
  });
}
