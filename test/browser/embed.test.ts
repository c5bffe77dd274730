import { expect, onTestFinished, test } from "vitest";
import { listenOnLoopback } from "../../cli/demo/loopback.ts";
import { launchBrowser } from "../support/browser.ts";
import { eventually, startFleetlamp } from "../support/fleetlamp.ts";

test("another site shows a banner during an incident, under a strict policy, until it is closed or resolved", async () => {
  const lamp = await startFleetlamp({ config: { components: [{ name: "API", manual: true }] } });
  const site = await listenOnLoopback((_, response) => {
    const policy = `default-src 'none'; script-src ${lamp.url}; connect-src ${lamp.url}`;
    response.writeHead(200, { "Content-Type": "text/html", "Content-Security-Policy": policy });
    response.end(`<!doctype html><script src="${lamp.url}/embed/script.js?v=1" async></script><h1>Shop</h1>`);
  });
  const browser = await launchBrowser();
  onTestFinished(() => Promise.all([browser.close(), site.stop(), lamp.close()]));
  const page = await browser.newPage();
  const banner = page.getByRole("status");
  const bannersAfterAsking = async () => {
    await page.evaluate("document.dispatchEvent(new Event('visibilitychange'))");
    return banner.count();
  };

  const title = "Checkout <img src=x> is slow";
  const { id } = await lamp.post("/api/incidents", { title, body: "Looking.", impact: "major", components: ["api"] });
  await page.goto(site.url);
  await eventually(async () => expect(await bannersAfterAsking()).toBe(1));
  expect(await banner.getByRole("link", { name: title }).getAttribute("href")).toBe(`${lamp.url}/incidents/${id}`);
  expect(await banner.evaluate((box) => getComputedStyle(box).position)).toBe("fixed");

  await banner.getByRole("button", { name: "Close" }).click();
  const [answer] = await Promise.all([page.waitForResponse(/unresolved/), page.reload()]);
  await answer.finished();
  expect(await bannersAfterAsking()).toBe(0);

  await lamp.post(`/api/incidents/${id}/updates`, { status: "identified", body: "Found." });
  await eventually(async () => expect(await bannersAfterAsking()).toBe(1));
  await lamp.post(`/api/incidents/${id}/updates`, { status: "resolved", body: "Over." });
  await eventually(async () => expect(await bannersAfterAsking()).toBe(0));
});
