import * as z from "zod";
import { Maintenance } from "../../incidents/maintenance-model.ts";
import { Impact, IncidentStatus } from "../../incidents/model.ts";
import { Status } from "../../lib/status.ts";
import { Time } from "../../lib/time.ts";

const Page = z
  .object({ id: z.string(), name: z.string(), url: z.string(), time_zone: z.string(), updated_at: Time })
  .meta({ id: "StatuspagePage" });

export const Rollup = z.object({ indicator: Impact, description: z.string() }).meta({ id: "StatuspageStatus" });
export type Rollup = z.infer<typeof Rollup>;

export const StatuspageComponent = z
  .object({
    id: z.string(),
    name: z.string(),
    status: Status.exclude(["unknown"]).describe("An unknown status is sent as degraded_performance."),
    description: z.string().nullable(),
    position: z.int(),
    page_id: z.string(),
    group: z.boolean(),
    group_id: z.string().nullable(),
    components: z.array(z.string()).optional().describe("A group's members."),
    showcase: z.boolean(),
    only_show_if_degraded: z.boolean(),
    start_date: z.null(),
    created_at: Time,
    updated_at: Time,
  })
  .meta({ id: "StatuspageComponent" });
export type StatuspageComponent = z.infer<typeof StatuspageComponent>;

const Update = z
  .object({
    id: z.string(),
    incident_id: z.string(),
    status: z.enum([...IncidentStatus.options, ...Maintenance.shape.status.options]),
    body: z.string(),
    created_at: Time,
    updated_at: Time,
    display_at: Time,
    deliver_notifications: z.boolean(),
    affected_components: z.null(),
    custom_tweet: z.null(),
    tweet_id: z.null(),
  })
  .meta({ id: "StatuspageUpdate" });
export type Update = z.infer<typeof Update>;

export const StatuspageIncident = z
  .object({
    id: z.string(),
    name: z.string(),
    status: IncidentStatus,
    impact: Impact,
    page_id: z.string(),
    shortlink: z.string(),
    created_at: Time,
    updated_at: Time,
    started_at: Time,
    monitoring_at: Time.nullable(),
    resolved_at: Time.nullable(),
    incident_updates: z.array(Update),
    components: z.array(StatuspageComponent),
  })
  .meta({ id: "StatuspageIncident" });
export type StatuspageIncident = z.infer<typeof StatuspageIncident>;

export const ScheduledMaintenance = StatuspageIncident.extend({
  status: Maintenance.shape.status,
  impact: z.literal("maintenance"),
  scheduled_for: Time,
  scheduled_until: Time,
}).meta({ id: "StatuspageMaintenance" });
export type ScheduledMaintenance = z.infer<typeof ScheduledMaintenance>;

export const Summary = z.object({
  page: Page,
  status: Rollup,
  components: z.array(StatuspageComponent),
  incidents: z.array(StatuspageIncident),
  scheduled_maintenances: z.array(ScheduledMaintenance),
});
export type Summary = z.infer<typeof Summary>;
