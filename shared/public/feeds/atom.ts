import { html } from "hono/html";
import { printable } from "../../lib/text.ts";
import { feedLinkFrom, type PublicView } from "../report.ts";
import { type FeedEntry, feedEntries } from "./entries.ts";

// Hono's template escapes every value, and its five escapes are XML's too.
const xml = html;

/** RFC 4287. */
export function atomFeed(view: PublicView, url: string): string {
  const entries = feedEntries(view, url);
  const feed = xml`<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>${url}/feed.atom</id>
  <title>${view.page.title}</title>
  <subtitle>${view.page.description ?? view.t("feed.description")}</subtitle>
  <author><name>${view.page.title}</name></author>
  <link rel="alternate" type="text/html" href="${feedLinkFrom(view, `${url}/`)}"/>
  <link rel="self" type="application/atom+xml" href="${feedLinkFrom(view, `${url}/feed.atom`)}"/>
  <updated>${entries[0]?.updated ?? view.report.updatedAt}</updated>${entries.map(entryXml)}
</feed>
`;
  return printable(String(feed));
}

const entryXml = (entry: FeedEntry) => xml`
  <entry>
    <id>${entry.id}</id>
    <title>${entry.title}</title>
    <link rel="alternate" type="text/html" href="${entry.link}"/>
    <category term="${entry.status}"/>
    <published>${entry.published}</published>
    <updated>${entry.updated}</updated>
    <content type="html">${entry.content}</content>
  </entry>`;
