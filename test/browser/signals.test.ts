import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { faultsOf } from "../support/browser.ts";
import { startDemoInBrowser } from "../support/browser-demo.ts";
import { answerOf, rowsOf } from "../support/browser-ops.ts";
import { eventually } from "../support/fleetlamp.ts";

let demo;

beforeAll(async () => {
  demo = await startDemoInBrowser();
  await demo.firstComponent();
});
afterEach(() => demo.closeTabs());
afterAll(() => demo?.close());

test("a visitor sees a component's regions by their public names", async () => {
  const page = await demo.visitor();
  await eventually(async () => {
    await page.goto("/");
    expect(await page.locator(".regions").first().innerText()).toMatch(/Europe.*North America.*Asia/s);
  });
  expect(await page.content()).not.toContain("prod-eu");
  expect(await faultsOf(page)).toEqual([]);
});

test("budgets are shown month by month, and a month that is not one is refused in words", async () => {
  const page = await demo.operator();
  await page.goto("/ops/objectives");
  expect((await rowsOf(page, "Objectives")).join()).toMatch(/Payments\s+99.95%.* min of 2\d(\.\d)? min/s);
  expect(await faultsOf(page)).toEqual([]);

  await page.getByLabel("Month").selectOption({ index: 12 });
  await page.reload();
  await eventually(async () => expect(await answerOf(page)).toMatch(/^No uptime was measured in \w+ \d{4}\.$/));
  await page.goto("/ops/objectives?month=soon");
  await page.getByRole("alert").getByText("must be a month").waitFor();
});

test("an alert is cleared, and a second tab that clears it too is told why it cannot", async () => {
  const [first, second] = [await demo.operator(), await demo.operator()];
  for (const page of [first, second]) {
    await page.goto("/ops/alerts");
    // The components' names come in a request of their own.
    await eventually(async () =>
      expect(await rowsOf(page, "Alerts")).toEqual([expect.stringMatching(/CertificateExpiresSoon.*Payments/s)]),
    );
  }
  expect(await faultsOf(first)).toEqual([]);
  // The second tab's list must stay as it is, though it polls.
  const list = await demo.get("/api/alerts");
  await second.route(/\/api\/alerts(\?|$)/, (route) => route.fulfill({ json: list }));
  for (const page of [first, second]) {
    await page.getByRole("button", { name: "Clear", exact: true }).click();
    await page.getByRole("button", { name: "Clear it" }).click();
    await page.getByText(page === first ? "No alert is firing." : "has already ended").waitFor();
  }
});
