import * as z from "zod";
import { Count } from "../capacity/model/common.ts";
import { ResourceRef } from "../kubernetes/object.ts";
import { ErrorBody } from "../lib/errors.ts";
import { Time } from "../lib/time.ts";

const Freshness = z.object({ asOf: Time.describe("When the cluster was read."), stale: z.boolean() });

export const Unmodelled = z
  .enum([
    "volumes",
    "dynamic_resources",
    "pod_affinity",
    "several_topology_keys",
    "namespace_selector",
    "revision",
    "quotas",
    "limit_ranges",
    "pending_pods",
    "unread_pods",
    "runtime_class",
    "scheduler",
    "scheduling_gates",
    "unknown_fields",
    "autoscalers",
    "pod_template",
  ])
  .meta({ id: "Unmodelled" });
export type Unmodelled = z.infer<typeof Unmodelled>;

export const ManifestNotes = z.object({
  refusals: z.array(z.string()).describe("Why Kubernetes would refuse the manifest, though its pods could be counted."),
  warnings: z.array(z.string()).describe("What Kubernetes would accept, but was probably not meant."),
});
export type ManifestNotes = z.infer<typeof ManifestNotes>;

export const LimitedBy = z
  .string()
  .describe(
    "A resource, such as cpu, pods or nvidia.com/gpu; or not_ready, cordoned, taint, node_selector, node_affinity, " +
      "host_port, pod_anti_affinity, topology_spread, devices or one_per_node.",
  );

export const GroupGrowth = z.object({
  id: z.string().describe("As in the capacity overview's groups."),
  name: z.string(),
  state: z
    .enum(["limited", "unlimited", "excluded", "unknown"])
    .describe("`excluded`: its nodes cannot run the pod. `unknown`: its limit, or its kind of node, was not seen."),
  replicas: Count.optional().describe("At most this many on nodes yet to be added. Absent if unlimited or unknown."),
  limitedBy: z.string().optional().describe("As for a node; or max_size, or limits.RESOURCE."),
});
export type GroupGrowth = z.infer<typeof GroupGrowth>;

export const Growth = z.object({
  replicas: Count.optional().describe("The groups' sum, beyond today's nodes. Absent if one is unlimited or unknown."),
  groups: z.array(GroupGrowth),
});
export type Growth = z.infer<typeof Growth>;

export const Fit = z.object({
  workload: z.object({
    kind: z.string(),
    namespace: z.string(),
    name: z.string().optional(),
    replicas: Count.optional().describe("How many the manifest asks for."),
    requests: z.record(z.string(), z.string()).describe("Of one replica, after defaults."),
  }),
  replicas: Count.describe("How many more replicas today's nodes and the namespace's quotas have room for."),
  wanted: Count.describe("The manifest's replicas, a Job's parallelism, or a DaemonSet's eligible nodes."),
  fits: z.boolean().describe("There is room for all that are wanted, and `refusals` is empty."),
  quota: z.string().optional().describe("The ResourceQuota that caps `replicas`, if it does so before the nodes."),
  quotaResource: z.string().optional().describe("What runs out in that quota, such as requests.cpu."),
  ...ManifestNotes.shape,
  certainty: z.enum(["exact", "upper_bound"]),
  nodes: z
    .array(z.object({ name: z.string(), replicas: Count, limitedBy: LimitedBy, detail: z.string().optional() }))
    .describe("Roomiest first. `detail` names the taint, port, topology key or missing claim."),
  unmodelled: z.array(Unmodelled).describe("What could lower the answer."),
  growth: Growth.optional().describe("The room within autoscalers' limits. Absent when none was detected."),
});
export type Fit = z.infer<typeof Fit>;

export const FitReport = Fit.extend(Freshness.shape).meta({ id: "Fit" });
export type FitReport = z.infer<typeof FitReport>;

const cluster = z.string();

/** A cluster that could not be asked has an error and no figure. */
export const ClusterFit = z
  .union([FitReport.extend({ cluster }), ErrorBody.extend({ cluster })])
  .meta({ id: "ClusterFit" });
export type ClusterFit = z.infer<typeof ClusterFit>;

export const LossVerdict = z
  .enum(["survives", "likely", "unknown", "at_risk", "fails"])
  .describe(
    "From best to worst. `survives`: every pod was given a place. `likely`: the same, but see `unmodelled`. " +
      "`unknown`: the search reached its bound. `at_risk`: no packing was found, though one may exist. " +
      "`fails`: none exists.",
  );
export type LossVerdict = z.infer<typeof LossVerdict>;

export const Loss = z
  .object({
    name: z.string().describe("Of the node or zone."),
    verdict: LossVerdict,
    summary: z.string().describe("The verdict, and what it rests on, in words."),
    nodeCount: Count,
    displacedPods: Count.describe("DaemonSet and static pods do not move, and are not counted."),
    unplacedPods: Count.optional().describe("In the best packing found. Absent if the search did not finish."),
    unmanagedPods: Count.describe("Displaced pods that no controller would create again."),
    shortfall: z.record(z.string(), z.string()).describe("By how much the displaced requests exceed all free room."),
    unplaced: z
      .array(z.object({ workload: ResourceRef, pods: Count, limitedBy: LimitedBy }))
      .describe("The 50 workloads with the most pods left over."),
    unplacedWorkloads: Count,
    unmodelled: z.array(Unmodelled),
  })
  .meta({ id: "Loss" });
export type Loss = z.infer<typeof Loss>;

const Concentrated = z.object({
  total: Count,
  items: z
    .array(z.object({ workload: ResourceRef, replicas: Count, place: z.string().describe("The node or zone.") }))
    .describe("The 100 with the most replicas."),
});

export const Resilience = z.object({
  busiestNode: Loss.optional().describe("Absent when the cluster has no nodes."),
  zones: z.array(Loss).describe("The 20 with the most pods to move, by name. Empty when no node has a zone label."),
  zoneCount: Count,
  nodesWithoutZone: Count,
  singleNode: Concentrated.describe("Workloads with every replica on one node."),
  singleZone: Concentrated.describe("Workloads with every replica in one zone."),
  autoscaled: z.boolean().describe("An autoscaler may add nodes. The verdicts count only those that exist."),
});
export type Resilience = z.infer<typeof Resilience>;

export const ResilienceReport = Resilience.extend(Freshness.shape).meta({ id: "Resilience" });
export type ResilienceReport = z.infer<typeof ResilienceReport>;

const amount = z.number().nonnegative();

const Level = z
  .object({
    allocatable: amount,
    requests: amount.optional(),
    usage: amount.optional(),
    ceiling: amount.optional().describe("Allocatable once every autoscaler is at its limit."),
    ceilingAtLeast: amount.optional().describe("In its place, where only some groups have a known limit."),
  })
  .describe("In cores, bytes or a count. What was not observed is absent.");
export type Level = z.infer<typeof Level>;

export const Levels = z.object({
  cpu: Level.optional(),
  memory: Level.optional(),
  pods: Level.optional(),
  gpu: Level.optional().describe("The sum of the resources whose names end in /gpu."),
  accelerators: z
    .record(z.string(), Level)
    .optional()
    .describe("Each extended resource, such as google.com/tpu, and each DRA driver's devices as DRIVER/devices."),
  autoscaled: z.boolean().optional(),
});
export type Levels = z.infer<typeof Levels>;

export const Forecast = z.object({
  resource: z.string().describe("cpu, memory, pods, gpu, or a name from `accelerators`."),
  daysUntilFull: Count,
  fullOn: z.iso.date(),
  against: z.enum(["ceiling", "allocatable"]),
  limit: amount,
  atLeast: z.literal(true).optional().describe("The limit is `ceilingAtLeast`, so the day may come later."),
  growthPerDay: amount.describe("Of the daily peak of requests."),
  observedDays: Count,
});
export type Forecast = z.infer<typeof Forecast>;

export const NoForecast = z.enum(["too_short", "no_recent_data", "no_trend", "no_ceiling", "distant"]);
export type NoForecast = z.infer<typeof NoForecast>;

export const CapacityHistoryQuery = z.object({ days: z.coerce.number().int().min(1).max(400).default(90) });

export const CapacityHistory = z
  .object({
    resolution: z.enum(["hour", "day"]).describe("Hours for up to 7 days. Days are in UTC."),
    start: Time,
    end: Time,
    points: z.array(Levels.extend({ at: Time })).describe("Oldest first: the peaks of each observed hour or day."),
    gaps: z
      .array(z.object({ start: Time, end: Time }))
      .describe("Hours or days that were missed since the history began."),
    forecast: Forecast.optional().describe("For the resource that fills first."),
    forecasts: z.array(Forecast).describe("For every resource that has one, the soonest first."),
    noForecast: NoForecast.optional().describe("Why there is no forecast."),
  })
  .meta({ id: "CapacityHistory" });
export type CapacityHistory = z.infer<typeof CapacityHistory>;
