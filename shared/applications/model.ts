import * as z from "zod";
import { LandingState } from "../deployments/model.ts";
import { ResourceRef } from "../kubernetes/object.ts";
import { PageQuery } from "../lib/paging.ts";
import { Time } from "../lib/time.ts";

const ClusterLanding = z.object({
  cluster: z.string(),
  state: LandingState,
  reason: z.string().optional().describe("Why it has not landed."),
});

export const ApplicationLanding = z
  .object({
    state: LandingState.describe("The first of failed, unknown, pending and landed that any cluster has."),
    reason: z.string().optional().describe("Given when no cluster runs the application."),
    clusters: z.array(ClusterLanding),
    at: Time.describe("Fleetlamp's own clock. Pass it as `since` to accept only what is read from now on."),
  })
  .meta({ id: "ApplicationLanding" });
export type ApplicationLanding = z.infer<typeof ApplicationLanding>;

export const LandingQuery = z.object({
  revision: z
    .string()
    .trim()
    .min(1)
    .max(2048)
    .optional()
    .describe("An image tag or digest, a chart version or a commit. By default, whatever each cluster is to run."),
  clusters: z
    .string()
    .max(2048)
    .optional()
    .describe("Labels, like env=prod,tier=web, or names, like prod-eu,prod-us. By default, the clusters that run it."),
  since: Time.optional().describe("A cluster that was last read before this time is pending, and is read again."),
});
export type LandingQuery = z.infer<typeof LandingQuery>;

const ApplicationInCluster = ClusterLanding.extend({
  images: z.array(z.string()),
  revision: z.string().optional().describe("The tag or digest of its main image."),
  synced: z.array(z.string()).optional().describe("The commits and chart versions that Argo CD or Flux applied."),
  since: Time.optional().describe("When it changed to these images."),
  behind: z.boolean().optional().describe("Another cluster has a later revision."),
  workloads: z.array(ResourceRef).describe("The first 20."),
});
export type ApplicationInCluster = z.infer<typeof ApplicationInCluster>;

export const Application = z
  .object({ name: z.string(), clusters: z.array(ApplicationInCluster) })
  .meta({ id: "Application" });
export type Application = z.infer<typeof Application>;

export const ApplicationQuery = PageQuery.extend({
  q: z.string().trim().max(200).optional().describe("Part of the name."),
  cluster: z.string().optional().describe("Only applications that run in this cluster."),
  state: LandingState.extract(["failed", "pending"])
    .optional()
    .describe("Only applications that had this state in some cluster when it was last read."),
});
export type ApplicationQuery = z.infer<typeof ApplicationQuery>;
