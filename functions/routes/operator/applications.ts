import * as z from "zod";
import { Application, ApplicationLanding, ApplicationQuery, LandingQuery } from "../../../shared/applications/model.ts";
import { listOf } from "../../../shared/lib/paging.ts";
import { journalOf } from "../../objects.ts";
import { promptRefresh } from "../collectors.ts";
import { createRouter, json } from "../router.ts";
import { needs } from "./scope.ts";

const read = { ...needs("read"), method: "get" as const, tags: ["Applications"] };

export const applicationRoutes = createRouter();

applicationRoutes.openapi(
  {
    ...read,
    path: "/api/applications",
    summary: "See what runs where",
    request: { query: ApplicationQuery },
    responses: { 200: json(listOf(Application), "By name.") },
  },
  async (c) => c.json(await journalOf(c.env).applications.list(c.req.valid("query"))),
);

applicationRoutes.openapi(
  {
    ...read,
    path: "/api/applications/{name}/landing",
    summary: "Ask whether a revision has landed",
    request: { params: z.object({ name: z.string().describe("The application's name.") }), query: LandingQuery },
    responses: { 200: json(ApplicationLanding, "Its state over all the clusters, and in each.") },
  },
  async (c) => {
    const { name } = c.req.valid("param");
    const { landing, toRead } = await journalOf(c.env).applications.landing(name, c.req.valid("query"));
    for (const cluster of toRead) promptRefresh(c, cluster, 0);
    return c.json(landing);
  },
);
