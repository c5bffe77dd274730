import * as z from "zod";
import { Repeat } from "../lib/schedule.ts";
import { Time } from "../lib/time.ts";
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
const Title = z.string().trim().min(1).max(200);
const Body = z.string().trim().min(1).max(10_000);
const ComponentIds = z.array(z.string()).max(500);
export const IncidentInput = z.strictObject({
  title: Title,
  body: Body,
  impact: Impact,
  components: ComponentIds.default([]),
  status: IncidentStatus.optional(),
  startedAt: Time.optional(),
  resolvedAt: Time.optional().describe("For an incident that is already over."),
  draft: z.boolean().default(false),
  notify: z.boolean().default(true),
});
export type IncidentInput = z.infer<typeof IncidentInput>;
export const UpdateInput = z.strictObject({
  status: IncidentStatus,
  body: Body,
  at: Time.optional(),
  notify: z.boolean().default(true),
});
export type UpdateInput = z.infer<typeof UpdateInput>;
export const IncidentPatch = z
  .strictObject({
    title: Title,
    impact: Impact,
    components: ComponentIds,
    startedAt: Time,
    resolvedAt: Time,
    draft: z.boolean().describe("false publishes a draft."),
    updates: z.array(z.strictObject({ id: z.string(), body: Body })).describe("Corrects the text of these updates."),
    notify: z.boolean(),
  })
  .partial();
export type IncidentPatch = z.infer<typeof IncidentPatch>;
export const OperatorIncident = Incident.extend({
  draft: z.boolean(),
  origin: z.enum(["automatic", "manual"]),
}).meta({ id: "OperatorIncident" });
export type OperatorIncident = z.infer<typeof OperatorIncident>;
/** Something that happened to an incident's targets shortly before it began. */
export const Precursor = z.object({
  type: z.enum(["deployment", "capacity"]),
  id: z.string(),
  cluster: z.string().optional(),
  at: Time,
  summary: z.string(),
});
export type Precursor = z.infer<typeof Precursor>;
export const MaintenanceInput = z.strictObject({
  title: Title,
  body: Body.optional(),
  components: ComponentIds.min(1),
  start: z.string().describe("A local time in `timeZone`, like 2027-01-09T02:00, or a time with an offset."),
  duration: z.string().describe("Like 2h or 1h30m."),
  timeZone: z.string().optional().describe("The page's zone by default."),
  repeat: Repeat.optional(),
  notify: z.boolean().optional(),
});
export type MaintenanceInput = z.infer<typeof MaintenanceInput>;
export const MaintenancePatch = MaintenanceInput.extend({ repeat: Repeat.nullable(), body: Body.nullable() }).partial();
export type MaintenancePatch = z.infer<typeof MaintenancePatch>;
export const MaintenanceUpdateInput = z.strictObject({
  status: Maintenance.shape.status.describe("`completed` ends the running occurrence now."),
  body: Body,
  notify: z.boolean().default(true),
});
export type MaintenanceUpdateInput = z.infer<typeof MaintenanceUpdateInput>;
const MaintenanceUpdate = z.object({
  occurrence: z.string(),
  status: Maintenance.shape.status,
  body: z.string(),
  at: Time,
});
export const MaintenanceWindow = z
  .object({
    ...MaintenanceInput.omit({ notify: true }).shape,
    id: z.string(),
    timeZone: z.string(),
    origin: z.enum(["config", "api"]),
    updatedAt: Time,
    updates: z.array(MaintenanceUpdate).optional().describe("Newest first."),
    next: z.object({ start: Time, end: Time }).optional().describe("The running or next occurrence."),
  })
  .meta({ id: "MaintenanceWindow" });
export type MaintenanceWindow = z.infer<typeof MaintenanceWindow>;
