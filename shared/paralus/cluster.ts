import * as z from "zod";
import { Labels } from "../kubernetes/selectors.ts";
import { isDefined } from "../lib/collections.ts";
import { Connection } from "../lib/status.ts";
import { Time } from "../lib/time.ts";
import { WireCluster, type WireNode } from "./wire.ts";

const text = z.string().optional();
const number = z.number().optional();

const Condition = z.object({ type: z.string(), status: z.string(), reason: text, at: Time.optional() });
type Condition = z.infer<typeof Condition>;

const Resources = z
  .object({ cpuCount: number, memoryKB: number, ephemeralStorageKB: number, podsCount: number, gpuCount: number })
  .optional();

const Node = z.object({
  name: z.string(),
  state: z.string().describe("Created, NotReady or Ready."),
  cordoned: z.boolean(),
  taints: z.array(z.object({ key: z.string(), value: text, effect: text })),
  conditions: z.array(Condition),
  kubeletVersion: text,
  osImage: text,
  architecture: text,
  capacity: Resources,
  allocatable: Resources,
  allocated: Resources,
});

export const ParalusCluster = z
  .object({
    name: z.string(),
    project: z.string(),
    connection: Connection.describe("The state of the agent's tunnel, as Paralus reports it."),
    displayName: text,
    description: text,
    labels: Labels.optional().describe("Paralus leaves labels out of its lists."),
    location: text,
    metro: z
      .object({
        name: text,
        city: text,
        state: text,
        country: text,
        countryCode: text,
        latitude: number,
        longitude: number,
      })
      .optional(),
    clusterType: text,
    provider: text,
    distribution: text,
    environment: text,
    blueprint: text,
    shareMode: text,
    createdAt: Time.optional(),
    modifiedAt: Time.optional(),
    conditions: z.array(Condition),
    nodes: z.array(Node).optional(),
  })
  .meta({ id: "ParalusCluster" });
export type ParalusCluster = z.infer<typeof ParalusCluster>;

export const ParalusProjects = z
  .object({ projects: z.array(z.string()), allowWrites: z.boolean() })
  .meta({ id: "ParalusProjects" });
export type ParalusProjects = z.infer<typeof ParalusProjects>;

/** Paralus keeps its own identifiers, and the agents' tokens, under this prefix. */
export const isReserved = (key: string): boolean => key.startsWith("paralus.dev/");

/** Undefined unless it is a cluster of this project. Paralus also returns the clusters of other projects. */
export function readCluster(object: unknown, project: string): ParalusCluster | undefined {
  const { data } = WireCluster.safeParse(object);
  if (data?.metadata.project !== project) return undefined;

  const { labels, displayName, ...metadata } = data.metadata;
  const { clusterType, shareMode, metro = {}, params, clusterData = {} } = data.spec ?? {};
  const status = clusterData.cluster_status ?? clusterData.clusterStatus;
  const conditions = (status?.conditions ?? []).map(
    // A condition that was never set carries the time at which the server started.
    ({ type = "ClusterBlueprintSync", status = "NotSet", reason, lastUpdated }) =>
      status === "NotSet" ? { type, status } : { type, status, reason, at: lastUpdated },
  );
  return {
    ...metadata,
    connection: connectionOf(conditions, clusterData.health),
    displayName: displayName ?? clusterData.display_name ?? clusterData.displayName,
    labels: labels && Object.fromEntries(Object.entries(labels).filter(([key]) => !isReserved(key))),
    location: [metro.city, metro.country].filter(isDefined).join(", ") || metro.name,
    metro: Object.values(metro).some(isDefined) ? metro : undefined,
    clusterType: clusterType?.toLowerCase(),
    provider: params?.environmentProvider ?? clusterData.provider,
    distribution: params?.kubernetesProvider,
    environment: params?.provisionEnvironment,
    blueprint: clusterData.cluster_blueprint ?? clusterData.clusterBlueprint ?? status?.publishedBlueprint,
    shareMode: shareMode === "ClusterShareModeNotSet" ? undefined : shareMode,
    conditions,
    nodes: clusterData.nodes?.length ? clusterData.nodes.map(readNode) : undefined,
  };
}

export const statusOf = (conditions: readonly Condition[], type: string): string | undefined =>
  conditions.find((condition) => condition.type === type)?.status;

const TUNNEL = new Map<string | undefined, Connection>([
  ["Healthy", "connected"],
  ["Unhealthy", "unreachable"],
  ["Disconnected", "unreachable"],
  ["EDGE_HEALTHY", "connected"],
  ["EDGE_UNHEALTHY", "unreachable"],
  ["EDGE_DISCONNECTED", "unreachable"],
]);

/** ClusterReady only means "registered once", so it never makes a cluster connected. */
function connectionOf(conditions: readonly Condition[], health: string | undefined): Connection {
  if ((statusOf(conditions, "ClusterDelete") ?? "NotSet") !== "NotSet") return "removing";
  const tunnel = TUNNEL.get(statusOf(conditions, "ClusterHealth")) ?? TUNNEL.get(health);
  const ready = statusOf(conditions, "ClusterReady");
  if (ready === undefined) return tunnel ?? "pending";
  return ready === "Success" ? (tunnel ?? "unknown") : "pending";
}

function readNode({ metadata, spec = {}, status = {} }: WireNode): z.infer<typeof Node> {
  const { state = "Created", conditions = [], nodeInfo, ...resources } = status;
  return {
    name: metadata.name,
    state: state.replace(/^ClusterNode/, ""),
    cordoned: spec.unschedulable === true,
    taints: spec.taints ?? [],
    conditions: conditions.map(({ type, status = "Unknown", reason, lastTransitionTime }) => ({
      type,
      status,
      reason,
      at: lastTransitionTime,
    })),
    ...nodeInfo,
    ...resources,
  };
}
