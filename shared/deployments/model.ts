import * as z from "zod";
import { ResourceRef } from "../kubernetes/object.ts";
import { PageQuery } from "../lib/paging.ts";
import { Time } from "../lib/time.ts";

export const DeploymentSource = z.enum(["argocd", "rollouts", "flux", "generic", "kubernetes"]);
export type DeploymentSource = z.infer<typeof DeploymentSource>;

/** The sources that report deployments. Those of source `kubernetes` are noticed on the workloads. */
export type SenderType = Exclude<DeploymentSource, "kubernetes">;

export const Phase = z.enum(["running", "paused", "succeeded", "failed", "aborted", "superseded"]);
export type Phase = z.infer<typeof Phase>;

export const isInProgress = (phase: Phase): boolean => phase === "running" || phase === "paused";
export const isFailure = (phase: Phase): boolean => phase === "failed" || phase === "aborted";

export const LandingState = z.enum(["landed", "pending", "failed", "unknown"]);
export type LandingState = z.infer<typeof LandingState>;

export const Outcome = z.enum([
  "landed",
  "unverified",
  "pending",
  "running",
  "paused",
  "failed",
  "aborted",
  "superseded",
]);
export type Outcome = z.infer<typeof Outcome>;

/** Joins what the sender said with what the workloads showed. Pages, metrics and messages all go by this. */
export function outcomeOf(record: { phase: Phase; landing?: { state: LandingState; replaced?: boolean } }): Outcome {
  const { phase, landing } = record;
  if (isFailure(phase)) return phase === "aborted" ? phase : "failed";
  if (landing?.state === "failed") return "failed";
  if (phase !== "succeeded") return phase;
  if (landing?.state === "pending") return landing.replaced ? "superseded" : "pending";
  return landing?.state === "landed" ? "landed" : "unverified";
}

export const Deployment = z
  .object({
    id: z.string(),
    source: DeploymentSource,
    cluster: z.string().optional().describe("Absent when no configured cluster matches the destination."),
    destination: z.string().optional().describe("What the sender calls the cluster, when `cluster` is absent."),
    application: z.string(),
    ref: ResourceRef,
    revisions: z.array(z.string()).describe("One for each source, in the application's order."),
    repositories: z.array(z.string()).optional().describe("In the order of `revisions`, without credentials."),
    images: z.array(z.string()).optional(),
    phase: Phase.describe("What the sender said."),
    landing: z
      .object({
        state: LandingState,
        reason: z.string().optional(),
        at: Time.optional().describe("When it was seen to land or fail."),
      })
      .describe("What the workloads showed."),
    outcome: Outcome.describe("The phase and the landing together."),
    attempt: z.number().describe("1, or higher for a CI run that was run again or a Rollout that was retried."),
    startedAt: Time,
    finishedAt: Time.optional(),
    committedAt: Time.optional().describe("When its revision was committed, if the sender says."),
    durationSeconds: z.number().optional().describe("Absent unless both the start and the end were observed."),
    parentId: z.string().optional().describe("The sync that started this Rollout."),
    duplicateOf: z.string().optional().describe("The sender's report of this change, which is listed in its place."),
    rollback: z.boolean().optional().describe("It returns to a revision that an earlier deployment had replaced."),
    actor: z.string().optional(),
    message: z.string().optional(),
    url: z.string().optional().describe("An http or https link to the CI run."),
  })
  .meta({ id: "Deployment" });
export type Deployment = z.infer<typeof Deployment>;

const Filter = z.object({ application: z.string().optional(), cluster: z.string().optional() });

export const DeploymentQuery = PageQuery.extend({
  ...Filter.shape,
  source: DeploymentSource.optional(),
  phase: Phase.optional(),
  outcome: Outcome.optional(),
  revision: z
    .string()
    .trim()
    .min(1)
    .max(2048)
    .optional()
    .describe("An image tag or digest, a chart version or a commit."),
  q: z
    .string()
    .max(200)
    .optional()
    .describe("Words to find in the application, cluster, revisions, images, actor or message."),
  since: Time.optional().describe("Started at or after this time."),
  until: Time.optional().describe("Started before this time."),
});
export type DeploymentQuery = z.infer<typeof DeploymentQuery>;

export const MetricsQuery = Filter.extend({ days: z.coerce.number().int().min(1).max(400).default(30) });
export type MetricsQuery = z.infer<typeof MetricsQuery>;

const Measure = z.object({
  value: z.number().optional().describe("Absent when there is nothing to measure."),
  unit: z.enum(["per_day", "seconds", "fraction"]),
  sampleSize: z.number(),
});

export const DeliveryFigures = z.object({
  frequency: Measure.extend({ unverified: z.number().describe("Successes whose workloads could not be seen.") }),
  duration: Measure.extend({ p90: z.number().optional() }),
  leadTime: Measure.extend({ p90: z.number().optional() }),
  failureRate: Measure.extend({ failures: z.number() }),
  timeToRecover: Measure.extend({ unrecovered: z.number().describe("Failures that no success has followed yet.") }),
});
export type DeliveryFigures = z.infer<typeof DeliveryFigures>;

export const DeliveryMetrics = z
  .object({
    window: z.object({ start: Time, end: Time, days: z.number() }),
    definitions: z.record(DeliveryFigures.keyof(), z.string()),
    overall: DeliveryFigures,
    byApplication: z.array(DeliveryFigures.extend({ application: z.string() })),
    byCluster: z.array(DeliveryFigures.extend({ cluster: z.string().optional() })),
    byApplicationAndCluster: z.array(
      DeliveryFigures.extend({ application: z.string(), cluster: z.string().optional() }),
    ),
  })
  .meta({ id: "DeliveryMetrics" });
export type DeliveryMetrics = z.infer<typeof DeliveryMetrics>;

export const Delivery = z.object({
  at: Time,
  outcome: z
    .enum(["stored", "duplicate", "ignored"])
    .describe("`ignored`: valid, but it changed nothing. `summary` says why."),
  summary: z.string(),
});
export type Delivery = z.infer<typeof Delivery>;

export const WebhookRefusal = z.object({ at: Time, status: z.number(), code: z.string(), error: z.string() });
export type WebhookRefusal = z.infer<typeof WebhookRefusal>;

export const WebhookReport = z
  .object({
    name: z.string(),
    type: z.string(),
    cluster: z.string().optional(),
    path: z.string(),
    deliveries: z.array(Delivery).describe("The last few, newest first."),
    lastRefusal: WebhookRefusal.optional(),
  })
  .meta({ id: "Webhook" });
export type WebhookReport = z.infer<typeof WebhookReport>;
