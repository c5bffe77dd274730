import * as z from "zod";
import { incidentKey } from "../../../shared/incidents/incidents.ts";
import { Incident } from "../../../shared/incidents/model.ts";
import { DomainError, invalidRequest, notFound } from "../../../shared/lib/errors.ts";
import { listOf, PageQuery, paginate } from "../../../shared/lib/paging.ts";
import { DAY } from "../../../shared/lib/time.ts";
import { StatusReport } from "../../../shared/public/report.ts";
import { UptimeReport } from "../../../shared/status/model.ts";
import { currentPublic } from "../../cache/public-view.ts";
import { configOf } from "../../env.ts";
import { createRouter, json } from "../router.ts";
import { asJson, servePublic } from "./serve.ts";

const tags = ["Status"];

export const statusRoutes = createRouter();

statusRoutes.openapi(
  {
    method: "get",
    path: "/api/status",
    tags,
    summary: "The present status",
    responses: { 200: json(StatusReport, "The page, its components, open incidents and maintenance.") },
  },
  (c) => servePublic(c, (view) => asJson(view.report)),
);

statusRoutes.openapi(
  {
    method: "get",
    path: "/api/uptime",
    tags,
    summary: "Uptime by day",
    request: { query: z.object({ days: z.coerce.number().int().min(1).max(3660).default(90) }) },
    responses: { 200: json(UptimeReport, "Oldest day first, in the page's time zone.") },
  },
  (c) => {
    const { days } = c.req.valid("query");
    const most = Math.max(400, Math.ceil(configOf(c.env).retention / DAY));
    if (days > most) throw invalidRequest(`days: at most ${most}. Older history is not kept.`);
    return servePublic(c, (view) => asJson(view.uptime(days)));
  },
);

statusRoutes.openapi(
  {
    method: "get",
    path: "/api/incidents",
    tags,
    summary: "List published incidents",
    request: { query: PageQuery },
    responses: { 200: json(listOf(Incident), "Newest first.") },
  },
  (c) => servePublic(c, (view) => asJson(paginate(view.incidents, c.req.valid("query"), incidentKey, "descending"))),
);

statusRoutes.openapi(
  {
    method: "get",
    path: "/api/incidents/{id}",
    tags,
    summary: "Get a published incident",
    request: { params: z.object({ id: z.string() }) },
    responses: { 200: json(Incident, "The incident and its updates.") },
  },
  (c) =>
    servePublic(c, (view) => {
      const incident = view.incidents.find(({ id }) => id === c.req.valid("param").id);
      if (!incident) throw notFound("There is no such incident.");
      return asJson(incident);
    }),
);

statusRoutes.openapi(
  {
    method: "get",
    path: "/healthz",
    tags,
    summary: "Is Fleetlamp itself collecting?",
    description:
      "503 when collection has stopped, or checks have fallen behind. A cluster or a service being down does not fail it.",
    responses: { 200: json(z.object({ collecting: z.literal(true) }), "Collection is running.") },
  },
  async (c) => {
    const { model } = await currentPublic(c);
    if (Date.now() > model.collectingUntil)
      throw new DomainError(
        "not_collecting",
        "Collection has stopped or fallen behind. The cause is in Fleetlamp's log.",
      );
    return c.json({ collecting: true as const }, 200, {
      "Cache-Control": "no-store",
      "Access-Control-Allow-Origin": "*",
    });
  },
);
