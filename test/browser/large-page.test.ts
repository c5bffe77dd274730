import { expect, onTestFinished, test } from "vitest";
import { DAY, HOUR, iso } from "../../shared/lib/time.ts";
import { faultsOf, launchBrowser, openTab } from "../support/browser.ts";
import { eventually, startFleetlamp } from "../support/fleetlamp.ts";

test("on a page of many components, a bar has no text and its days are fetched when they are wanted", async () => {
  const components = Array.from({ length: 60 }, (_, index) => ({
    name: `Service ${index}`,
    monitoredSince: iso(Date.now() - 60 * DAY).slice(0, 10),
  }));
  const [lamp, browser] = await Promise.all([startFleetlamp({ config: { components } }), launchBrowser()]);
  onTestFinished(() => Promise.all([lamp.close(), browser.close()]));
  const start = Math.floor(Date.now() / DAY) * DAY - 3 * DAY + 12 * HOUR;
  const times = { startedAt: iso(start), resolvedAt: iso(start + HOUR) };
  const title = "Errors <b>again</b>";
  await lamp.post("/api/incidents", { title, body: "Over.", impact: "critical", components: ["service-1"], ...times });

  const page = await openTab(browser, lamp.url);
  await page.goto("/");
  expect(await page.locator(".days title").count()).toBe(0);
  expect(await page.locator(".days .bad").getAttribute("d")).toBe("m86 0h1");
  await page.getByRole("slider", { name: "Service 1, day by day", exact: true }).focus();
  for (let step = 0; step < 3; step++) await page.keyboard.press("ArrowLeft");
  await eventually(async () => expect(await page.locator(".popup").innerText()).toContain(`95.83% uptime\n${title}`));
  expect(await faultsOf(page)).toEqual([]);
  await page.keyboard.press("Enter");
  await page.locator(":target").getByRole("link", { name: title }).waitFor();
});
