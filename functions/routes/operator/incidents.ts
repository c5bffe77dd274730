import type { Context } from "hono";
import * as z from "zod";
import { hasScope } from "../../../shared/access/principal.ts";
import {
  IncidentInput,
  IncidentPatch,
  IncidentQuery,
  IncidentTemplate,
  OperatorIncident,
  Precursor,
  UpdateInput,
} from "../../../shared/incidents/model.ts";
import { postmortemDraft } from "../../../shared/incidents/postmortem.ts";
import { byComponentId } from "../../../shared/incidents/wording.ts";
import { listOf, PageQuery } from "../../../shared/lib/paging.ts";
import { incidentFor } from "../../access/cluster-detail.ts";
import { configOf } from "../../env.ts";
import { journalOf } from "../../objects.ts";
import { journalOnce } from "../idempotency.ts";
import { type AppEnv, createRouter, json, jsonBody, textOf } from "../router.ts";
import { paginateInOrder } from "./in-order.ts";
import { precursorsOf } from "./precursors.ts";
import { needs } from "./scope.ts";

const tags = ["Incidents"];
const params = z.object({ id: z.string() });
const stored = json(OperatorIncident, "The incident as it was stored.");

const precursorsFor = async (c: Context<AppEnv>, incident: OperatorIncident) =>
  hasScope(c.var.principal, "read") ? precursorsOf(c.env, incident) : [];

export const incidentRoutes = createRouter();

incidentRoutes.openapi(
  {
    ...needs("read", "incidents"),
    method: "get",
    path: "/api/ops/incidents",
    tags,
    summary: "List incidents, drafts included",
    request: { query: IncidentQuery },
    responses: { 200: json(listOf(OperatorIncident), "Newest first.") },
  },
  async (c) => {
    const { items, page } = await journalOf(c.env).incidents.list(c.req.valid("query"));
    return c.json({ items: items.map((incident) => incidentFor(c.var.principal, incident)), page });
  },
);

incidentRoutes.openapi(
  {
    ...needs("read", "incidents"),
    method: "get",
    path: "/api/ops/incidents/{id}",
    tags,
    summary: "Get an incident, with what happened just before it",
    request: { params },
    responses: {
      200: json(
        z.object({ ...OperatorIncident.shape, precursors: z.array(Precursor) }),
        "With the deployments and capacity events of the hour before.",
      ),
    },
  },
  async (c) => {
    const incident = incidentFor(c.var.principal, await journalOf(c.env).incidents.get(c.req.valid("param").id));
    return c.json({ ...incident, precursors: await precursorsFor(c, incident) });
  },
);

incidentRoutes.openapi(
  {
    ...needs("read", "incidents"),
    method: "get",
    path: "/api/ops/incidents/{id}/postmortem",
    tags,
    summary: "Draft a postmortem",
    request: { params },
    responses: { 200: textOf("text/markdown", "Filled from the timeline, the cause and the changes before it.") },
  },
  async (c) => {
    const incident = incidentFor(c.var.principal, await journalOf(c.env).incidents.get(c.req.valid("param").id));
    const [precursors, components] = await Promise.all([
      precursorsFor(c, incident),
      journalOf(c.env).status.components().then(byComponentId),
    ]);
    const draft = postmortemDraft({ incident, precursors, components, timeZone: configOf(c.env).timeZone }, Date.now());
    return c.body(draft, 200, { "Content-Type": "text/markdown; charset=utf-8" });
  },
);

incidentRoutes.openapi(
  {
    ...needs("read", "incidents"),
    method: "get",
    path: "/api/ops/incident-templates",
    tags,
    summary: "List the templates for incidents and updates",
    request: { query: PageQuery },
    responses: { 200: json(listOf(IncidentTemplate), "In the config's order.") },
  },
  (c) => c.json(paginateInOrder<IncidentTemplate>(configOf(c.env).templates, c.req.valid("query"))),
);

incidentRoutes.openapi(
  {
    ...needs("incidents"),
    method: "post",
    path: "/api/incidents",
    tags,
    summary: "Post an incident",
    request: { body: jsonBody(IncidentInput) },
    responses: { 201: stored },
  },
  async (c) => {
    const incident = await journalOnce(c).incidents.create(c.req.valid("json"), c.var.principal.name);
    return c.json(incidentFor(c.var.principal, incident), 201);
  },
);

incidentRoutes.openapi(
  {
    ...needs("incidents"),
    method: "post",
    path: "/api/incidents/{id}/updates",
    tags,
    summary: "Update or resolve an incident",
    request: { params, body: jsonBody(UpdateInput) },
    responses: { 201: stored },
  },
  async (c) => {
    const { id } = c.req.valid("param");
    const incident = await journalOnce(c).incidents.update(id, c.req.valid("json"), c.var.principal.name);
    return c.json(incidentFor(c.var.principal, incident), 201);
  },
);

incidentRoutes.openapi(
  {
    ...needs("incidents"),
    method: "patch",
    path: "/api/incidents/{id}",
    tags,
    summary: "Edit an incident, or publish a draft",
    request: { params, body: jsonBody(IncidentPatch) },
    responses: { 200: stored },
  },
  async (c) => {
    const incident = await journalOf(c.env).incidents.patch(c.req.valid("param").id, c.req.valid("json"));
    return c.json(incidentFor(c.var.principal, incident));
  },
);

incidentRoutes.openapi(
  {
    ...needs("admin"),
    method: "delete",
    path: "/api/incidents/{id}",
    tags,
    summary: "Delete a false incident, and the downtime that it stood for",
    request: { params },
    responses: { 200: json(OperatorIncident, "The incident that was deleted.") },
  },
  async (c) => c.json(await journalOf(c.env).incidents.delete(c.req.valid("param").id)),
);
