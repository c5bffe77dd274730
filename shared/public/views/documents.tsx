import type { ComponentChildren } from "preact";
import { renderToString } from "preact-render-to-string";
import type { Maintenance } from "../../incidents/maintenance-model.ts";
import type { Incident } from "../../incidents/model.ts";
import type { Language } from "../../languages/languages.ts";
import { SECOND } from "../../lib/time.ts";
import type { PublicComponent } from "../../status/model.ts";
import { feedLinkFrom, type PublicView } from "../report.ts";
import { Hero } from "./banner.tsx";
import { ComponentPage } from "./component-page.tsx";
import { Frame } from "./frame.tsx";
import { headline } from "./headline.ts";
import { HistoryPage, type HistoryQuery } from "./history.tsx";
import { HomePage } from "./home.tsx";
import { IncidentPage } from "./incidents.tsx";
import { WindowPage } from "./maintenance.tsx";
import { favicon, STATUS_TONES } from "./parts/tone.ts";
import { PageLink, ViewContext } from "./view.tsx";

const SHORTEST_RELOAD = 30 * SECOND;
const LONGEST_RELOAD = 120 * SECOND;

/** The HTML that completes one of Astro's built pages. */
export interface PageContent {
  language: Language;
  head: string;
  body: string;
}

/** A page that is not `live` has no script to refresh it, so it shows no status that could grow old. */
function render(view: PublicView, subject: string, content: ComponentChildren, live = true): PageContent {
  const { title, description = view.t("page.description", { title }) } = view.page;
  return {
    language: view.t.language,
    head: renderToString(
      <>
        <title>{`${subject} · ${title}`}</title>
        <meta name="description" content={description} />
        <meta property="og:title" content={title} />
        <link rel="icon" href={favicon(live ? STATUS_TONES[view.report.status] : "muted")} />
        <link rel="alternate" type="application/atom+xml" href={feedLinkFrom(view, "/feed.atom")} title={title} />
      </>,
    ),
    body: renderToString(
      <ViewContext.Provider value={view}>
        <Frame live={live}>{content}</Frame>
      </ViewContext.Provider>,
    ),
  };
}

export const renderStatic = (view: PublicView, subject: string, content: ComponentChildren) =>
  render(view, subject, content, false);

export const renderHome = (view: PublicView) => render(view, headline(view.report, view.t).title, <HomePage />);

export const renderHistory = (view: PublicView, query: HistoryQuery) =>
  render(view, view.t("history.title"), <HistoryPage {...query} />);

export const renderIncident = (view: PublicView, incident: Incident) =>
  render(view, incident.title, <IncidentPage incident={incident} />);

export const renderMaintenance = (view: PublicView, window: Maintenance) =>
  render(view, window.title, <WindowPage window={window} />);

export const renderComponent = (view: PublicView, component: PublicComponent) =>
  render(view, component.name, <ComponentPage component={component} />);

/**
 * Reloads the page where no script can, so that a reader sees the browser's error and not an old status when the server
 * is gone. It names `address`, because a browser would only scroll if its own address has a fragment.
 */
export function renderReload({ refresh }: PublicView, address: string): string {
  const seconds = Math.round(Math.min(LONGEST_RELOAD, Math.max(SHORTEST_RELOAD, refresh)) / SECOND);
  return renderToString(
    <noscript>
      <meta http-equiv="refresh" content={`${seconds}; url=${address}`} />
    </noscript>,
  );
}

export function renderNotFound(view: PublicView) {
  const { t } = view;
  const status = <PageLink href="/">{t("notFound.status")}</PageLink>;
  const history = <PageLink href="/history">{t("notFound.history")}</PageLink>;
  return render(
    view,
    t("notFound.title"),
    <Hero tone="muted" title={t("notFound.title")}>
      <p>{t.rich("notFound.text", { status, history })}</p>
    </Hero>,
    false,
  );
}
