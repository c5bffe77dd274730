import * as z from "zod";
import { ResourceRef } from "../kubernetes/object.ts";
import { Labels } from "../kubernetes/selectors.ts";
import { Connection, Status } from "../lib/status.ts";
import { Time } from "../lib/time.ts";
import { KindCoverage } from "../resources/inventory.ts";
import { PendingPods } from "../resources/pending.ts";
import { PublicLatency } from "./response-times.ts";

export const PublicComponent = z
  .object({
    id: z.string(),
    name: z.string(),
    group: z.string().optional(),
    description: z.string().optional(),
    status: Status,
    since: Time.optional().describe("In `/api/status`, while it is failing: when it took this status."),
    regions: z
      .array(z.object({ name: z.string(), status: Status }))
      .optional()
      .describe("With `byRegion`: its status in each of its clusters that has a public name."),
    asReported: z.literal(true).optional().describe("Paralus says so, and nothing was observed directly."),
    capacity: z
      .object({ cpu: z.number(), memory: z.number() })
      .optional()
      .describe("Requests as a rounded percentage of allocatable."),
    latency: PublicLatency.optional(),
  })
  .meta({ id: "Component" });
export type PublicComponent = z.infer<typeof PublicComponent>;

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

/** One component's uptime over a period, without its days. */
export type UptimeTotal = Uptime & { id: string };

const Share = z.object({
  requested: z.string(),
  allocatable: z.string(),
  percent: z.number().describe("Requests as a percentage of allocatable."),
  unusableRoom: z
    .string()
    .optional()
    .describe("The part of allocatable that is unrequested, but on nodes that are not ready or are cordoned."),
});

/** A cluster's headline figures. What was not observed is absent. */
export const ClusterFigures = z.object({
  nodes: z
    .object({
      total: z.number(),
      ready: z.number(),
      inTransition: z.number().describe("Joining or being drained."),
      stopped: z.number().optional().describe("Spare nodes that were shut down with no workload on them."),
    })
    .optional(),
  cpu: Share.optional(),
  memory: Share.optional(),
  pendingPods: z.number().optional().describe("The same as `pending.unscheduled`."),
  pending: PendingPods.optional(),
});
export type ClusterFigures = z.infer<typeof ClusterFigures>;
const ConnectedAgent = z.object({ version: z.string().describe("Of Fleetlamp."), connectedAt: Time });
export type ConnectedAgent = z.infer<typeof ConnectedAgent>;
export const ClusterSummary = ClusterFigures.extend({
  name: z.string(),
  publicName: z.string().optional(),
  labels: Labels,
  connection: Connection,
  source: z.enum(["direct", "paralus", "none"]).describe("What `connection` rests on."),
  agents: z
    .array(ConnectedAgent)
    .optional()
    .describe("For a cluster that is read through an agent: the replicas that were connected at the last refresh."),
  asOf: Time.optional(),
  stale: z.boolean(),
  error: z.string().optional(),
  version: z.string().optional(),
  project: z.string().optional(),
  location: z.string().optional(),
  probe: z.object({ up: z.boolean(), reason: z.string() }).optional(),
  attention: z.array(z.string()).describe("A line for each code in /api/attention, and then what could not be read."),
  severity: z.enum(["critical", "warning"]).optional().describe("Of its worst item in /api/attention."),
  coverage: z
    .array(KindCoverage.extend({ group: z.string(), kind: z.string(), asOf: Time.optional() }))
    .describe("Each kind that the cluster serves."),
}).meta({ id: "Cluster" });
export type ClusterSummary = z.infer<typeof ClusterSummary>;
export const TargetState = z.enum(["up", "degraded", "down", "unknown"]);
export type TargetState = z.infer<typeof TargetState>;
export const isDownOrDegraded = (state: TargetState): boolean => state === "down" || state === "degraded";
export const TargetReport = z.object({
  name: z.string(),
  cluster: z.string().optional(),
  ref: ResourceRef.optional(),
  check: z.enum(["http", "tcp", "heartbeat"]).optional().describe("Absent for a Kubernetes object or a cluster."),
  state: TargetState,
  reason: z.string(),
  decisive: z.boolean().optional(),
  idle: z.boolean().optional().describe("Scaled to zero, and so ignored unless every target is."),
});
export type TargetReport = z.infer<typeof TargetReport>;

const overrideFields = { status: Status, until: Time, reason: z.string().trim().min(1).max(500) };
export const OverrideInput = z.strictObject({
  ...overrideFields,
  withdraw: z
    .boolean()
    .optional()
    .describe("With the status operational: the current failure is a false alarm. Says so, and removes its downtime."),
});
export const Override = z.object({ ...overrideFields, by: z.string() });
export type Override = z.infer<typeof Override>;
export const ComponentReport = PublicComponent.omit({ latency: true })
  .extend({
    public: z.boolean(),
    origin: z.enum(["config", "discovery", "cluster"]),
    observed: Status.describe("Before damping, maintenance, incidents and an override."),
    reason: z.string(),
    targets: z.array(TargetReport),
    override: Override.optional(),
  })
  .meta({ id: "ComponentReport" });
export type ComponentReport = z.infer<typeof ComponentReport>;

export const AlertReport = z
  .object({
    id: z.string(),
    name: z.string(),
    status: Status.describe("What its severity means."),
    components: z.array(z.string()).describe("The ids of the components that it concerns. Empty if it names none."),
    component: z.string().optional().describe("Its `fleetlamp_component` label."),
    cluster: z.string().optional(),
    labels: Labels,
    startedAt: Time.optional(),
    expiresAt: Time.describe("When it ends, unless Alertmanager repeats it."),
  })
  .meta({ id: "Alert" });
export type AlertReport = z.infer<typeof AlertReport>;
