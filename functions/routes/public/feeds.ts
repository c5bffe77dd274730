import type { Context } from "hono";
import * as z from "zod";
import { notFound } from "../../../shared/lib/errors.ts";
import { atomFeed } from "../../../shared/public/feeds/atom.ts";
import { badgeSvg, componentBadge, pageBadge, ShieldsBadge } from "../../../shared/public/feeds/badge.ts";
import { maintenanceCalendar } from "../../../shared/public/feeds/calendar.ts";
import { embedScript } from "../../../shared/public/feeds/embed.ts";
import { rssFeed } from "../../../shared/public/feeds/rss.ts";
import { STATUSPAGE_DOCUMENTS } from "../../../shared/public/feeds/statuspage.ts";
import type { PublicView } from "../../../shared/public/report.ts";
import { createRouter, json, textOf } from "../router.ts";
import { asJson, type Rendering, servePublic } from "./serve.ts";

const tags = ["Feeds"];

export const feedRoutes = createRouter();

const pageUrl = (c: Context, view: PublicView) => view.page.url ?? new URL(c.req.url).origin;

for (const { path, summary, schema, render } of STATUSPAGE_DOCUMENTS) {
  feedRoutes.openapi(
    {
      method: "get",
      path: `/api/v2/${path}`,
      tags: ["Statuspage"],
      summary,
      responses: { 200: json(schema, "As Statuspage's own API has it.") },
    },
    (c) => servePublic(c, (view) => asJson(render(view, pageUrl(c, view)))),
  );
}

const FEEDS = [
  { path: "/feed.atom", summary: "Incidents and maintenance", type: "application/atom+xml", render: atomFeed },
  {
    path: "/history.atom",
    summary: "The Atom feed, at Statuspage's address",
    type: "application/atom+xml",
    render: atomFeed,
  },
  { path: "/history.rss", summary: "Incidents and maintenance, as RSS", type: "application/rss+xml", render: rssFeed },
  {
    path: "/maintenance.ics",
    summary: "Maintenance as a calendar",
    type: "text/calendar",
    render: maintenanceCalendar,
  },
];

for (const { path, summary, type, render } of FEEDS) {
  feedRoutes.openapi({ method: "get", path, tags, summary, responses: { 200: textOf(type, "The feed.") } }, (c) =>
    servePublic(c, (view) => ({ type: `${type}; charset=utf-8`, body: render(view, pageUrl(c, view)) })),
  );
}

feedRoutes.openapi(
  {
    method: "get",
    path: "/embed/script.js",
    tags,
    summary: "A script that shows a banner on another site during an incident",
    responses: { 200: textOf("text/javascript", "The script.") },
  },
  (c) => servePublic(c, (view) => ({ type: "text/javascript; charset=utf-8", body: embedScript(view) })),
);

const asSvg = (badge: ShieldsBadge): Rendering => ({
  type: "image/svg+xml; charset=utf-8",
  body: badgeSvg(badge),
  // GitHub's image proxy keeps an image unless it is told this.
  headers: { "Cache-Control": "no-cache", "Content-Security-Policy": "default-src 'none'" },
});

const BADGES = [
  { extension: "svg", render: asSvg, response: textOf("image/svg+xml", "The image.") },
  { extension: "json", render: asJson, response: json(ShieldsBadge, "For a shields.io endpoint badge.") },
];

for (const { extension, render, response } of BADGES) {
  const route = { method: "get", tags, responses: { 200: response } } as const;
  feedRoutes.openapi({ ...route, path: `/badge.${extension}`, summary: "A badge for the whole page" }, (c) =>
    servePublic(c, (view) => render(pageBadge(view))),
  );

  // A Hono parameter is a whole path segment, so `{id}.svg` is documented here and matched by a pattern below.
  feedRoutes.openAPIRegistry.registerPath({
    ...route,
    path: `/badge/{id}.${extension}`,
    summary: "A badge for a component",
    request: { params: z.object({ id: z.string() }) },
  });
  feedRoutes.get(`/badge/:file{[^/]+\\.${extension}}`, (c) =>
    servePublic(c, (view) => {
      const badge = componentBadge(view, c.req.param("file").replace(/\.\w+$/, ""));
      if (!badge) throw notFound("There is no such component. /api/status lists their ids.");
      return render(badge);
    }),
  );
}
