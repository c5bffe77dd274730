import * as z from "zod";
import { calendarMonth, daysOfMonth, lastDays, monthOf } from "../../../shared/lib/days.ts";
import { invalidRequest } from "../../../shared/lib/errors.ts";
import { listOf, PageQuery } from "../../../shared/lib/paging.ts";
import { fleetMetrics, METRICS_UPTIME_DAYS } from "../../../shared/metrics/metrics.ts";
import { ReceiverReport } from "../../../shared/notifications/model.ts";
import { ObjectiveReport } from "../../../shared/status/objectives.ts";
import { uptimeCsv } from "../../../shared/status/uptime-csv.ts";
import { currentPublic } from "../../cache/public-view.ts";
import { configOf } from "../../env.ts";
import { journalOf } from "../../objects.ts";
import { createRouter, json, textOf } from "../router.ts";
import { paginateInOrder } from "./in-order.ts";
import { needs } from "./scope.ts";

const tags = ["Reports"];

export const reportRoutes = createRouter();

reportRoutes.openapi(
  {
    ...needs("read"),
    method: "get",
    path: "/metrics",
    tags,
    summary: "Metrics for Prometheus",
    responses: { 200: textOf("text/plain", "Prometheus's text format.") },
  },
  async (c) => {
    const journal = journalOf(c.env);
    const { timeZone } = configOf(c.env);
    const [{ view }, components, uptime, objectives, clusters, receivers, delivery, attention] = await Promise.all([
      currentPublic(c),
      journal.status.components(),
      journal.status.uptimeTotals(lastDays(Date.now(), METRICS_UPTIME_DAYS, timeZone)),
      journal.status.objectives(calendarMonth(monthOf(Date.now(), timeZone), timeZone)),
      journal.status.clusters(),
      journal.outbox.report(),
      journal.deployments.gauges(),
      journal.attention.gauges(),
    ]);
    return c.body(
      fleetMetrics({ view, components, uptime, objectives, clusters, receivers }) + delivery + attention,
      200,
      {
        "Content-Type": "text/plain; version=0.0.4; charset=utf-8",
      },
    );
  },
);

const month = z
  .string()
  .regex(/^2\d{3}-(0[1-9]|1[0-2])$/, "must be a month, like 2026-12.")
  .optional()
  .describe("In the page's time zone. This month by default.");

reportRoutes.openapi(
  {
    ...needs("read"),
    method: "get",
    path: "/api/objectives",
    tags,
    summary: "List a month's error budgets",
    request: { query: PageQuery.extend({ month }) },
    responses: { 200: json(listOf(ObjectiveReport), "Each component that has an objective, in the config's order.") },
  },
  async (c) => {
    const { timeZone } = configOf(c.env);
    const { month = monthOf(Date.now(), timeZone), ...page } = c.req.valid("query");
    const reports = await journalOf(c.env).status.objectives(calendarMonth(month, timeZone));
    return c.json(paginateInOrder(reports, page));
  },
);

const CsvQuery = z.object({ month, by: z.enum(["month", "day"]).default("month") });

reportRoutes.openapi(
  {
    ...needs("read"),
    method: "get",
    path: "/api/uptime.csv",
    tags,
    summary: "A month's uptime, for a spreadsheet",
    request: { query: CsvQuery },
    responses: { 200: textOf("text/csv", "Every component, private ones too.") },
  },
  async (c) => {
    const { timeZone } = configOf(c.env);
    const { month = monthOf(Date.now(), timeZone), by } = c.req.valid("query");
    const days = daysOfMonth(month, timeZone).filter(({ start }) => start <= Date.now());
    if (days.length === 0) throw invalidRequest(`month: ${month} has not begun.`);
    const journal = journalOf(c.env);
    const [uptime, components] = await Promise.all([journal.status.uptime(days), journal.status.components()]);
    return c.body(uptimeCsv(uptime, components, { month, by }), 200, {
      "Content-Type": "text/csv; charset=utf-8",
      "Content-Disposition": `attachment; filename="uptime-${month}.csv"`,
    });
  },
);

const whole = (items: ReceiverReport[]) => ({ items, page: { hasMore: false } });

reportRoutes.openapi(
  {
    ...needs("read"),
    method: "get",
    path: "/api/notifications",
    tags,
    summary: "See what waits for each receiver",
    responses: { 200: json(listOf(ReceiverReport), "Every receiver, in the config's order.") },
  },
  async (c) => c.json(whole(await journalOf(c.env).outbox.report())),
);

reportRoutes.openapi(
  {
    ...needs("admin"),
    method: "post",
    path: "/api/notifications/test",
    tags,
    summary: "Send a test to every receiver",
    description: "Also ends any back-off, so what is waiting is tried at once.",
    responses: { 202: json(listOf(ReceiverReport), "Every receiver, with the test queued.") },
  },
  async (c) => c.json(whole(await journalOf(c.env).outbox.sendTest()), 202),
);
