import type { ComponentChildren } from "preact";
import { renderToString } from "preact-render-to-string";
import type { Incident } from "../../incidents/model.ts";
import type { PublicView } from "../report.ts";
import { Hero } from "./banner.tsx";
import { Frame } from "./frame.tsx";
import { headline } from "./headline.ts";
import { HistoryPage, type HistoryQuery } from "./history.tsx";
import { HomePage } from "./home.tsx";
import { IncidentPage } from "./incidents.tsx";
import { favicon, STATUS_TONES } from "./parts/tone.ts";
import { ViewContext } from "./view.tsx";

/** The HTML that completes one of Astro's built pages. */
export interface PageContent {
  head: string;
  body: string;
}

/** A page that is not `live` has no script to refresh it, so it shows no status that could grow old. */
function render(view: PublicView, subject: string, content: ComponentChildren, live = true): PageContent {
  const { title, description = `Live status and past incidents: ${title}` } = view.page;
  return {
    head: renderToString(
      <>
        <title>{`${subject} · ${title}`}</title>
        <meta name="description" content={description} />
        <meta property="og:title" content={title} />
        <link rel="icon" href={favicon(live ? STATUS_TONES[view.report.status] : "muted")} />
        <link rel="alternate" type="application/atom+xml" href="/feed.atom" title={title} />
      </>,
    ),
    body: renderToString(
      <ViewContext.Provider value={view}>
        <Frame live={live}>{content}</Frame>
      </ViewContext.Provider>,
    ),
  };
}

export const renderHome = (view: PublicView) => render(view, headline(view.report).title, <HomePage />);

export const renderHistory = (view: PublicView, query: HistoryQuery) =>
  render(view, "History", <HistoryPage {...query} />);

export const renderIncident = (view: PublicView, incident: Incident) =>
  render(view, incident.title, <IncidentPage incident={incident} />);

export const renderNotFound = (view: PublicView) =>
  render(
    view,
    "Page not found",
    <Hero tone="muted" title="Page not found">
      <p>
        Nothing is published at this address. See the <a href="/">current status</a> or the{" "}
        <a href="/history">history</a>.
      </p>
    </Hero>,
    false,
  );
