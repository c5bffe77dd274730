import * as z from "zod";
import { Time } from "../lib/time.ts";

export type { Maintenance } from "./maintenance-model.ts";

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

export const Title = z.string().trim().min(1).max(200);
export const MarkdownBody = z.string().trim().min(1).max(10_000);
export const ComponentIds = z.array(z.string()).max(500);

export const IncidentInput = z.strictObject({
  title: Title,
  body: MarkdownBody,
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
  body: MarkdownBody,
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
    updates: z
      .array(z.strictObject({ id: z.string(), body: MarkdownBody }))
      .describe("Corrects the text of these updates."),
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
