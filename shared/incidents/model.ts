import * as z from "zod";
import { PageQuery } from "../lib/paging.ts";
import { Time } from "../lib/time.ts";

export const IncidentStatus = z.enum(["investigating", "identified", "monitoring", "resolved", "postmortem"]);
export type IncidentStatus = z.infer<typeof IncidentStatus>;

export const Impact = z.enum(["none", "minor", "major", "critical"]);
export type Impact = z.infer<typeof Impact>;

/** A stretch of time that has no `end` while it lasts. */
export const Period = z.object({ start: Time, end: Time.optional() });
export type Period = z.infer<typeof Period>;

const Update = z.object({ id: z.string(), status: IncidentStatus, body: z.string().describe("Markdown."), at: Time });

export const Incident = z
  .object({
    id: z.string(),
    title: z.string(),
    status: IncidentStatus,
    impact: Impact,
    components: z.array(z.string()).describe("Component ids."),
    startedAt: Time,
    resolvedAt: Time.optional(),
    intervals: z.array(Period).optional().describe("Each time it was open, oldest first. Only if it was reopened."),
    updatedAt: Time,
    updates: z.array(Update).describe("Newest first."),
  })
  .meta({ id: "Incident" });
export type Incident = z.infer<typeof Incident>;

export const Origin = z.enum(["automatic", "manual"]);

export const Cause = z.object({ component: z.string(), cluster: z.string().optional(), reason: z.string(), at: Time });
export type Cause = z.infer<typeof Cause>;

export const OperatorUpdate = Update.extend({
  origin: Origin.describe("Whether monitoring or a person posted it."),
  author: z.string().optional().describe("The person or token that posted it."),
  postedAt: Time.optional().describe("When it was really posted. Corrections to `at` never change this."),
  internal: z.literal(true).optional().describe("A note that only operators see."),
});
export type OperatorUpdate = z.infer<typeof OperatorUpdate>;

export const OperatorIncident = Incident.extend({
  updates: z.array(OperatorUpdate).describe("Newest first, with internal notes."),
  draft: z.boolean(),
  origin: Origin,
  version: z.int().describe("Rises with each change. Send it back with an update or an edit."),
  cause: z.array(Cause).describe("What was observed when it opened or grew."),
  resolvesItself: z.boolean().describe("Monitoring will resolve it when its components recover."),
}).meta({ id: "OperatorIncident" });
export type OperatorIncident = z.infer<typeof OperatorIncident>;

export const IncidentQuery = PageQuery.extend({
  open: z.enum(["true", "false"]).optional().describe("Only those that are not resolved, or only those that are."),
});
export type IncidentQuery = z.infer<typeof IncidentQuery>;

export const Title = z.string().trim().min(1).max(200);
export const MarkdownBody = z.string().trim().min(1).max(10_000);
export const ComponentIds = z.array(z.string()).max(500);

export const SeenVersion = z
  .int()
  .describe("The `version` that you last saw. If it has changed since, the answer is 409.");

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
  status: IncidentStatus.optional().describe("Needed, except on an internal note, where it is ignored."),
  body: MarkdownBody,
  at: Time.optional(),
  internal: z.boolean().optional().describe("Only operators see it. It changes no status."),
  version: SeenVersion.optional(),
  notify: z.boolean().default(true),
});
export type UpdateInput = z.infer<typeof UpdateInput>;

export const IncidentPatch = z
  .strictObject({
    title: Title,
    impact: Impact,
    components: ComponentIds,
    retroactive: z
      .boolean()
      .describe("On an open incident, applies impact and components from its start, not from now."),
    startedAt: Time,
    resolvedAt: Time,
    draft: z.boolean().describe("false publishes a draft."),
    updates: z
      .array(z.strictObject({ id: z.string(), body: MarkdownBody.optional(), at: Time.optional() }))
      .describe("Corrects the text or the time of these updates."),
    version: SeenVersion,
    notify: z.boolean(),
  })
  .partial();
export type IncidentPatch = z.infer<typeof IncidentPatch>;

/** Something that happened to an incident's targets shortly before it began. */
export const Precursor = z.object({
  type: z.enum(["deployment", "capacity"]),
  id: z.string(),
  cluster: z.string().optional(),
  at: Time,
  summary: z.string(),
});
export type Precursor = z.infer<typeof Precursor>;

/** Prepared text for an incident or an update, from `templates` in the config. */
export const IncidentTemplate = z.object({
  name: z.string(),
  body: z.string(),
  status: IncidentStatus.optional(),
  title: z.string().optional(),
  impact: Impact.optional(),
});
export type IncidentTemplate = z.infer<typeof IncidentTemplate>;
