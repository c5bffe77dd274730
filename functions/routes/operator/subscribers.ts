import type { Context } from "hono";
import * as z from "zod";
import { describeIssues, invalidRequest } from "../../../shared/lib/errors.ts";
import { listOf } from "../../../shared/lib/paging.ts";
import { decodeText } from "../../../shared/lib/yaml.ts";
import { answersTo } from "../../../shared/status/components.ts";
import { readSubscribersCsv } from "../../../shared/subscribers/csv.ts";
import { checkImport, type NumberedRow } from "../../../shared/subscribers/import.ts";
import { incidentThread } from "../../../shared/subscribers/mailings.ts";
import {
  Subscriber,
  SubscriberImport,
  SubscriberImportResult,
  SubscriberQuery,
  SubscriberSearch,
  SubscriberSummary,
} from "../../../shared/subscribers/model.ts";
import { currentPublic } from "../../cache/public-view.ts";
import { configOf } from "../../env.ts";
import { subscribersOf } from "../../objects.ts";
import { type AppEnv, createRouter, json, jsonBody, textOf } from "../router.ts";
import { needs } from "./scope.ts";

const tags = ["Subscribers"];

export const subscriberRoutes = createRouter();

const publicComponents = async (c: Context<AppEnv>) => (await currentPublic(c)).view.report.components;

subscriberRoutes.openapi(
  {
    ...needs("admin"),
    method: "get",
    path: "/api/subscribers",
    tags,
    summary: "List subscribers",
    request: { query: SubscriberQuery },
    responses: { 200: json(listOf(Subscriber), "Newest first.") },
  },
  async (c) => c.json(await subscribersOf(c.env).list.search(c.req.valid("query"))),
);

subscriberRoutes.openapi(
  {
    ...needs("admin"),
    method: "post",
    path: "/api/subscribers/search",
    tags,
    summary: "Find subscribers by address",
    description: "It changes nothing. It is a POST because URLs end up in logs, and addresses should not.",
    request: { body: jsonBody(SubscriberSearch) },
    responses: { 200: json(listOf(Subscriber), "Newest first.") },
  },
  async (c) => c.json(await subscribersOf(c.env).list.search(c.req.valid("json"))),
);

subscriberRoutes.openapi(
  {
    ...needs("admin"),
    method: "get",
    path: "/api/subscribers.csv",
    tags,
    summary: "Export subscribers",
    responses: { 200: textOf("text/csv", "Everyone who has confirmed.") },
  },
  async (c) =>
    c.body(await subscribersOf(c.env).list.csv(), 200, {
      "Content-Type": "text/csv; charset=utf-8",
      "Content-Disposition": 'attachment; filename="subscribers.csv"',
    }),
);

function notValid(): never {
  throw invalidRequest("The body is not valid JSON. Send a CSV with Content-Type: text/csv.");
}

async function importedRows(c: Context<AppEnv>): Promise<NumberedRow[]> {
  if (c.req.header("Content-Type")?.includes("json")) {
    const { data, error } = SubscriberImport.safeParse(await c.req.json().catch(notValid));
    if (error) throw invalidRequest(describeIssues(error));
    return data.subscribers.map((subscriber, index) => ({ ...subscriber, row: index + 1 }));
  }
  const bytes = new Uint8Array(await c.req.arrayBuffer());
  let text: string;
  try {
    text = decodeText(bytes);
  } catch {
    throw invalidRequest('The file is not text in UTF-8. Save it as "CSV UTF-8".');
  }
  return readSubscribersCsv(text);
}

// Documented and handled apart, because the router would refuse a CSV that is not labelled text/csv, and few are.
subscriberRoutes.openAPIRegistry.registerPath({
  security: needs("admin").security,
  method: "post",
  path: "/api/subscribers",
  tags,
  summary: "Import people who have already agreed",
  description: "Nobody is mailed. A faulty row is reported, and the other rows are imported.",
  request: {
    body: { required: true, content: { ...jsonBody(SubscriberImport).content, ...textOf("text/csv", "").content } },
  },
  responses: { 200: json(SubscriberImportResult, "What became of the rows.") },
});

subscriberRoutes.post("/api/subscribers", needs("admin").middleware, async (c) => {
  const { accepted, rejected } = checkImport(await importedRows(c), await publicComponents(c));
  const result = await subscribersOf(c.env).list.import(accepted);
  return c.json({ ...result, rejected: [...rejected, ...result.rejected].sort((a, b) => a.row - b.row) });
});

subscriberRoutes.openapi(
  {
    ...needs("read"),
    method: "get",
    path: "/api/subscribers/summary",
    tags,
    summary: "See how many are subscribed, and what waits to be sent",
    responses: { 200: json(SubscriberSummary, "It holds no address.") },
  },
  async (c) => c.json(await subscribersOf(c.env).summary()),
);

const RecipientsQuery = z.object({
  components: z.string().default("").describe("Ids or names, with commas between them."),
  incident: z.string().optional().describe("The id of the incident, for an update to one."),
  kind: z.enum(["incident", "maintenance"]).default("incident"),
});

const Recipients = z.object({ count: z.number().optional().describe("Absent if the config has no email section.") });

subscriberRoutes.openapi(
  {
    ...needs("read", "incidents"),
    method: "get",
    path: "/api/subscribers/recipients",
    tags,
    summary: "Count the people whom a post would mail",
    request: { query: RecipientsQuery },
    responses: { 200: json(Recipients, "For a post that is published with notify on.") },
  },
  async (c) => {
    if (!configOf(c.env).email) return c.json({});
    const { components, incident, kind } = c.req.valid("query");
    const wanted = components.split(",");
    const shown = (await publicComponents(c)).filter((each) => wanted.some((text) => answersTo(each, text)));
    if (kind === "maintenance" && shown.length === 0) return c.json({ count: 0 });
    const ids = shown.map(({ id }) => id);
    return c.json({ count: await subscribersOf(c.env).mailings.recipients(ids, incident && incidentThread(incident)) });
  },
);

subscriberRoutes.openapi(
  {
    ...needs("admin"),
    method: "delete",
    path: "/api/subscribers/{id}",
    tags,
    summary: "Erase a subscriber",
    request: { params: z.object({ id: z.string() }) },
    responses: { 204: { description: "The address and its waiting messages are gone." } },
  },
  async (c) => {
    await subscribersOf(c.env).list.erase(c.req.valid("param").id);
    return c.body(null, 204);
  },
);
