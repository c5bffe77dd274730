import { listOf, PageQuery, paginate } from "../../../shared/lib/paging.ts";
import { ClusterSummary } from "../../../shared/status/model.ts";
import { journalOf } from "../../objects.ts";
import { createRouter, json } from "../router.ts";
import { ClusterParams, collectorFor } from "./cluster-access.ts";
import { needs } from "./scope.ts";

const tags = ["Clusters"];

export const clusterRoutes = createRouter();

clusterRoutes.openapi(
  {
    ...needs("read"),
    method: "get",
    path: "/api/clusters",
    tags,
    summary: "List the fleet",
    request: { query: PageQuery },
    responses: { 200: json(listOf(ClusterSummary), "Configured clusters and those in Paralus, by name.") },
  },
  async (c) => c.json(paginate(await journalOf(c.env).status.clusters(), c.req.valid("query"), ({ name }) => name)),
);

clusterRoutes.openapi(
  {
    ...needs("read"),
    method: "get",
    path: "/api/clusters/{cluster}",
    tags,
    summary: "Get a cluster",
    request: { params: ClusterParams },
    responses: { 200: json(ClusterSummary, "Its connection, headline figures and coverage.") },
  },
  async (c) => c.json(await journalOf(c.env).status.cluster(c.req.valid("param").cluster)),
);

clusterRoutes.openapi(
  {
    ...needs("admin"),
    method: "post",
    path: "/api/clusters/{cluster}/refresh",
    tags,
    summary: "Catch up with a cluster now",
    request: { params: ClusterParams },
    responses: {
      200: json(ClusterSummary, "The cluster after the refresh. `connection` says whether it was reached."),
    },
  },
  async (c) => {
    const { cluster } = c.req.valid("param");
    await (await collectorFor(c.env, cluster)).collector.refreshNow();
    return c.json(await journalOf(c.env).status.cluster(cluster));
  },
);
