import { groupBy, sortBy, unique } from "../../shared/lib/collections.ts";
import { flatten, type StatusSpan } from "../../shared/status/uptime.ts";
import type { SourceComponent, SourceIncident } from "./model.ts";

const ENDED = ["resolved", "postmortem", "completed"];

/** When it ended for the last time. Undefined while it lasts. */
export function endOf({ status, incident_updates: updates, resolved_at, created_at }: SourceIncident) {
  if (!ENDED.includes(status)) return undefined;
  const lastOpen = updates.findLastIndex((update) => !ENDED.includes(update.status));
  const closing = updates[lastOpen + 1];
  // A postmortem is written days later, so its time says nothing about the end.
  if (closing && closing.status !== "postmortem") return closing.at;
  return Math.max(resolved_at ?? closing?.at ?? created_at, updates[lastOpen]?.at ?? 0);
}

/** An incident that was entered afterwards has updates from before it was created. */
export const startOf = (incident: SourceIncident): number =>
  Math.min(
    incident.started_at ?? incident.created_at,
    incident.incident_updates[0]?.at ?? Number.POSITIVE_INFINITY,
    endOf(incident) ?? Number.POSITIVE_INFINITY,
  );

/** Statuspage's ids of every component that it ever named. */
export const componentsNamedBy = ({ components, incident_updates }: SourceIncident): string[] =>
  unique([...components, ...incident_updates.flatMap((update) => update.affected_components.map(({ code }) => code))]);

export interface RebuiltHistory {
  spans: StatusSpan[];
  /** When it took the status that an unfinished incident still gives it. That span is not among `spans`. */
  unfinishedSince?: number;
}

/**
 * Each component's status over time, by Statuspage's id. The API has no such list, so it is rebuilt from the status that
 * each update set. That status lasts until the next update sets another, or until every incident that set it is over.
 */
export function rebuildHistories(
  components: readonly SourceComponent[],
  incidents: readonly SourceIncident[],
  now: number,
): Map<string, RebuiltHistory> {
  const allChanges = incidents.flatMap((incident) => {
    const incidentEnd = endOf(incident) ?? Number.POSITIVE_INFINITY;
    return (
      incident.incident_updates
        // A postmortem, or the announcement of maintenance, only repeats the status that its components have by then.
        .filter(({ status, at }) => status !== "scheduled" && at <= Math.min(now, incidentEnd))
        .flatMap(({ at, affected_components }) =>
          affected_components.flatMap(({ code, new_status: status }) =>
            status ? { code, status, at, incidentEnd } : [],
          ),
        )
    );
  });
  const byComponent = groupBy(allChanges, ({ code }) => code);

  return new Map(
    components.map((component) => {
      // If one incident ends just as another begins, the end comes first.
      const changes = sortBy(
        byComponent.get(component.id) ?? [],
        ({ at }) => at,
        ({ at, incidentEnd }) => (at === incidentEnd ? 0 : 1),
      );
      let explainedUntil = 0;
      const spans = changes.map(({ status, at, incidentEnd }, index): StatusSpan => {
        explainedUntil = status === "operational" ? 0 : Math.max(explainedUntil, incidentEnd);
        return { status, start: at, end: Math.min(explainedUntil, changes[index + 1]?.at ?? Number.POSITIVE_INFINITY) };
      });
      // An import never changes a row, so a span is stored only once its end is known.
      const unfinishedSince = spans.find(({ end }) => end > now)?.start;
      const finished = spans.filter(({ end }) => end <= now);

      const start = Math.min(component.start_date ?? component.created_at ?? now, changes[0]?.at ?? now);
      // A status that was set with no incident is in no update. All that is known is when the component last changed.
      const isOperational = (component.status || "operational") === "operational";
      const end = unfinishedSince ?? (isOperational ? now : Math.min(now, component.updated_at ?? now));
      return [component.id, { spans: flatten([{ status: "operational", start, end }, ...finished]), unfinishedSince }];
    }),
  );
}
