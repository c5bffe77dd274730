import type { HonoRequest } from "hono";
import pLimit from "p-limit";
import { hasDirectAccess } from "../../../shared/config/config.ts";
import { isDomainError } from "../../../shared/lib/errors.ts";
import { listOf, PageQuery, paginate } from "../../../shared/lib/paging.ts";
import { roomiestFirst } from "../../../shared/planning/fit.ts";
import { ManifestQuery, readManifest } from "../../../shared/planning/manifest/manifest.ts";
import type { Template } from "../../../shared/planning/manifest/template.ts";
import {
  CapacityHistory,
  CapacityHistoryQuery,
  ClusterFit,
  FitReport,
  type ManifestNotes,
  ResilienceReport,
} from "../../../shared/planning/model.ts";
import { fleetScenario } from "../../../shared/planning/scenarios/fleet.ts";
import { ScenarioReport } from "../../../shared/planning/scenarios/model.ts";
import { readScenario, ScenarioInput } from "../../../shared/planning/scenarios/steps.ts";
import { configOf, type Env } from "../../env.ts";
import { logError } from "../../log.ts";
import { collectorOf, journalOf } from "../../objects.ts";
import { createRouter, json } from "../router.ts";
import { ClusterParams, collectorFor } from "./cluster-access.ts";
import { needs } from "./scope.ts";

const tags = ["Planning"];

/** Collectors may share an isolate, and each holds a whole cluster in memory while it answers. */
const CLUSTERS_AT_ONCE = 4;

/** Plain schemas, so that the router leaves the body alone: a manifest is read the same under any content type. */
const manifestBody = {
  required: true,
  description: "A Pod or a workload. It may be among other documents, or in a List.",
  content: {
    "application/yaml": { schema: { type: "string" as const } },
    "application/json": { schema: { type: "object" as const } },
  },
};

/** The router validates only a JSON body that has a Zod schema, so the schema is documented under YAML. */
const scenarioBody = {
  required: true,
  description: "The same fields in YAML or JSON.",
  content: {
    "application/yaml": { schema: ScenarioInput },
    "application/json": { schema: { type: "object" as const }, example: { steps: [{ scale: { factor: 3 } }] } },
    "text/plain": { schema: { type: "string" as const } },
  },
};

const templateIn = async (request: HonoRequest, query: ManifestQuery) =>
  readManifest(new Uint8Array(await request.arrayBuffer()), query);

export const planningRoutes = createRouter();

planningRoutes.openapi(
  {
    ...needs("read"),
    method: "post",
    path: "/api/clusters/{cluster}/capacity/fit",
    tags,
    summary: "Count how many more replicas of a manifest would fit",
    request: { params: ClusterParams, query: ManifestQuery, body: manifestBody },
    responses: { 200: json(FitReport, "The count, and what limits each node.") },
  },
  async (c) => {
    const template = await templateIn(c.req, c.req.valid("query"));
    const { collector } = await collectorFor(c.env, c.req.valid("param").cluster);
    return c.json(await collector.planning.fit(template));
  },
);

planningRoutes.openapi(
  {
    ...needs("read"),
    method: "post",
    path: "/api/capacity/fit",
    tags,
    summary: "Find the clusters with room for a manifest",
    request: { query: ManifestQuery.extend(PageQuery.shape), body: manifestBody },
    responses: { 200: json(listOf(ClusterFit), "Roomiest first, then stale answers, then clusters with none.") },
  },
  async (c) => {
    const query = c.req.valid("query");
    return c.json(paginate(await fitEverywhere(await templateIn(c.req, query), c.env), query, roomiestFirst));
  },
);

planningRoutes.openapi(
  {
    ...needs("read"),
    method: "get",
    path: "/api/clusters/{cluster}/capacity/resilience",
    tags,
    summary: "Try the loss of the busiest node and of each zone",
    request: { params: ClusterParams },
    responses: { 200: json(ResilienceReport, "A verdict for each loss, and the workloads that are in one place.") },
  },
  async (c) => {
    const { collector } = await collectorFor(c.env, c.req.valid("param").cluster);
    return c.json(await collector.planning.resilience());
  },
);

planningRoutes.openapi(
  {
    ...needs("read"),
    method: "get",
    path: "/api/clusters/{cluster}/capacity/history",
    tags,
    summary: "Get the history of requests, usage and allocatable",
    request: { params: ClusterParams, query: CapacityHistoryQuery },
    responses: { 200: json(CapacityHistory, "Peaks and gaps, and a forecast where there is a trend.") },
  },
  async (c) => {
    const { cluster } = c.req.valid("param");
    await collectorFor(c.env, cluster);
    return c.json(await journalOf(c.env).capacityHistory.read(cluster, c.req.valid("query").days));
  },
);

planningRoutes.openapi(
  {
    ...needs("read"),
    method: "post",
    path: "/api/capacity/scenarios",
    tags,
    summary: "Try more load, new workloads and losses together",
    request: { body: scenarioBody },
    responses: { 200: json(ScenarioReport, "A verdict for the fleet and for each cluster. Nothing was changed.") },
  },
  async (c) => {
    const scenario = readScenario(new Uint8Array(await c.req.arrayBuffer()));
    const ask = clusterAsker(c.env, "scenario_failed");
    const report = await fleetScenario(scenario, {
      clusters: configOf(c.env).clusters.filter(hasDirectAccess),
      workloads: (cluster) => ask(cluster, async (planning) => await planning.workloads()),
      counterparts: (cluster, lost) => ask(cluster, async (planning) => await planning.counterparts(lost)),
      scenario: (cluster, question) => ask(cluster, async (planning) => await planning.scenario(question)),
    });
    return c.json(report);
  },
);

function fitEverywhere(template: Template & ManifestNotes, env: Env): Promise<ClusterFit[]> {
  const ask = clusterAsker(env, "fit_failed");
  const answers = configOf(env)
    .clusters.filter(hasDirectAccess)
    .map(async ({ name }) => ({
      cluster: name,
      ...(await ask(name, async (planning) => await planning.fit(template))),
    }));
  return Promise.all(answers);
}

/** Asks a few clusters at a time. One that cannot answer gives an error in place of its answer. */
function clusterAsker(env: Env, logEvent: string) {
  const limit = pLimit(CLUSTERS_AT_ONCE);
  return <T>(cluster: string, question: (planning: ReturnType<typeof collectorOf>["planning"]) => Promise<T>) =>
    limit(() => question(collectorOf(env, cluster).planning)).catch((error: unknown) => {
      if (isDomainError(error)) return { error: error.message, error_code: error.code };
      logError(logEvent, error, { cluster });
      return { error: "It could not be asked. The cause is in Fleetlamp's log.", error_code: "unavailable" };
    });
}
