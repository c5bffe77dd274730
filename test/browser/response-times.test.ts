import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { faultsOf } from "../support/browser.ts";
import { startDemoInBrowser } from "../support/browser-demo.ts";
import { eventually } from "../support/fleetlamp.ts";

let demo;

beforeAll(async () => {
  demo = await startDemoInBrowser();
  await demo.firstComponent();
});
afterEach(() => demo.closeTabs());
afterAll(() => demo?.close());

test("the public page draws response times for the components that ask for it", async () => {
  const page = await demo.visitor();
  await eventually(async () => {
    await page.goto("/");
    expect(await page.locator(".component:has(.latency) h3").allInnerTexts()).toEqual(["Storefront", "Public API"]);
  });
  expect(await page.locator(".latency b").first().innerText()).toMatch(/^\d+ ms on average$/);
  expect((await page.locator(".latency path").first().boundingBox()).width).toBeGreaterThan(100);
  expect(await faultsOf(page)).toEqual([]);
});

test("an operator reads a host's response times, over a period that the address keeps", async () => {
  const page = await demo.operator();
  await page.goto("/ops/components?q=storefront&days=nonsense");
  const fold = page.locator("details.fold").first();
  if ((await fold.getAttribute("open")) === null) await fold.locator("summary").click();
  const chart = page.getByRole("img", { name: /^Response times of http:/ });
  await chart.locator("canvas").waitFor();
  expect(await chart.locator("canvas").boundingBox()).toEqual(await chart.boundingBox());
  expect(await fold.locator(".keys").innerText()).toMatch(/Mean\s+[\d,]+ ms\s+Slowest\s+[\d,]+ ms/);

  const loaded = page.waitForResponse(/response-times\?.*days=30/);
  await page.getByRole("button", { name: "30 days" }).click();
  expect((await (await loaded).json()).items[0].hours.length).toBeGreaterThan(700);
  expect(page.url()).toContain("days=30");
  expect(await faultsOf(page)).toEqual([]);
});
