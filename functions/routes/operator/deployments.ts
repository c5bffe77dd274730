import * as z from "zod";
import {
  DeliveryMetrics,
  Deployment,
  DeploymentQuery,
  MetricsQuery,
  WebhookReport,
} from "../../../shared/deployments/model.ts";
import { listOf, PageQuery, paginate } from "../../../shared/lib/paging.ts";
import { journalOf } from "../../objects.ts";
import { createRouter, json } from "../router.ts";
import { needs } from "./scope.ts";

const read = { ...needs("read"), method: "get" as const, tags: ["Deployments"] };

export const deploymentRoutes = createRouter();

deploymentRoutes.openapi(
  {
    ...read,
    path: "/api/deployments",
    summary: "List deployments",
    request: { query: DeploymentQuery },
    responses: { 200: json(listOf(Deployment), "Newest first.") },
  },
  async (c) => c.json(await journalOf(c.env).deployments.list(c.req.valid("query"))),
);

deploymentRoutes.openapi(
  {
    ...read,
    path: "/api/deployments/metrics",
    summary: "Measure delivery",
    request: { query: MetricsQuery },
    responses: { 200: json(DeliveryMetrics, "Frequency, duration, lead time, failure rate and time to recover.") },
  },
  async (c) => c.json(await journalOf(c.env).deployments.metrics(c.req.valid("query"))),
);

deploymentRoutes.openapi(
  {
    ...read,
    path: "/api/deployments/{id}",
    summary: "Get a deployment",
    request: { params: z.object({ id: z.string() }) },
    responses: { 200: json(Deployment, "The deployment.") },
  },
  async (c) => c.json(await journalOf(c.env).deployments.get(c.req.valid("param").id)),
);

deploymentRoutes.openapi(
  {
    ...read,
    path: "/api/webhooks",
    summary: "List webhooks, with their last deliveries and last refusal",
    request: { query: PageQuery },
    responses: { 200: json(listOf(WebhookReport), "By name.") },
  },
  async (c) =>
    c.json(paginate(await journalOf(c.env).deployments.webhooks(), c.req.valid("query"), ({ name }) => name)),
);
