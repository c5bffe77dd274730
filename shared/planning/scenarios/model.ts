import * as z from "zod";
import { Count } from "../../capacity/model/common.ts";
import { ResourceRef } from "../../kubernetes/object.ts";
import { Time } from "../../lib/time.ts";
import { LimitedBy, Unmodelled } from "../model.ts";

export const ScenarioVerdict = z
  .enum(["fits", "fits_with_growth", "unknown", "at_risk", "fails"])
  .describe(
    "From best to worst. `fits`: every pod was given a place on today's nodes. `fits_with_growth`: the same, with " +
      "nodes that autoscalers may add. `unknown`: a cluster has no current answer, or the search reached its bound. " +
      "`at_risk`: neither outcome is proved, or a workload is capped. `fails`: no packing exists.",
  );
export type ScenarioVerdict = z.infer<typeof ScenarioVerdict>;

const planned = z.literal(true).optional().describe("The scenario adds this workload, so it does not exist yet.");

export const CappedWorkload = z.object({
  ref: ResourceRef,
  planned,
  wanted: Count.describe("The replicas that the scenario asks for."),
  max: Count.describe("The replicas that it may have."),
  by: z.enum(["autoscaler", "quota"]),
  name: z.string().describe("Of the HorizontalPodAutoscaler or ResourceQuota."),
});
export type CappedWorkload = z.infer<typeof CappedWorkload>;

export const NewNodes = z.object({
  pool: z.string().describe("The node group's name. Nodes that are in no group are grouped by instance type."),
  nodes: Count,
  withinLimit: Count.describe("How many of them its autoscaler may add. The rest need a higher limit, or a person."),
  like: z.string().describe("A node that they are copies of."),
});
export type NewNodes = z.infer<typeof NewNodes>;

export const ClusterScenario = z
  .object({
    cluster: z.string(),
    verdict: ScenarioVerdict,
    summary: z.string().describe("The verdict, and what it rests on, in words."),
    added: Count.optional().describe("The pods that need a place, after caps. Absent if the cluster was not read."),
    displaced: Count.optional().describe("How many of `added` come from lost nodes."),
    placed: Count.optional().describe("On today's nodes. Absent if the search did not finish."),
    unplaced: z
      .array(z.object({ ref: ResourceRef, planned, replicas: Count, limitedBy: LimitedBy }))
      .describe("The 50 workloads with the most pods left over on today's nodes."),
    unplacedWorkloads: Count.optional(),
    capped: z.array(CappedWorkload).describe("The 50 workloads that lose the most replicas to a cap."),
    cappedWorkloads: Count.optional(),
    shortfall: z
      .record(z.string(), z.string())
      .optional()
      .describe("By how much the requests exceed the free room of the nodes that the pods may use."),
    newNodes: z.array(NewNodes).optional().describe("Nodes that would place every pod. Absent if none were found."),
    unmodelled: z.array(Unmodelled).describe("Why a place for every pod is no proof."),
    asOf: Time.optional().describe("When the cluster was read."),
    stale: z.boolean().optional(),
  })
  .meta({ id: "ClusterScenario" });
export type ClusterScenario = z.infer<typeof ClusterScenario>;

export const LostCluster = z.object({
  cluster: z.string(),
  verdict: ScenarioVerdict.describe("Whether its workloads have somewhere to go. Their room is judged in `clusters`."),
  summary: z.string(),
  moved: Count.optional().describe("Replicas that other clusters take over. Absent if the cluster was not read."),
  stranded: z
    .array(z.object({ ref: ResourceRef, replicas: Count }))
    .describe("The 50 largest workloads that no remaining cluster runs."),
  strandedWorkloads: Count.optional(),
});
export type LostCluster = z.infer<typeof LostCluster>;

export const ScenarioReport = z
  .object({
    verdict: ScenarioVerdict,
    summary: z.string(),
    clusters: z.array(ClusterScenario).describe("The clusters that remain, worst first."),
    lost: z.array(LostCluster),
    warnings: z.array(z.string()).describe("About the manifests."),
  })
  .meta({ id: "ScenarioReport" });
export type ScenarioReport = z.infer<typeof ScenarioReport>;

/** How many workloads a list in the answer names. */
export const MAX_LISTED_WORKLOADS = 50;
