import * as z from "zod";
import { Repeat } from "../lib/schedule.ts";
import { Time } from "../lib/time.ts";
import { ComponentIds, MarkdownBody, Title } from "./model.ts";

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

export const MaintenanceInput = z.strictObject({
  title: Title,
  body: MarkdownBody.optional(),
  components: ComponentIds.min(1),
  start: z.string().describe("A local time in `timeZone`, like 2027-01-09T02:00, or a time with an offset."),
  duration: z.string().describe("Like 2h or 1h30m."),
  timeZone: z.string().optional().describe("The page's zone by default."),
  repeat: Repeat.optional(),
  notify: z.boolean().optional(),
});
export type MaintenanceInput = z.infer<typeof MaintenanceInput>;

export const MaintenancePatch = MaintenanceInput.extend({
  repeat: Repeat.nullable(),
  body: MarkdownBody.nullable(),
}).partial();
export type MaintenancePatch = z.infer<typeof MaintenancePatch>;

export const MaintenanceUpdateInput = z.strictObject({
  status: Maintenance.shape.status.describe("`completed` ends the running occurrence now."),
  body: MarkdownBody,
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
