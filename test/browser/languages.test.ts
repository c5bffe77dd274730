import { expect, onTestFinished, test } from "vitest";
import { faultsOf, launchBrowser, openTab, PHONE } from "../support/browser.ts";
import { startFleetlamp } from "../support/fleetlamp.ts";

test("a reader gets their browser's language, switches to another, and keeps it", async () => {
  const config = { languages: ["en", "de", "ja"], refresh: "2s", components: [{ name: "Shop" }] };
  const [lamp, browser] = await Promise.all([startFleetlamp({ config }), launchBrowser()]);
  onTestFinished(() => Promise.all([lamp.close(), browser.close()]));

  const plain = await openTab(browser, lamp.url, { locale: "de-AT", javaScriptEnabled: false });
  await plain.goto("/");
  await plain.getByLabel("Sprache: Deutsch").click();
  await plain.getByRole("link", { name: "日本語" }).click();
  await plain.getByRole("link", { name: "履歴", exact: true }).click();
  await plain.getByRole("heading", { name: "履歴" }).waitFor();
  expect(await plain.locator("html").getAttribute("lang")).toBe("ja");

  const page = await openTab(browser, lamp.url, { locale: "de-DE", viewport: PHONE });
  await page.goto("/");
  await page.getByRole("slider", { name: "Shop, Tag für Tag" }).waitFor();
  expect(await page.locator(".age").innerText()).toMatch(/^Stand: vor \d+ (Sek|Min)\.$/);
  await page.getByLabel("Sprache: Deutsch").click();
  expect(await faultsOf(page)).toEqual([]);

  await page.context().setOffline(true);
  await page.getByRole("heading", { name: "Status unbekannt" }).waitFor();
  await page.waitForFunction(() => document.title === "Aktualisierung nicht möglich");
});
