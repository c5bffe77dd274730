import * as z from "zod";
import { durationBetween, oneOrMore, Percentage, section, TextMap, text } from "../values.ts";

/** Among items of one severity, this is the order from worst to least bad. */
export const AttentionCode = z.enum([
  "cluster_unreachable",
  "node_not_ready",
  "workload_unavailable",
  "pods_pending",
  "deployment_failed",
  "autoscaler_at_max",
  "quota_exhausted",
  "pool_near_limit",
  "zone_loss_fails",
  "full_soon",
]);
export type AttentionCode = z.infer<typeof AttentionCode>;

const Share = Percentage.refine((share) => share > 0, "must be above 0%. To turn a code off, list it under ignore.");

const Ignore = section({
  codes: oneOrMore(AttentionCode, 10).optional().describe("Only these codes."),
  clusters: TextMap.optional().describe("Only in clusters with these labels."),
  namespaces: oneOrMore(text(), 1000).optional().describe("Only in these namespaces."),
}).refine(
  ({ codes, clusters = {}, namespaces }) => codes || namespaces || Object.keys(clusters).length > 0,
  "would hide everything. Give it codes, clusters or namespaces.",
);

export const AttentionSection = section({
  availableBelow: Percentage.prefault("75%").describe("A workload with fewer replicas available is listed."),
  pendingFor: durationBetween("0s", "1d").prefault("0s").describe("How long a pod may wait before it is listed."),
  quotaUsed: Share.prefault("100%").describe("A ResourceQuota is listed when this much of it is used."),
  poolUsed: Share.prefault("80%").describe("A pool is listed when it reaches this share of its limit."),
  requested: Share.prefault("90%").describe("A cluster that cannot grow is listed when this much is requested."),
  fullWithin: durationBetween("0s", "730d").prefault("30d").describe("A forecast is listed when it is this near."),
  raiseAfter: durationBetween("0s", "1d")
    .optional()
    .describe("How long an item is listed before a message is sent. By default, damping.fail."),
  clearAfter: durationBetween("0s", "1d")
    .optional()
    .describe("How long it must stay away before its end is sent. By default, five times damping.recover."),
  ignore: z.array(Ignore).max(100).default([]).describe("Items to leave out. An entry matches if all its settings do."),
});
