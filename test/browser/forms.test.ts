import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { startDemoInBrowser } from "../support/browser-demo.ts";

let demo;

beforeAll(async () => {
  demo = await startDemoInBrowser();
});
afterEach(() => demo.closeTabs());
afterAll(() => demo?.close());

const button = (page, name) => page.getByRole("button", { name, exact: true });

async function startImport(page, name) {
  await page.goto("/ops/paralus?project=stores");
  await button(page, "Import a cluster").click();
  await page.getByRole("textbox", { name: "Name" }).fill(name);
}

test("a write under way cannot be cancelled, and its retry after a lost answer carries the same key", async () => {
  const page = await demo.operator();
  const keys = [];
  let answer;
  const held = new Promise((resolve) => {
    answer = resolve;
  });
  await page.route("**/api/paralus/projects/stores/clusters", async (route) => {
    keys.push(route.request().headers()["idempotency-key"]);
    await held;
    await (keys.length === 1 ? route.abort() : route.continue());
  });

  await startImport(page, "store-quito");
  await button(page, "Import").click();
  await page.getByText("It can no longer be cancelled").waitFor();
  expect(await button(page, "Cancel").isDisabled()).toBe(true);
  for (let count = 0; count < 3; count++) await page.keyboard.press("Escape");
  answer();
  await page.getByRole("dialog").getByText("It may have received this all the same").waitFor();

  await button(page, "Import").click();
  await page.getByText("waits for its agent to be installed").waitFor();
  expect(keys).toEqual([expect.stringMatching(/.{16}/), keys[0]]);
});

test("a refusal names the field by its label, Escape keeps the text, and Cancel discards it", async () => {
  const page = await demo.operator();
  await startImport(page, "9 lives");
  await button(page, "Import").click();
  await page.getByRole("alert").getByText("Name: must start with a letter").waitFor();

  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "hidden" });
  await button(page, "Import a cluster").click();
  expect(await page.getByRole("textbox", { name: "Name" }).inputValue()).toBe("9 lives");

  await button(page, "Cancel").click();
  await button(page, "Import a cluster").click();
  expect(await page.getByRole("textbox", { name: "Name" }).inputValue()).toBe("");
});
