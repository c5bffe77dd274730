import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { startDemoInBrowser } from "../support/browser-demo.ts";
import { eventually } from "../support/fleetlamp.ts";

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

/** An incident's page. `holdReads` keeps the page from reloading the incident until `release`, as a slow network would. */
async function openIncident(title) {
  const { id } = await demo.post("/api/incidents", { title, body: "Looking.", impact: "none", draft: true });
  const page = await demo.operator();
  let held;
  await page.route(`**/api/ops/incidents/${id}`, (route) => (held ? held.push(route) : route.continue()));
  await page.goto(`/ops/incidents?id=${id}`);
  await page.getByRole("heading", { name: title }).waitFor();
  return {
    page,
    stored: () => demo.get(`/api/ops/incidents/${id}`),
    holdReads() {
      held = [];
    },
    reloading: () => eventually(() => expect(held).not.toHaveLength(0)),
    release() {
      const routes = held;
      held = undefined;
      return Promise.all(routes.map((route) => route.continue()));
    },
  };
}

test("a dialog stays until the page shows what it saved, so the next edit is no conflict with it", async () => {
  const { page, stored, holdReads, reloading, release } = await openIncident("Rough title");
  await button(page, "Edit").click();
  await page.getByLabel("Title").fill("Better title");
  holdReads();
  await button(page, "Save").click();
  await eventually(async () => expect((await stored()).title).toBe("Better title"));
  await reloading();
  expect(await page.getByRole("dialog").count()).toBe(1);
  await release();

  await button(page, "Publish").click();
  await button(page, "Publish now").click();
  await page.getByRole("link", { name: "Public page" }).and(page.locator(".button")).waitFor();
});

test("an update that is begun while the last one is still loading is no conflict with it", async () => {
  const { page, stored, holdReads, reloading, release } = await openIncident("Two updates");
  const message = page.getByLabel("Message");
  await message.fill("First.");
  holdReads();
  await button(page, "Post update").click();
  await eventually(async () => expect(await message.inputValue()).toBe(""));
  await reloading();
  await message.fill("Second.");
  await release();

  await page.locator(".updates").getByText("First.").waitFor();
  await button(page, "Post update").click();
  await page.locator(".updates").getByText("Second.").waitFor();
  expect((await stored()).updates.map(({ body }) => body)).toEqual(["Second.", "First.", "Looking."]);
});
