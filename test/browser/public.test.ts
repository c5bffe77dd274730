import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { DAY, HOUR, iso } from "../../shared/lib/time.ts";
import { faultsOf, PHONE } from "../support/browser.ts";
import { startDemoInBrowser } from "../support/browser-demo.ts";
import { eventually } from "../support/fleetlamp.ts";

let demo;
let component;
let past;

const post = (title, rest) =>
  demo.post("/api/incidents", { title, body: "We are on it.", impact: "major", components: [component.id], ...rest });

beforeAll(async () => {
  demo = await startDemoInBrowser();
  component = await demo.firstComponent();
  const start = Math.floor(Date.now() / DAY) * DAY - 3 * DAY + 12 * HOUR;
  past = await post(`Errors at ${"a".repeat(120)}`, {
    body: `See https://example.com/${"b".repeat(120)}\n\n\`\`\`\n${"c".repeat(120)}\n\`\`\``,
    startedAt: iso(start),
    resolvedAt: iso(start + HOUR),
  });
  await eventually(() => demo.visit(`/incidents/${past.id}`));
});
afterEach(() => demo.closeTabs());
afterAll(() => demo?.close());

test("no public page logs an error, scrolls sideways or fails axe", async () => {
  const page = await demo.visitor();
  for (const path of [
    "/",
    "/history",
    "/history?show=maintenance",
    `/incidents/${past.id}`,
    `/components/${component.id}`,
  ]) {
    await page.goto(path);
    expect([path, await faultsOf(page)]).toEqual([path, []]);
  }
  await page.goto("/nope");
  expect(await faultsOf(page)).toEqual([expect.stringMatching(/status of 404.*\/nope$/)]);
});

test("with JavaScript off, a reader sees every system and follows the history to an incident", async () => {
  const page = await demo.visitor({ javaScriptEnabled: false });
  await page.goto("/");
  const { components } = await demo.visit("/api/status");
  expect((await page.locator(".component h3").allTextContents()).sort()).toEqual(
    components.map(({ name }) => name).sort(),
  );
  expect(await page.locator(".days title").allTextContents()).toContainEqual(expect.stringContaining(past.title));
  expect(await page.locator(".age").innerText()).toMatch(/^Updated \d+ \w+, \d+:\d\d/);
  expect(await page.getByRole("heading", { level: 1 }).count()).toBe(1);

  await page.getByRole("link", { name: "Full history" }).click();
  await page.getByRole("link", { name: past.title }).click();
  expect(await page.getByRole("heading", { level: 1 }).innerText()).toBe(past.title);
});

test("every way to subscribe answers", async () => {
  const page = await demo.visitor();
  await page.goto("/");
  const paths = await page.locator("#subscribe a").evaluateAll((links) => links.map(({ pathname }) => pathname));
  expect(paths).toHaveLength(4);
  for (const path of paths)
    expect([path, (await demo.request("GET", path, { token: null })).status]).toEqual([path, 200]);
});

test("times are in the reader's zone", async () => {
  const page = await demo.visitor({ timezoneId: "Asia/Kolkata" });
  await page.goto(`/incidents/${past.id}`);
  expect(await page.locator(".facts time").innerText()).toContain("17:30");
});

test("the keyboard walks the days, and opens a day's incidents", async () => {
  const page = await demo.visitor();
  await page.goto("/");
  await page.getByRole("slider", { name: `${component.name}, day by day`, exact: true }).focus();
  const popup = page.locator(".popup");
  for (let step = 0; step < 5 && !(await popup.innerText()).includes(past.title); step++) {
    await page.keyboard.press("ArrowLeft");
  }
  expect(await popup.innerText()).toContain(past.title);
  await page.keyboard.press("Enter");
  await page.locator(":target").getByRole("link", { name: past.title }).waitFor();
});

test.each([true, false])("a finger reaches a day's incident (JavaScript: %s)", async (javaScriptEnabled) => {
  const page = await demo.visitor({ javaScriptEnabled, hasTouch: true, isMobile: true, viewport: PHONE });
  await page.goto("/");
  const row = page.locator(".component", { has: page.getByRole("heading", { name: component.name, exact: true }) });
  if (javaScriptEnabled) {
    const { width } = await row.locator(".days").boundingBox();
    await row.locator(".days").tap({ position: { x: (width * 86.4) / 90, y: 16 } });
    await page.locator(".popup a").tap();
  } else {
    await row.getByRole("link", { name: `${component.name}: ` }).tap();
  }
  await page.locator(".day").getByRole("link", { name: past.title }).tap();
  await page.getByRole("heading", { level: 1, name: past.title }).waitFor();
});

test("with JavaScript off, a page whose server has gone does not stay", async () => {
  const page = await demo.visitor({ javaScriptEnabled: false });
  await page.goto("/");
  await page.getByRole("link", { name: "Subscribe" }).click();
  await page.route("/", (route) => route.abort());
  await page.waitForEvent("requestfailed");
  await eventually(() => expect(page.url()).toContain("chrome-error"));
});

test("History's months are the reader's", async () => {
  const midnight = Date.parse(`${iso(Date.now() - 200 * DAY).slice(0, 7)}-01`);
  await post("On the edge", { startedAt: iso(midnight - HOUR), resolvedAt: iso(midnight) });
  for (const timezoneId of ["UTC", "Asia/Kolkata"]) {
    const page = await demo.visitor({ timezoneId });
    await page.goto("/history");
    const month = new Date(midnight - HOUR).toLocaleString("en", { month: "long", timeZone: timezoneId });
    await page.locator("section", { hasText: "On the edge" }).getByRole("heading", { name: month }).waitFor();
  }
});

test("an open tab shows a new incident by itself, and keeps the reader's focus and folded group", async () => {
  const page = await demo.visitor();
  await page.goto("/");
  const group = page.locator("details[data-status=operational]").last().locator("summary");
  const summary = await group.elementHandle();
  await summary.press("Enter");

  const { id } = await post("Fresh news", { impact: "none", components: [] });
  await page.getByRole("link", { name: "Fresh news" }).waitFor();
  expect(await summary.evaluate((node) => [node.matches(":focus"), node.parentElement.open])).toEqual([true, false]);
  await demo.call("DELETE", `/api/incidents/${id}`);
  await page.getByRole("link", { name: "Fresh news" }).waitFor({ state: "detached" });
});

test.each([
  ["no answer", (route) => route.abort()],
  ["a proxy's own page", (route) => route.fulfill({ status: 200, contentType: "text/html", body: "<h1>Wi-Fi</h1>" })],
])("a tab that gets %s goes grey and says so, then recovers", async (_, answer) => {
  const page = await demo.visitor();
  const colours = () =>
    page
      .locator(".mark, .days path")
      .evaluateAll((shapes) => new Set(shapes.map((shape) => getComputedStyle(shape).stroke)).size);
  await page.goto("/");
  await page.route("/", answer);
  await page.getByText("Cannot refresh.").waitFor();
  expect(await page.getByRole("heading", { level: 1 }).innerText()).toBe("Status unknown");
  expect(await colours()).toBe(1);

  await page.unroute("/");
  await page.getByText("Cannot refresh.").waitFor({ state: "hidden" });
  expect(await colours()).toBeGreaterThan(1);
});
