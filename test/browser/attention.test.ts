import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { faultsOf, settled } from "../support/browser.ts";
import { startDemoInBrowser } from "../support/browser-demo.ts";
import { follow } from "../support/browser-ops.ts";
import { eventually } from "../support/fleetlamp.ts";

let demo;

beforeAll(async () => {
  demo = await startDemoInBrowser();
});
afterEach(() => demo.closeTabs());
afterAll(() => demo?.close());

const itemsOn = (page) => page.getByRole("list", { name: "Needs attention" }).getByRole("listitem");

test("the Fleet page shows the worst items, and the keyboard follows one to its cause", async () => {
  const page = await demo.operator();
  await eventually(async () => expect(await itemsOn(page).count()).toBe(6));
  expect(await faultsOf(page)).toEqual([]);
  await follow(page, page.getByRole("button", { name: /^Show all/ }));
  await eventually(async () => expect(await itemsOn(page).count()).toBeGreaterThan(6));
  await follow(page, page.getByRole("link", { name: /^Deployment previews\/thumbnailer has 0 of 2/ }));
  await page
    .getByRole("heading", { name: /thumbnailer/ })
    .first()
    .waitFor();
});

test("each code's link leads to a page that loads", async () => {
  const { items } = await demo.get("/api/attention?limit=100");
  const links = new Map(items.map(({ code, link }) => [code, link]));
  expect([...links.keys()]).toEqual(
    expect.arrayContaining(["cluster_unreachable", "workload_unavailable", "pods_pending", "quota_exhausted"]),
  );
  const page = await demo.operator();
  const failures = [];
  page.on("response", (response) => response.status() >= 400 && failures.push(response.url()));
  for (const link of links.values()) {
    await page.goto(link);
    await settled(page);
  }
  expect(failures).toEqual([]);
});

test("a cluster's overview lists its own items, and counts its devices", async () => {
  const page = await demo.operator();
  await page.goto("/ops/cluster?name=analytics");
  await itemsOn(page).filter({ hasText: "year-end-report cannot be scheduled" }).waitFor();
  expect(await itemsOn(page).filter({ hasText: "thumbnailer" }).count()).toBe(0);
  const line = page.getByRole("list", { name: "Ledger" }).getByRole("listitem").filter({ hasText: "gpu.example.com" });
  expect(await line.innerText()).toMatch(/75% requested.*Allocatable\s+8/s);
  expect(await faultsOf(page)).toEqual([]);
});
