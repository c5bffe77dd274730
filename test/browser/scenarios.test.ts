import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { stringify } from "yaml";
import { makeDeployment } from "../../cli/demo/objects.ts";
import { faultsOf } from "../support/browser.ts";
import { startDemoInBrowser } from "../support/browser-demo.ts";
import { answerOf } from "../support/browser-ops.ts";

let demo;

beforeAll(async () => {
  demo = await startDemoInBrowser();
});
afterEach(() => demo.closeTabs());
afterAll(() => demo?.close());

async function openFor(cluster) {
  const page = await demo.operator();
  await page.goto("/ops/scenarios");
  await page.getByLabel("Presets for").selectOption(cluster);
  return page;
}
const card = (page, name) => page.getByRole("article", { name, exact: true });
const editor = (page) => page.locator("textarea");

test("three times the load names the caps, and its link repeats the question in another tab", async () => {
  const page = await openFor("prod-eu");
  await page.getByRole("button", { name: "Three times the load" }).click();
  expect(await card(page, "prod-eu").innerText()).toMatch(
    /Stopped at a cap.*wants \d+ replicas, and the quota compute allows/s,
  );
  expect(await faultsOf(page)).toEqual([]);

  const other = await demo.operator();
  await other.goto(page.url());
  await card(other, "prod-eu").waitFor();
  expect(await editor(other).inputValue()).toBe(await editor(page).inputValue());
  expect(await answerOf(other)).toBe(await answerOf(page));
});

test("a lost zone displaces pods, and a lost cluster fails over within its environment", async () => {
  const page = await openFor("prod-us");
  await page.getByRole("button", { name: "Lose a zone" }).click();
  await card(page, "prod-us").getByText("From lost nodes").waitFor();
  await page.getByRole("button", { name: "Lose the cluster" }).click();
  expect(await card(page, "Losing prod-us").innerText()).toMatch(/take over \d+ replicas/);
  expect(await card(page, "prod-eu").count()).toBe(1);
  expect(await card(page, "staging").count()).toBe(0);
});

test("a chart saved by PowerShell is added whole", async () => {
  const page = await openFor("platform");
  const chart = ["a", "b"].map((name) => stringify(makeDeployment(name, { requests: { cpu: "90" } }))).join("---\n");
  const buffer = Buffer.from(`\uFEFF${chart.replaceAll("\n", "\r\n")}`, "utf16le");
  await page.locator("input[type=file]").setInputFiles({ name: "chart.yaml", mimeType: "text/yaml", buffer });
  expect(await card(page, "platform").innerText()).toMatch(/Does not fit.*default\/[ab] \(new\): 3 pods.*\(new\)/s);
});

test("a mistyped step is refused with its line, and stays to be mended", async () => {
  const page = await openFor("staging");
  await page.getByRole("button", { name: "Three times the load" }).click();
  await card(page, "staging").waitFor();
  const faulty = "steps:\n  - scael: { factor: 2 }";
  await editor(page).fill(faulty);
  await page.getByRole("button", { name: "Try it" }).click();
  expect(await page.getByRole("alert").innerText()).toMatch(/Line 2: .*Did you mean "scale"\?/);
  expect(await page.getByRole("article").count()).toBe(0);
  expect(await editor(page).inputValue()).toBe(faulty);
});
