import * as z from "zod";

/** From best to worst, as the page ranks them. */
export const Status = z
  .enum(["operational", "under_maintenance", "unknown", "degraded_performance", "partial_outage", "major_outage"])
  .meta({ id: "Status" });
export type Status = z.infer<typeof Status>;

export const STATUS_WORDS: Record<Status, string> = {
  operational: "Operational",
  under_maintenance: "Under maintenance",
  unknown: "Unknown",
  degraded_performance: "Degraded performance",
  partial_outage: "Partial outage",
  major_outage: "Major outage",
};

const rank = (status: Status) => Status.options.indexOf(status);

export const worse = (a: Status, b: Status): Status => (rank(b) > rank(a) ? b : a);

/** Nothing to go by is unknown, not operational. */
export const worst = (statuses: readonly Status[]): Status =>
  statuses.length > 0 ? statuses.reduce(worse) : "unknown";

export const isFailing = (status: Status): boolean => rank(status) > rank("unknown");

export const Time = z.iso.datetime({ offset: true });

export const IncidentStatus = z.enum(["investigating", "identified", "monitoring", "resolved", "postmortem"]);
export type IncidentStatus = z.infer<typeof IncidentStatus>;

export const Impact = z.enum(["none", "minor", "major", "critical"]);
export type Impact = z.infer<typeof Impact>;

export const Incident = z
  .object({
    id: z.string(),
    title: z.string(),
    status: IncidentStatus,
    impact: Impact,
    components: z.array(z.string()).describe("Component ids."),
    startedAt: Time,
    resolvedAt: Time.optional(),
    updatedAt: Time,
    updates: z
      .array(z.object({ id: z.string(), status: IncidentStatus, body: z.string().describe("Markdown."), at: Time }))
      .describe("Newest first."),
  })
  .meta({ id: "Incident" });
export type Incident = z.infer<typeof Incident>;

export const Repeat = z.enum(["daily", "weekly"]);

/** One occurrence of a maintenance window. */
export const Maintenance = z
  .object({
    id: z.string().describe("Stable for this occurrence."),
    title: z.string(),
    body: z.string().optional().describe("Markdown."),
    status: z.enum(["scheduled", "in_progress", "completed"]),
    components: z.array(z.string()),
    start: Time,
    end: Time,
    updatedAt: Time,
  })
  .meta({ id: "Maintenance" });
export type Maintenance = z.infer<typeof Maintenance>;

export const PublicComponent = z
  .object({
    id: z.string(),
    name: z.string(),
    group: z.string().optional(),
    description: z.string().optional(),
    status: Status,
    asReported: z.literal(true).optional().describe("Paralus says so, and nothing was observed directly."),
    capacity: z
      .object({ cpu: z.number(), memory: z.number() })
      .optional()
      .describe("Requests as a rounded percentage of allocatable."),
  })
  .meta({ id: "Component" });
export type PublicComponent = z.infer<typeof PublicComponent>;

export const StatusReport = z
  .object({
    status: Status,
    updatedAt: Time,
    components: z.array(PublicComponent),
    incidents: z.array(Incident).describe("Unresolved, newest first."),
    maintenance: z.array(Maintenance).describe("Running, and the next occurrence of each window."),
  })
  .meta({ id: "StatusReport" });
export type StatusReport = z.infer<typeof StatusReport>;

const Uptime = z.object({
  uptime: z.number().optional().describe("From 0 to 1, rounded down. Absent when nothing was observed."),
  coverage: z.number().describe("The observed share of the time."),
});
export type Uptime = z.infer<typeof Uptime>;

export const UptimeDay = Uptime.extend({ date: z.iso.date(), status: Status });
export type UptimeDay = z.infer<typeof UptimeDay>;

export const UptimeReport = z
  .object({ components: z.array(Uptime.extend({ id: z.string(), days: z.array(UptimeDay) })) })
  .meta({ id: "UptimeReport" });
export type UptimeReport = z.infer<typeof UptimeReport>;

/** The page's own text and look, all of it from the config. */
export interface Branding {
  title: string;
  description?: string;
  notice?: string;
  url?: string;
  logo?: string;
  accent?: string;
  links: { title: string; url: string }[];
  timeZone: string;
}

/** Everything that an anonymous visitor may learn, as it stands at one moment. */
export interface PublicView {
  page: Branding;
  /** Milliseconds between refreshes, and until data is too old to trust. */
  refresh: number;
  staleAfter: number;
  report: StatusReport;
  /** Resolved ones too, newest first. */
  incidents: Incident[];
  /** Past, running and coming occurrences, by start. */
  maintenance: Maintenance[];
  uptime(days: number): UptimeReport;
}
