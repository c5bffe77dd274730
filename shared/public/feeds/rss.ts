import { html as xml } from "hono/html";
import { printable } from "../../lib/text.ts";
import type { PublicView } from "../report.ts";
import { feedEntries } from "./entries.ts";

const rfc822 = (time: string) => new Date(time).toUTCString();

/** RSS 2.0, with the Atom feed's entries. An item has only one date, so that is the time of its last change. */
export function rssFeed(view: PublicView, url: string): string {
  const items = feedEntries(view, url).map(
    ({ id, link, title, status, updated, content }) => xml`
    <item>
      <guid isPermaLink="${String(id === link)}">${id}</guid>
      <title>${title}</title>
      <link>${link}</link>
      <category>${status}</category>
      <pubDate>${rfc822(updated)}</pubDate>
      <description>${content}</description>
    </item>`,
  );
  const feed = xml`<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0">
  <channel>
    <title>${view.page.title}</title>
    <link>${url}/</link>
    <description>${view.page.description ?? view.page.title}</description>${items}
  </channel>
</rss>
`;
  return printable(String(feed));
}
