import Parser from "rss-parser";
import { expect, test } from "vitest";
import { atomFeed } from "../../../../shared/public/feeds/atom.ts";
import { AWKWARD, component, incident, maintenance, PAGE, publicView } from "../../../support/outputs.ts";

const read = (view) => new Parser().parseString(atomFeed(view, PAGE.url));

test("a feed reader finds incidents and maintenance, last changed first", async () => {
  const feed = await read(publicView({ incidents: [incident()], windows: [maintenance()] }));
  expect(feed).toMatchObject({
    title: "Acme status",
    link: "https://status.example.com/",
    feedUrl: "https://status.example.com/feed.atom",
    lastBuildDate: "2027-01-09T10:30:00.000Z",
    items: [
      { title: "Payments fail", link: "https://status.example.com/incidents/i1", isoDate: "2027-01-09T10:00:00.000Z" },
      { title: "Maintenance: Upgrade", content: expect.stringContaining("From 2027-01-16 02:00 Europe/Berlin") },
    ],
  });
  expect(feed.items[0].content).toBe(
    "<p><strong>Monitoring</strong>, 2027-01-09 11:30 Europe/Berlin</p><p>A <strong>fix</strong> is out.</p>" +
      "<p><strong>Investigating</strong>, 2027-01-09 11:00 Europe/Berlin</p><p>Looking.</p><p>Affects SHOP.</p>",
  );
});

test("a page without incidents has an empty feed", async () => {
  expect((await read(publicView())).items).toEqual([]);
});

test("outside text stays text", async () => {
  const updates = [{ id: "u", status: "identified", body: AWKWARD, at: "2027-01-09T10:00:00.000Z" }];
  const components = [component("shop", "operational", { name: AWKWARD })];
  const feed = await read(
    publicView({ title: AWKWARD, components, incidents: [incident({ title: AWKWARD, updates })] }),
  );
  expect([feed.title, feed.items[0].title]).toEqual([AWKWARD, AWKWARD]);
  expect(feed.items[0].content.match(/&lt;b a=/g)).toHaveLength(2);
  expect(feed.items[0].content).not.toContain("<b ");
});

test("characters that XML cannot hold are replaced", async () => {
  const feed = await read(publicView({ incidents: [incident({ title: "a\u0000\u001b[0m\ud800\uffff🙂" })] }));
  expect(feed.items[0].title).toBe("a\uFFFD\uFFFD[0m\uFFFD\uFFFD🙂");
});
