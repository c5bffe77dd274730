import * as z from "zod";
import { PageQuery } from "../../../shared/lib/paging.ts";
import {
  IndexQuery,
  NamespaceList,
  OneNamespace,
  ResourceIndex,
  ResourcePage,
  ResourceQuery,
  Topology,
  TopologyQuery,
} from "../../../shared/resources/answers/model.ts";
import { createRouter, json } from "../router.ts";
import { ClusterParams, collectorFor } from "./cluster-access.ts";
import { needs } from "./scope.ts";

const read = { ...needs("read"), method: "get" as const, tags: ["Resources"] };

export const resourceRoutes = createRouter();

resourceRoutes.openapi(
  {
    ...read,
    path: "/api/clusters/{cluster}/resources",
    summary: "List resources, with their health and details",
    request: { params: ClusterParams, query: ResourceQuery },
    responses: { 200: json(ResourcePage, "By kind, namespace and name. `gaps` says what could not be read.") },
  },
  async (c) => {
    const { collector } = await collectorFor(c.env, c.req.valid("param").cluster);
    return c.json(await collector.resources.list(c.req.valid("query")));
  },
);

resourceRoutes.openapi(
  {
    ...read,
    path: "/api/clusters/{cluster}/resources/index",
    summary: "List thousands of resources, without details",
    request: { params: ClusterParams, query: IndexQuery },
    responses: { 200: json(ResourceIndex, "The same items and order as the full list, and a count of each kind.") },
  },
  async (c) => {
    const { collector } = await collectorFor(c.env, c.req.valid("param").cluster);
    return c.json(await collector.resources.index(c.req.valid("query")));
  },
);

resourceRoutes.openapi(
  {
    ...read,
    path: "/api/clusters/{cluster}/namespaces",
    summary: "List namespace overviews",
    request: { params: ClusterParams, query: PageQuery },
    responses: { 200: json(NamespaceList, "By name.") },
  },
  async (c) => {
    const { collector } = await collectorFor(c.env, c.req.valid("param").cluster);
    return c.json(await collector.resources.namespaces(c.req.valid("query")));
  },
);

resourceRoutes.openapi(
  {
    ...read,
    path: "/api/clusters/{cluster}/namespaces/{name}",
    summary: "Get a namespace's overview",
    request: { params: ClusterParams.extend({ name: z.string() }) },
    responses: { 200: json(OneNamespace, "Counts of applications, workloads and pods, pod errors, and quota.") },
  },
  async (c) => {
    const { cluster, name } = c.req.valid("param");
    return c.json(await (await collectorFor(c.env, cluster)).collector.resources.namespace(name));
  },
);

resourceRoutes.openapi(
  {
    ...read,
    path: "/api/clusters/{cluster}/topology",
    summary: "Get an object and all that it owns",
    request: { params: ClusterParams, query: TopologyQuery },
    responses: { 200: json(Topology, "The owner, and the tree beneath it as a list.") },
  },
  async (c) => {
    const { collector } = await collectorFor(c.env, c.req.valid("param").cluster);
    return c.json(await collector.resources.topology(c.req.valid("query")));
  },
);
