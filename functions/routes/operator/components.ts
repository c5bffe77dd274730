import * as z from "zod";
import { listOf, PageQuery, paginate } from "../../../shared/lib/paging.ts";
import { AlertReport, ComponentReport, Override, OverrideInput } from "../../../shared/status/model.ts";
import { RESPONSE_TIME_DAYS, TargetResponseTimes } from "../../../shared/status/response-times.ts";
import { alertFor, componentFor } from "../../access/cluster-detail.ts";
import { journalOf } from "../../objects.ts";
import { createRouter, json, jsonBody } from "../router.ts";
import { paginateInOrder } from "./in-order.ts";
import { needs } from "./scope.ts";

const tags = ["Components"];
const params = z.object({ id: z.string() });

export const componentRoutes = createRouter();

componentRoutes.openapi(
  {
    ...needs("read", "incidents"),
    method: "get",
    path: "/api/components",
    tags,
    summary: "List components, with the reason for each status",
    request: { query: PageQuery },
    responses: { 200: json(listOf(ComponentReport), "Public and private components, in the page's order.") },
  },
  async (c) => {
    const components = (await journalOf(c.env).status.components()).map((each) => componentFor(c.var.principal, each));
    return c.json(paginateInOrder(components, c.req.valid("query")));
  },
);

componentRoutes.openapi(
  {
    ...needs("read", "incidents"),
    method: "get",
    path: "/api/components/{id}",
    tags,
    summary: "Get a component",
    request: { params },
    responses: { 200: json(ComponentReport, "The component and its targets.") },
  },
  async (c) => c.json(componentFor(c.var.principal, await journalOf(c.env).status.component(c.req.valid("param").id))),
);

componentRoutes.openapi(
  {
    ...needs("read"),
    method: "get",
    path: "/api/components/{id}/response-times",
    tags,
    summary: "List the response times of a component's checks",
    request: {
      params,
      query: z.strictObject({
        ...PageQuery.shape,
        days: z.coerce.number().int().min(1).max(RESPONSE_TIME_DAYS).default(1),
      }),
    },
    responses: { 200: json(listOf(TargetResponseTimes), "One item for each host, hour by hour.") },
  },
  async (c) => {
    const { id } = await journalOf(c.env).status.component(c.req.valid("param").id);
    const { days, ...page } = c.req.valid("query");
    return c.json(paginate(await journalOf(c.env).responseTimes.ofComponent(id, days), page, ({ target }) => target));
  },
);

componentRoutes.openapi(
  {
    ...needs("incidents"),
    method: "put",
    path: "/api/components/{id}/override",
    tags,
    summary: "Overrule a component's status for a while",
    request: { params, body: jsonBody(OverrideInput) },
    responses: { 200: json(Override, "The stored override. Its reason stays private.") },
  },
  async (c) => {
    const override = { ...c.req.valid("json"), by: c.var.principal.name };
    return c.json(await journalOf(c.env).status.setOverride(c.req.valid("param").id, override));
  },
);

componentRoutes.openapi(
  {
    ...needs("incidents"),
    method: "delete",
    path: "/api/components/{id}/override",
    tags,
    summary: "End an override",
    request: { params },
    responses: { 200: json(ComponentReport, "The component without it.") },
  },
  async (c) =>
    c.json(componentFor(c.var.principal, await journalOf(c.env).status.clearOverride(c.req.valid("param").id))),
);

componentRoutes.openapi(
  {
    ...needs("read"),
    method: "get",
    path: "/api/alerts",
    tags,
    summary: "List the alerts that are firing",
    request: { query: PageQuery },
    responses: { 200: json(listOf(AlertReport), "What Alertmanager has sent and not resolved, newest first.") },
  },
  async (c) => c.json(await journalOf(c.env).status.alerts(c.req.valid("query"))),
);

componentRoutes.openapi(
  {
    ...needs("incidents"),
    method: "delete",
    path: "/api/alerts/{id}",
    tags,
    summary: "Clear an alert",
    description: "For an alert that was silenced, and so never resolves. It returns if Alertmanager sends it again.",
    request: { params },
    responses: { 200: json(AlertReport, "The alert that was cleared.") },
  },
  async (c) => c.json(alertFor(c.var.principal, await journalOf(c.env).status.clearAlert(c.req.valid("param").id))),
);
