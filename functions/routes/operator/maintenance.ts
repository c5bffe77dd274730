import * as z from "zod";
import {
  CancelQuery,
  MaintenanceInput,
  MaintenancePatch,
  MaintenanceUpdateInput,
  MaintenanceWindow,
  SkipInput,
} from "../../../shared/incidents/maintenance-model.ts";
import { listOf, PageQuery } from "../../../shared/lib/paging.ts";
import { journalOf } from "../../objects.ts";
import { journalOnce } from "../idempotency.ts";
import { createRouter, json, jsonBody } from "../router.ts";
import { needs } from "./scope.ts";

const tags = ["Maintenance"];
const params = z.object({ id: z.string() });
const stored = json(MaintenanceWindow, "The window as it is stored.");

export const maintenanceRoutes = createRouter();

maintenanceRoutes.openapi(
  {
    ...needs("read", "incidents"),
    method: "get",
    path: "/api/maintenance",
    tags,
    summary: "List maintenance windows",
    request: { query: PageQuery },
    responses: { 200: json(listOf(MaintenanceWindow), "Soonest first, and then those that are over.") },
  },
  async (c) => c.json(await journalOf(c.env).maintenance.list(c.req.valid("query"))),
);

maintenanceRoutes.openapi(
  {
    ...needs("read", "incidents"),
    method: "get",
    path: "/api/maintenance/{id}",
    tags,
    summary: "Get a maintenance window",
    request: { params },
    responses: { 200: stored },
  },
  async (c) => c.json(await journalOf(c.env).maintenance.get(c.req.valid("param").id)),
);

maintenanceRoutes.openapi(
  {
    ...needs("incidents"),
    method: "post",
    path: "/api/maintenance",
    tags,
    summary: "Schedule maintenance",
    request: { body: jsonBody(MaintenanceInput) },
    responses: { 201: stored },
  },
  async (c) => c.json(await journalOnce(c).maintenance.create(c.req.valid("json")), 201),
);

maintenanceRoutes.openapi(
  {
    ...needs("incidents"),
    method: "post",
    path: "/api/maintenance/{id}/updates",
    tags,
    summary: "Report progress, or finish early",
    request: { params, body: jsonBody(MaintenanceUpdateInput) },
    responses: { 201: stored },
  },
  async (c) => c.json(await journalOnce(c).maintenance.update(c.req.valid("param").id, c.req.valid("json")), 201),
);

maintenanceRoutes.openapi(
  {
    ...needs("incidents"),
    method: "patch",
    path: "/api/maintenance/{id}",
    tags,
    summary: "Move, shorten or reword a window",
    request: { params, body: jsonBody(MaintenancePatch) },
    responses: { 200: stored },
  },
  async (c) => c.json(await journalOf(c.env).maintenance.patch(c.req.valid("param").id, c.req.valid("json"))),
);

maintenanceRoutes.openapi(
  {
    ...needs("incidents"),
    method: "delete",
    path: "/api/maintenance/{id}",
    tags,
    summary: "Cancel a window",
    request: { params, query: CancelQuery },
    responses: { 200: json(MaintenanceWindow, "The window that was cancelled.") },
  },
  async (c) => c.json(await journalOf(c.env).maintenance.delete(c.req.valid("param").id, c.req.valid("query"))),
);

maintenanceRoutes.openapi(
  {
    ...needs("incidents"),
    method: "post",
    path: "/api/maintenance/{id}/skips",
    tags,
    summary: "Skip one occurrence of a repeating window",
    request: { params, body: jsonBody(SkipInput) },
    responses: { 201: stored },
  },
  async (c) =>
    c.json(await journalOnce(c).maintenance.skipOccurrence(c.req.valid("param").id, c.req.valid("json")), 201),
);

maintenanceRoutes.openapi(
  {
    ...needs("incidents"),
    method: "delete",
    path: "/api/maintenance/{id}/skips/{date}",
    tags,
    summary: "Bring back a skipped occurrence",
    request: { params: params.extend({ date: SkipInput.shape.date }) },
    responses: { 200: stored },
  },
  async (c) => {
    const { id, date } = c.req.valid("param");
    return c.json(await journalOf(c.env).maintenance.restore(id, date));
  },
);
