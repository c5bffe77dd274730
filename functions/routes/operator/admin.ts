import * as z from "zod";
import { AuditEntry } from "../../../shared/access/audit.ts";
import { ImportProgress, ImportResult, NEXT_PART_HEADER, RetentionReport } from "../../../shared/lib/backup-format.ts";
import { invalidRequest } from "../../../shared/lib/errors.ts";
import { listOf, PageQuery } from "../../../shared/lib/paging.ts";
import { DAY } from "../../../shared/lib/time.ts";
import { configOf } from "../../env.ts";
import { textStream } from "../../lines.ts";
import { journalOf } from "../../objects.ts";
import { createRouter, json, raw, textOf } from "../router.ts";
import { needs } from "./scope.ts";

const tags = ["Administration"];
const JSON_LINES = "application/x-ndjson";
const GZIP = "application/gzip";

const backupText = (description: string) => ({
  description,
  content: { ...textOf(JSON_LINES, description).content, ...textOf(GZIP, description).content },
});

const ImportId = z.object({
  id: z
    .string()
    .regex(/^[\w-]{1,64}$/, "must be at most 64 letters, digits and dashes.")
    .describe("A name of your choice that belongs to one file, such as its SHA-256."),
});

function uploadOf({ body, headers }: Request): ReadableStream<Uint8Array> {
  if (!body) throw invalidRequest("Send a file from `fleetlamp export` as the body.");
  return headers.get("Content-Type") === GZIP ? body.pipeThrough(new DecompressionStream("gzip")) : body;
}

/** Compressing a whole part at once would hold up the requests that share this isolate. */
async function* withPauses(texts: string[]) {
  for (const text of texts) yield await scheduler.wait(0).then(() => text);
}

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
    request: {
      query: z.object({
        part: z.string().max(4096).optional().describe(`\`first\`, and then each answer's ${NEXT_PART_HEADER} header.`),
      }),
    },
    responses: { 200: backupText("JSON lines. With `part`, one gzipped part of them.") },
  },
  async (c) => {
    const { part } = c.req.valid("query");
    if (part === undefined)
      return raw(new Response(await journalOf(c.env).backup.export(), { headers: { "Content-Type": JSON_LINES } }));
    const { texts, next } = await journalOf(c.env).backup.exportPart(part === "first" ? undefined : part);
    const body = textStream(withPauses(texts)).pipeThrough(new CompressionStream("gzip"));
    return raw(new Response(body, { headers: { "Content-Type": GZIP, ...(next && { [NEXT_PART_HEADER]: next }) } }));
  },
);

adminRoutes.openapi(
  {
    ...needs("admin"),
    method: "get",
    path: "/api/retention",
    tags,
    summary: "How long history is kept",
    responses: { 200: json(RetentionReport, "Older history is pruned within a day of being imported.") },
  },
  (c) => c.json({ days: configOf(c.env).retention / DAY }),
);

adminRoutes.openapi(
  {
    ...needs("admin"),
    method: "post",
    path: "/api/import",
    tags,
    summary: "Restore a backup",
    description: "Adds the rows that are not here yet, all or none. It overwrites nothing.",
    request: { body: backupText("A file from `fleetlamp export`.") },
    responses: { 200: json(ImportResult, "What was added.") },
  },
  async (c) => c.json(await journalOf(c.env).backup.import(uploadOf(c.req.raw))),
);

adminRoutes.openapi(
  {
    ...needs("admin"),
    method: "put",
    path: "/api/imports/{id}/parts/{part}",
    tags,
    summary: "Send one part of a backup",
    description: "Send the parts in order, from 1. Sending one again is safe.",
    request: {
      params: ImportId.extend({ part: z.coerce.number().int().min(1) }),
      body: backupText("Whole lines of a file from `fleetlamp export`."),
    },
    responses: { 200: json(ImportProgress, "The part is checked and kept, but not applied.") },
  },
  async (c) => {
    const { id, part } = c.req.valid("param");
    return c.json(await journalOf(c.env).backup.receivePart(id, part, uploadOf(c.req.raw)));
  },
);

adminRoutes.openapi(
  {
    ...needs("admin"),
    method: "post",
    path: "/api/imports/{id}/apply",
    tags,
    summary: "Apply a backup whose parts have all been sent",
    description: "It answers within a few seconds, and the work goes on. Ask again until `state` is `done`.",
    request: { params: ImportId },
    responses: { 200: json(ImportProgress, "How far it has come.") },
  },
  async (c) => c.json(await journalOf(c.env).backup.apply(c.req.valid("param").id)),
);

adminRoutes.openapi(
  {
    ...needs("admin"),
    method: "get",
    path: "/api/imports/{id}",
    tags,
    summary: "See how far an import has come",
    request: { params: ImportId },
    responses: { 200: json(ImportProgress, "It is kept for a day.") },
  },
  async (c) => c.json(await journalOf(c.env).backup.progress(c.req.valid("param").id)),
);
