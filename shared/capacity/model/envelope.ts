import * as z from "zod";
import { Time } from "../../lib/time.ts";
import { Count } from "./common.ts";

export const SourceCoverage = z
  .object({
    status: z.enum(["available", "partial", "denied", "syncing", "unavailable", "error"]),
    reasonCode: z.string().optional(),
    reason: z.string().optional(),
    scope: z.enum(["cluster", "all_authorized_namespaces", "explicit_namespaces"]),
    namespaces: z.array(z.string()).optional(),
    observedAt: Time.optional(),
    observationStart: Time.optional(),
    itemCount: Count.optional(),
    impactFields: z.array(z.string()).describe("The fields that are absent or inexact without this source."),
  })
  .meta({ id: "CapacitySourceCoverage" });
export type SourceCoverage = z.infer<typeof SourceCoverage>;

export const Coverage = z
  .object({
    nodePools: SourceCoverage,
    nodeClaims: SourceCoverage,
    nodeClasses: SourceCoverage,
    nodes: SourceCoverage,
    pods: SourceCoverage,
    workloads: SourceCoverage,
    karpenterObjectEvents: SourceCoverage,
    nodeMetrics: SourceCoverage,
    timeline: SourceCoverage,
    autoscalerStatus: SourceCoverage,
  })
  .meta({ id: "CapacityCoverageBySource" });
export type Coverage = z.infer<typeof Coverage>;

export const Provider = z
  .object({
    type: z.literal("karpenter"),
    controllerMode: z.enum(["self_managed", "eks_auto", "unknown"]),
    apiVersionsByKind: z.record(z.string(), z.array(z.string())),
    nodeClassKinds: z.array(
      z.object({ group: z.string(), kind: z.string(), resource: z.string(), versions: z.array(z.string()) }),
    ),
    features: z.object({ staticCapacity: z.boolean().optional(), metrics: z.boolean().optional() }),
  })
  .meta({ id: "CapacityProvider" });
export type Provider = z.infer<typeof Provider>;

/** What every capacity response starts with. */
export const CapacityEnvelope = z.object({
  schemaVersion: z.literal("v1alpha1"),
  generatedAt: Time.describe("When the cluster was read."),
  stale: z.boolean().describe("The cluster has not been read for longer than `staleAfter`."),
  clusterContext: z.object({ contextName: z.string(), clusterName: z.string().optional() }),
  provider: Provider,
  coverage: Coverage,
  state: z.enum(["available", "not_detected", "denied", "syncing"]).describe("Describes Karpenter only."),
});
export type CapacityEnvelope = z.infer<typeof CapacityEnvelope>;

/** A response without `stale`, which is decided when it is served. */
export type Unserved<Response extends CapacityEnvelope> = Omit<Response, "stale">;
