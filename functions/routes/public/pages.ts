import type { Context } from "hono";
import { type PublicView, pathIn } from "../../../shared/public/report.ts";
import {
  type PageContent,
  renderComponent,
  renderHistory,
  renderHome,
  renderIncident,
  renderMaintenance,
  renderNotFound,
  renderReload,
} from "../../../shared/public/views/documents.tsx";
import { historyPages } from "../../../shared/public/views/history.tsx";
import { admitMembers } from "../../access/members.ts";
import { type AppEnv, createRouter } from "../router.ts";
import { askedLanguage, readerLanguage } from "./language.ts";
import { servePublic } from "./serve.ts";
import { operatorPage, publicPage } from "./shells.ts";

/** Mounted last, and outside /api, /hooks and /metrics: it answers every path that nothing else did. */
export const pageRoutes = createRouter();

/** Where `render` finds nothing, the answer is the 404 page. */
const servePage = (c: Context<AppEnv>, render: (view: PublicView) => PageContent | undefined) =>
  servePublic(
    c,
    async (view) => {
      const content = render(view);
      if (content) {
        const { pathname, search } = new URL(c.req.url);
        const head = content.head + renderReload(view, pathname + search);
        return publicPage(c.env.ASSETS, "/", view.page, { ...content, head });
      }
      return { ...(await publicPage(c.env.ASSETS, "/404", view.page, renderNotFound(view))), status: 404 };
    },
    readerLanguage(c),
  );

export const notFoundPage = (c: Context<AppEnv>) => servePage(c, () => undefined);

/** A zone's usual name. A reader's browser may know a zone that the Worker does not, which is no error. */
function knownZone(timeZone: string | undefined): string | undefined {
  try {
    return timeZone ? new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone : undefined;
  } catch {
    return undefined;
  }
}

pageRoutes.get("/", (c) => servePage(c, renderHome));

pageRoutes.on("GET", ["/history", "/history/"], (c) =>
  servePage(c, (view) => {
    const show = (["maintenance", "uptime"] as const).find((each) => each === c.req.query("show")) ?? "incidents";
    const page = Number(c.req.query("page") ?? 1);
    const exists = Number.isInteger(page) && page >= 1 && page <= historyPages(view, show);
    return exists ? renderHistory(view, { show, page, zone: knownZone(c.req.query("zone")) }) : undefined;
  }),
);

pageRoutes.on("GET", ["/incidents/:id", "/incidents/:id/"], (c) =>
  servePage(c, (view) => {
    const incident = view.incidents.find(({ id }) => id === c.req.param("id"));
    if (incident) return renderIncident(view, incident);
    // On Statuspage, maintenance is a kind of incident, and has its address here too.
    const window = view.maintenance.find(({ id }) => id === c.req.param("id"));
    return window && renderMaintenance(view, window);
  }),
);

// Statuspage's addresses for a component's uptime, and for all of them.
pageRoutes.on("GET", ["/uptime", "/uptime/:component"], (c) => {
  const path = "/history?show=uptime";
  const language = askedLanguage(c);
  return c.redirect(language ? pathIn(language, path) : path);
});

pageRoutes.get("/components/:id", (c) =>
  servePage(c, (view) => {
    const component = view.report.components.find(({ id }) => id === c.req.param("id"));
    return component && renderComponent(view, component);
  }),
);

// Anyone may load an operator page, but the 404 page that follows carries the status page's title.
pageRoutes.get("/ops/*", async (c, next) => (await operatorPage(c.env, c.req.path)) ?? next(), admitMembers);

pageRoutes.get("/favicon.svg", (c) => c.env.ASSETS.fetch(c.req.raw));

pageRoutes.get("*", notFoundPage);
