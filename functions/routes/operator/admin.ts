import { AuditEntry } from "../../../shared/access/audit.ts";
import { ImportResult } from "../../../shared/lib/backup-format.ts";
import { invalidRequest } from "../../../shared/lib/errors.ts";
import { listOf, PageQuery } from "../../../shared/lib/paging.ts";
import { journalOf } from "../../objects.ts";
import { createRouter, json, raw, textOf } from "../router.ts";
import { needs } from "./scope.ts";

const tags = ["Administration"];
const JSON_LINES = "application/x-ndjson";

export const adminRoutes = createRouter();

adminRoutes.openapi(
  {
    ...needs("admin"),
    method: "get",
    path: "/api/audit",
    tags,
    summary: "List who wrote what",
    request: { query: PageQuery },
    responses: { 200: json(listOf(AuditEntry), "Newest first, with the writes that were refused.") },
  },
  async (c) => c.json(await journalOf(c.env).audit.list(c.req.valid("query"))),
);

adminRoutes.openapi(
  {
    ...needs("admin"),
    method: "get",
    path: "/api/export",
    tags,
    summary: "Back up the journal",
    responses: { 200: textOf(JSON_LINES, "JSON lines.") },
  },
  async (c) => raw(new Response(await journalOf(c.env).backup.export(), { headers: { "Content-Type": JSON_LINES } })),
);

adminRoutes.openapi(
  {
    ...needs("admin"),
    method: "post",
    path: "/api/import",
    tags,
    summary: "Restore a backup",
    description: "Adds the rows that are not here yet, all or none. It overwrites nothing.",
    request: { body: textOf(JSON_LINES, "A file from `fleetlamp export`.") },
    responses: { 200: json(ImportResult, "What was added.") },
  },
  async (c) => {
    const { body } = c.req.raw;
    if (!body) throw invalidRequest("Send a file from `fleetlamp export` as the body.");
    return c.json(await journalOf(c.env).backup.import(body));
  },
);
