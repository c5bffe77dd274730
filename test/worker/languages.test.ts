import { expect, onTestFinished, test } from "vitest";
import { listenOnLoopback } from "../../cli/demo/loopback.ts";
import { eventually, startFleetlamp } from "../support/fleetlamp.ts";

test("monitoring's text is translated on the page, and in JSON and feeds only when the address asks", async () => {
  const site = await listenOnLoopback((_, response) => response.writeHead(500).end());
  const lamp = await startFleetlamp({
    config: {
      languages: ["de", "en"],
      translations: { en: { "automatic.title": "{names} has trouble" } },
      refresh: "1s",
      staleAfter: "5m",
      damping: { fail: "0s" },
      components: [{ name: "Shop", targets: [{ http: site.url }] }],
    },
  });
  onTestFinished(() => Promise.all([lamp.close(), site.stop()]));
  const textOf = async (path, accepted = "de") =>
    (await lamp.request("GET", path, { token: null, headers: { "Accept-Language": accepted } })).text;

  await eventually(async () => expect(await textOf("/", "it")).toContain("Schwerer Ausfall: Shop"));
  expect(await textOf("/", "en")).toContain("Shop has trouble");
  for (const path of ["/api/status", "/api/v2/summary.json", "/feed.atom", "/history.rss"]) {
    expect(await textOf(path)).toContain("Major outage: Shop");
    expect(await textOf(`${path}?lang=de`)).toContain("Schwerer Ausfall: Shop");
    expect(await textOf(`${path}?lang=ja`)).toContain("Major outage: Shop");
  }
  expect(await textOf("/badge.json?lang=de")).toContain("Schwerer Ausfall");
  expect(await textOf("/embed/script.js?lang=de")).toContain("unresolved.json?lang=de");
});

test("Statuspage's uptime addresses lead to History in the language that they ask for", async () => {
  const lamp = await startFleetlamp({ config: { languages: ["en", "de"] } });
  onTestFinished(lamp.close);
  const destinationOf = async (path) => (await fetch(lamp.url + path, { redirect: "manual" })).headers.get("Location");

  expect(await destinationOf("/uptime?lang=de")).toBe("/history?show=uptime&lang=de");
  expect(await destinationOf("/uptime/shop?lang=de")).toBe("/history?show=uptime&lang=de");
  expect(await destinationOf("/uptime?lang=ja")).toBe("/history?show=uptime");
  expect(await destinationOf("/uptime")).toBe("/history?show=uptime");
});
