import * as z from "zod";
import { OpenSession } from "../../../shared/access/sessions.ts";
import { notFound } from "../../../shared/lib/errors.ts";
import { listOf, PageQuery } from "../../../shared/lib/paging.ts";
import { describeSession } from "../../access/sessions.ts";
import { journalOf } from "../../objects.ts";
import { createRouter, json } from "../router.ts";
import { needs } from "./scope.ts";

const tags = ["Sign-in"];

export const openSessionRoutes = createRouter();

openSessionRoutes.openapi(
  {
    ...needs("admin"),
    method: "get",
    path: "/api/sessions",
    tags,
    summary: "List who is signed in",
    request: { query: PageQuery },
    responses: { 200: json(listOf(OpenSession), "One item for each browser, newest first.") },
  },
  async (c) => {
    const { items, page } = await journalOf(c.env).sessions.list(c.req.valid("query"));
    return c.json({ items: items.map((session) => describeSession(c, session)), page });
  },
);

openSessionRoutes.openapi(
  {
    ...needs("admin"),
    method: "delete",
    path: "/api/sessions/{id}",
    tags,
    summary: "End a session",
    description: "Its owner can sign in again, unless you also remove their account, role or token.",
    request: { params: z.object({ id: z.string() }) },
    responses: { 200: json(OpenSession, "The session that has ended.") },
  },
  async (c) => {
    const session = await journalOf(c.env).sessions.close(c.req.valid("param").id);
    if (!session) throw notFound("There is no such session. It may have ended already.");
    return c.json(describeSession(c, session));
  },
);
