import * as z from "zod";
import { Repeat } from "../lib/schedule.ts";
import { Time } from "../lib/time.ts";
import { ComponentIds, MarkdownBody, SeenVersion, Title } from "./model.ts";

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
  announce: z
    .boolean()
    .optional()
    .describe("Sends a message when each occurrence starts and ends. True unless it is created with `notify: false`."),
  notify: z.boolean().optional(),
});
export type MaintenanceInput = z.infer<typeof MaintenanceInput>;

export const MaintenancePatch = MaintenanceInput.extend({
  repeat: Repeat.nullable(),
  body: MarkdownBody.nullable(),
  version: SeenVersion,
}).partial();
export type MaintenancePatch = z.infer<typeof MaintenancePatch>;

export const MaintenanceUpdateInput = z.strictObject({
  status: Maintenance.shape.status.describe("`completed` ends the running occurrence now."),
  body: MarkdownBody,
  version: SeenVersion.optional(),
  notify: z.boolean().default(true),
});
export type MaintenanceUpdateInput = z.infer<typeof MaintenanceUpdateInput>;

export const SkipInput = z.strictObject({
  date: z.iso.date().describe("The date on which the occurrence would start, in the window's zone."),
  version: SeenVersion.optional(),
  notify: z.boolean().optional(),
});
export type SkipInput = z.infer<typeof SkipInput>;

export const CancelQuery = z.object({
  erase: z.stringbool().optional().describe("Also removes its past occurrences from History and the calendar."),
});
export type CancelQuery = z.infer<typeof CancelQuery>;

const Times = z.object({ start: Time, end: Time });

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
    version: z.int().describe("Rises with each change. Send it back with an update, a skip or an edit."),
    skipped: z.array(z.iso.date()).optional().describe("The coming dates on which it does not take place."),
    next: Times.optional().describe("The running or next occurrence."),
    last: Times.optional().describe("The latest occurrence that is over."),
    upcoming: z
      .array(Times.extend({ date: z.iso.date() }))
      .optional()
      .describe("If it repeats: up to ten occurrences that have not started."),
  })
  .meta({ id: "MaintenanceWindow" });
export type MaintenanceWindow = z.infer<typeof MaintenanceWindow>;
