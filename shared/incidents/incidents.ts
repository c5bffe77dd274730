import * as z from "zod";
import type { Status } from "../lib/status.ts";
import { iso, Time } from "../lib/time.ts";
import { AutomaticText, Subject } from "./automatic-text.ts";
import { Cause, Impact, type Incident, IncidentStatus, Origin, Period } from "./model.ts";

const StoredText = z.union([z.string(), AutomaticText]);

const StoredUpdate = z.object({
  id: z.string(),
  status: IncidentStatus,
  text: StoredText,
  at: Time,
  origin: Origin,
  author: z.string().optional(),
  postedAt: Time.optional(),
  /** Format 1 let an incident end at another time than the update that resolved it. This is that time. */
  endedAt: Time.optional(),
});
export type StoredUpdate = z.infer<typeof StoredUpdate>;

const ComponentPeriod = Period.extend({ component: z.string(), clusters: Subject.shape.clusters });
export type ComponentPeriod = z.infer<typeof ComponentPeriod>;

export const StoredIncident = z.object({
  id: z.string(),
  version: z.int(),
  origin: Origin,
  draft: z.boolean(),
  title: StoredText,
  impact: Impact,
  components: z.array(z.string()),
  /** The impact and components that it had before each change to them, oldest first. */
  earlier: z.array(z.object({ until: Time, impact: Impact, components: z.array(z.string()) })),
  startedAt: Time,
  /** When the public last saw it change. An internal note leaves this alone. */
  updatedAt: Time,
  /** Newest first. */
  updates: z.array(StoredUpdate).min(1),
  /** Internal notes. They are kept apart, so that no code that reads `updates` can publish one. */
  notes: z.array(StoredUpdate),
  // These three follow from `startedAt` and `updates`. Only `withTimeline` sets them.
  status: IncidentStatus,
  intervals: z.array(Period),
  resolvedAt: Time.optional(),
  /**
   * When each component's status came from monitoring. At other times, it comes from the incident's impact.
   * `clusters` is set for as long as the failure has reached only some of the component's regions.
   */
  monitored: z.array(ComponentPeriod),
  /** When an override decided a component's status, whatever the incident said. */
  overridden: z.array(ComponentPeriod),
  cause: z.array(Cause),
  /** The fields that a person has set, which monitoring must leave alone. */
  pinned: z.array(z.enum(["impact", "components", "draft"])),
});
export type StoredIncident = z.infer<typeof StoredIncident>;

/** As on Statuspage. */
export const STATUS_BY_IMPACT: Record<Impact, Status | undefined> = {
  none: undefined,
  minor: "degraded_performance",
  major: "partial_outage",
  critical: "major_outage",
};

export const isOpen = ({ resolvedAt }: Pick<Incident, "resolvedAt">): boolean => resolvedAt === undefined;

/** Sorts by start, and is unique. */
export const incidentKey = ({ startedAt, id }: Pick<Incident, "startedAt" | "id">): string => `${startedAt}/${id}`;

/** The ids of the components whose status comes from monitoring right now. */
export const monitoredComponents = ({ monitored }: StoredIncident): string[] =>
  monitored.flatMap(({ component, end }) => (end === undefined ? component : []));

/** Monitoring may resolve an incident until a person posts to it, or adds a component that monitoring did not. */
export function resolvesItself(incident: StoredIncident): boolean {
  const monitored = monitoredComponents(incident);
  return (
    isOpen(incident) &&
    incident.origin === "automatic" &&
    // Withdrawing one component's false alarm is a person's act, but not a post: its text is a code.
    !incident.updates.some(({ origin, text }) => origin === "manual" && typeof text === "string") &&
    incident.components.every((id) => monitored.includes(id))
  );
}

/** Ends those of the periods that are still running, or only those that `test` picks. */
export const endPeriods = (
  periods: readonly ComponentPeriod[],
  end: string,
  test: (component: string) => boolean = () => true,
): ComponentPeriod[] => periods.map((period) => (!period.end && test(period.component) ? { ...period, end } : period));

/** Changes the impact or the components from now on, and remembers what they were until now. */
export function withScope(
  incident: StoredIncident,
  { impact, components }: Pick<StoredIncident, "impact" | "components">,
  now: number,
): StoredIncident {
  if (impact === incident.impact && components.join() === incident.components.join()) return incident;
  const before = { until: iso(now), impact: incident.impact, components: incident.components };
  return { ...incident, impact, components, earlier: [...incident.earlier, before] };
}

/** Marks a change that the public can see. */
export const revised = (incident: StoredIncident, now: number): StoredIncident => ({
  ...incident,
  version: incident.version + 1,
  updatedAt: iso(now),
});
