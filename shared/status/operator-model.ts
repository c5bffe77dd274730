import * as z from "zod";
import { ResourceRef } from "../kubernetes/object.ts";
import { Labels } from "../kubernetes/selectors.ts";
import { KindCoverage } from "../resources/inventory.ts";
import { Impact, Incident, IncidentStatus, Maintenance, PublicComponent, Repeat, Status, Time } from "./model.ts";

export const Connection = z.enum(["connected", "syncing", "unreachable", "pending", "removing", "unknown"]);
export type Connection = z.infer<typeof Connection>;

const Share = z.object({ requested: z.string(), allocatable: z.string(), percent: z.number() });

/** A cluster's headline figures. What was not observed is absent. */
export const ClusterFigures = z.object({
  nodes: z
    .object({
      total: z.number(),
      ready: z.number(),
      inTransition: z.number().describe("Joining or being drained."),
    })
    .optional(),
  cpu: Share.optional(),
  memory: Share.optional(),
  pendingPods: z.number().optional(),
});
export type ClusterFigures = z.infer<typeof ClusterFigures>;

export const ClusterSummary = ClusterFigures.extend({
  name: z.string(),
  publicName: z.string().optional(),
  labels: Labels,
  connection: Connection,
  source: z.enum(["direct", "paralus", "none"]).describe("What `connection` rests on."),
  asOf: Time.optional(),
  stale: z.boolean(),
  error: z.string().optional(),
  version: z.string().optional(),
  project: z.string().optional(),
  location: z.string().optional(),
  probe: z.object({ up: z.boolean(), reason: z.string() }).optional(),
  attention: z.array(z.string()).describe("What an operator should look at, worst first."),
  coverage: z
    .array(KindCoverage.extend({ group: z.string(), kind: z.string(), asOf: Time.optional() }))
    .describe("Each kind that the cluster serves."),
}).meta({ id: "Cluster" });
export type ClusterSummary = z.infer<typeof ClusterSummary>;

export const TargetState = z.enum(["up", "degraded", "down", "unknown"]);
export type TargetState = z.infer<typeof TargetState>;

export const TargetReport = z.object({
  name: z.string(),
  cluster: z.string().optional(),
  ref: ResourceRef.optional(),
  state: TargetState,
  reason: z.string(),
  decisive: z.boolean().optional(),
  idle: z.boolean().optional().describe("Scaled to zero, and so ignored unless every target is."),
});
export type TargetReport = z.infer<typeof TargetReport>;

export const OverrideInput = z.strictObject({ status: Status, until: Time, reason: z.string().trim().min(1).max(500) });
export const Override = z.object({ ...OverrideInput.shape, by: z.string() });
export type Override = z.infer<typeof Override>;

export const ComponentReport = PublicComponent.extend({
  public: z.boolean(),
  origin: z.enum(["config", "discovery", "cluster"]),
  observed: Status.describe("Before damping, maintenance, incidents and an override."),
  reason: z.string(),
  targets: z.array(TargetReport),
  override: Override.optional(),
}).meta({ id: "ComponentReport" });
export type ComponentReport = z.infer<typeof ComponentReport>;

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

export const AuditEntry = z
  .object({ id: z.number(), at: Time, actor: z.string(), method: z.string(), path: z.string(), status: z.number() })
  .meta({ id: "AuditEntry" });
export type AuditEntry = z.infer<typeof AuditEntry>;

export const Session = z.object({ name: z.string(), scopes: z.array(z.string()) }).meta({ id: "Session" });
export type Session = z.infer<typeof Session>;
