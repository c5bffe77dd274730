import { afterAll, beforeAll, expect, test } from "vitest";
import { faultsOf, launchBrowser, openTab } from "../support/browser.ts";
import { startFleetlamp } from "../support/fleetlamp.ts";

const logo = `data:image/svg+xml,${encodeURIComponent('<svg xmlns="http://www.w3.org/2000/svg" width="900" height="28"/>')}`;

let browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

test.each([
  ["#ffee00", "rgb(255, 238, 0)"],
  ["#003", "rgb(0, 0, 51)"],
])("the accent %s and a wide logo apply, and leave an empty page legible", async (accent, colour) => {
  const lamp = await startFleetlamp({ config: { title: "Acme International Holdings status", accent, logo } });
  try {
    const page = await openTab(browser, lamp.url);
    await page.goto("/");
    expect(await page.evaluate("getComputedStyle(document.body).borderTopColor")).toBe(colour);
    expect(await page.evaluate("document.querySelector('.brand img').naturalWidth")).toBe(900);
    expect(await faultsOf(page)).toEqual([]);
  } finally {
    await lamp.close();
  }
});
