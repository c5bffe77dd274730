import type { Context } from "hono";
import * as z from "zod";
import { notFound } from "../../../shared/lib/errors.ts";
import { listOf, PageQuery, paginate } from "../../../shared/lib/paging.ts";
import { ParalusCluster, ParalusProjects } from "../../../shared/paralus/cluster.ts";
import { ClusterChange, ClusterManifest, readParalusManifest } from "../../../shared/paralus/input.ts";
import { configOf } from "../../env.ts";
import { ParalusProject } from "../../upstream/paralus.ts";
import { type AppEnv, createRouter, json, textOf } from "../router.ts";
import { needs } from "./scope.ts";

const tags = ["Paralus"];
const params = z.object({ project: z.string() });
const collection = { tags, path: "/api/paralus/projects/{project}/clusters", request: { params } };
const member = { tags, path: `${collection.path}/{name}`, request: { params: params.extend({ name: z.string() }) } };

function projectOf(c: Context<AppEnv>): ParalusProject {
  const { paralus, requestTimeout } = configOf(c.env);
  if (!paralus) throw notFound("Paralus is not configured. Add a paralus section to the config.");
  return new ParalusProject(paralus, c.req.param("project") ?? "", requestTimeout);
}

export const paralusRoutes = createRouter();

/** Describes a body without having the router parse it, which it can only do for JSON. */
function manifestBody(id: string, model: z.ZodType) {
  paralusRoutes.openAPIRegistry.register(id, model);
  const schema = { $ref: `#/components/schemas/${id}` };
  return { required: true, content: { "application/json": { schema }, "application/yaml": { schema } } };
}

paralusRoutes.openapi(
  {
    ...needs("read", "paralus"),
    method: "get",
    path: "/api/paralus/projects",
    tags,
    summary: "List the configured Paralus projects",
    responses: { 200: json(ParalusProjects, "Without Paralus, there are none.") },
  },
  (c) => {
    const { projects = [], allowWrites = false } = configOf(c.env).paralus ?? {};
    return c.json({ projects, allowWrites });
  },
);

paralusRoutes.openapi(
  {
    ...needs("read", "paralus"),
    ...collection,
    method: "get",
    summary: "List a project's clusters",
    request: { params, query: PageQuery },
    responses: { 200: json(listOf(ParalusCluster), "By name.") },
  },
  async (c) => c.json(paginate(await projectOf(c).list(), c.req.valid("query"), ({ name }) => name)),
);

paralusRoutes.openapi(
  {
    ...needs("paralus"),
    ...collection,
    method: "post",
    summary: "Register a cluster in Paralus",
    requestBody: manifestBody("ParalusClusterManifest", ClusterManifest),
    responses: { 201: json(ParalusCluster, "The cluster, which is pending until its agent is installed.") },
  },
  async (c) => c.json(await projectOf(c).create(readParalusManifest(await c.req.text(), ClusterManifest)), 201),
);

paralusRoutes.openapi(
  {
    ...needs("read", "paralus"),
    ...member,
    method: "get",
    summary: "Get a cluster from Paralus",
    responses: { 200: json(ParalusCluster, "The cluster, with its labels.") },
  },
  async (c) => c.json(await projectOf(c).get(c.req.valid("param").name)),
);

paralusRoutes.openapi(
  {
    ...needs("paralus"),
    ...member,
    method: "put",
    summary: "Change a cluster in Paralus",
    requestBody: manifestBody("ParalusClusterChange", ClusterChange),
    responses: { 200: json(ParalusCluster, "The cluster as Paralus stored it.") },
  },
  async (c) => {
    const change = readParalusManifest(await c.req.text(), ClusterChange);
    return c.json(await projectOf(c).update(c.req.valid("param").name, change));
  },
);

paralusRoutes.openapi(
  {
    ...needs("paralus"),
    ...member,
    method: "delete",
    summary: "Remove a cluster from Paralus",
    responses: { 202: json(ParalusCluster, "Paralus lists the cluster until it has removed its agent.") },
  },
  async (c) => c.json(await projectOf(c).remove(c.req.valid("param").name), 202),
);

paralusRoutes.openapi(
  {
    ...needs("paralus"),
    ...member,
    method: "get",
    path: `${member.path}/download`,
    summary: "Download a cluster's agent manifest",
    responses: { 200: textOf("application/yaml", "It holds the agent's enrolment tokens.") },
  },
  async (c) => {
    const { name } = c.req.valid("param");
    return c.body(await projectOf(c).download(name), 200, {
      "Content-Type": "application/yaml; charset=utf-8",
      "Content-Disposition": `attachment; filename="${name}-agent.yaml"`,
    });
  },
);
