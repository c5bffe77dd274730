import { readFile } from "node:fs/promises";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { faultsOf } from "../support/browser.ts";
import { startDemoInBrowser } from "../support/browser-demo.ts";
import { answerOf, follow, rowsOf } from "../support/browser-ops.ts";
import { eventually } from "../support/fleetlamp.ts";

let demo;

beforeAll(async () => {
  demo = await startDemoInBrowser();
  // This release is found to have failed only once its pods are read, and then becomes the newest failure.
  await eventually(async () =>
    expect((await demo.get("/api/deployments?application=accounts&outcome=failed")).items).toHaveLength(1),
  );
});
afterEach(() => demo.closeTabs());
afterAll(() => demo?.close());

test("the timeline puts an incident among the deployments, and leads to why one failed", async () => {
  const body = { title: "Carts <b>empty</b> themselves", body: "Looking.", impact: "major" };
  await demo.request("POST", "/api/incidents", { body });
  const page = await demo.operator();
  await page.goto("/ops/deployments");
  await page.locator(".entry.incident").getByRole("link", { name: body.title }).waitFor();
  expect(await page.locator(".bands").getByTitle(body.title).count()).toBe(1);
  expect(await answerOf(page)).toMatch(/^\d+ deployments in the last 7 days: /);
  expect(await faultsOf(page)).toEqual([]);

  const [failed] = (await demo.get("/api/deployments?outcome=failed")).items;
  await page.getByRole("button", { name: "90 days" }).click();
  await page.getByLabel("Outcome").selectOption("failed");
  await page.reload();
  await follow(page, page.locator(".entry:not(.incident) a").first());
  await page.getByRole("heading", { name: failed.application, exact: true }).waitFor();
  await page.getByText(failed.landing.state === "failed" ? failed.landing.reason : failed.message).waitFor();
  expect(await faultsOf(page)).toEqual([]);
});

test("a release that failed in one cluster stands out among the applications, and on the timeline", async () => {
  const reason = "0 of 3 new pods ready, CrashLoopBackOff";
  const page = await demo.operator();
  await page.goto("/ops/applications");
  await page.getByLabel("Search applications").fill("<b>nothing");
  await page.getByText("Nothing matches").waitFor();
  await page.getByLabel("Search applications").fill("ACCOUNTS");
  await page.getByText("1 application: 1 failed.").waitFor();
  expect(await page.locator(".lagging").allInnerTexts()).toEqual([
    expect.stringMatching(/prod-ap.*Behind.*1\.9\.7/s),
    expect.stringMatching(new RegExp(`prod-us.*Failed.*1\\.10\\.0.*${reason}`, "s")),
  ]);
  expect(await faultsOf(page)).toEqual([]);

  await follow(page, page.getByRole("link", { name: "Deployments of accounts" }));
  await page.getByText("3 deployments in the last 30 days: 2 landed and 1 failed.").waitFor();
  await follow(page, page.locator(".entry", { hasText: `prod-us: ${reason}` }).getByRole("link"));
  await page.getByText("This deployment to prod-us was reported as a success, but did not land.").waitFor();
  expect(await faultsOf(page)).toEqual([]);
});

test("the timeline is searched, shows a run's attempts, and keeps its period between tabs", async () => {
  await eventually(async () => expect((await demo.get("/api/deployments?q=order-migrations")).items).toHaveLength(2));
  const page = await demo.operator();
  await page.goto("/ops/deployments");
  await page.getByLabel("Search deployments").fill("no such thing");
  await page.getByText("Nothing matches").waitFor();
  await page.getByLabel("Search deployments").fill("MIGRATIONS staging");
  await page.getByText(/^2 deployments in the last 7 days/).waitFor();
  const [second, first] = await page.locator(".entry:not(.incident)").allInnerTexts();
  expect(second).toMatch(/Attempt 2/);
  expect(first).toMatch(/Failed/);
  expect(await faultsOf(page)).toEqual([]);

  await page.getByRole("button", { name: "90 days" }).click();
  await follow(page, page.getByRole("link", { name: "Delivery metrics" }));
  await page.waitForURL(/view=metrics/);
  await page.getByRole("button", { name: "90 days", pressed: true }).waitFor();
});

test("each delivery metric comes with its definition and its sample", async () => {
  const page = await demo.operator();
  // The demo goes on deploying, so the page is held against the answer that it was given.
  const loaded = page.waitForResponse(/\/api\/deployments\/metrics\?.*cluster=prod-ap/);
  await page.goto("/ops/deployments?view=metrics&cluster=prod-ap&by=cluster");
  const { overall, definitions } = await (await loaded).json();
  for (const definition of Object.values(definitions)) await page.getByText(definition).waitFor();
  const { failures, sampleSize } = overall.failureRate;
  expect(await page.locator(".stat", { hasText: "Failure rate" }).innerText()).toContain(
    `${failures} of ${sampleSize}`,
  );
  expect(await rowsOf(page, "Delivery metrics")).toEqual([expect.stringMatching(/^prod-ap/)]);
  expect(await faultsOf(page)).toEqual([]);
});

test("a webhook shows the request that it refused", async () => {
  const { path, name } = (await demo.get("/api/webhooks")).items.find(({ type }) => type === "generic");
  await demo.request("POST", path, { body: {}, token: "not-its-secret" });
  const page = await demo.operator();
  await page.goto("/ops/deployments?view=webhooks");
  await page.getByRole("article", { name, exact: true }).getByText("Refused with 401").waitFor();
  expect(await faultsOf(page)).toEqual([]);
});

test("a test message shows its result without waiting for the page's next poll", async () => {
  const page = await demo.operator();
  await page.addInitScript("window.setInterval = () => 0");
  await page.goto("/ops/deployments?view=notifications");
  await page.getByRole("button", { name: "Send a test" }).click();
  const sent = Date.now();
  await page.getByRole("dialog").getByRole("button", { name: "Send", exact: true }).click();
  await eventually(async () => {
    const delivered = await page.locator("table time").first().getAttribute("datetime");
    expect(Date.parse(delivered)).toBeGreaterThanOrEqual(sent);
  });
});

test("a cluster is imported into Paralus, gives its manifest, and is deleted only under its own name", async () => {
  const path = "/api/paralus/projects/stores/clusters/store-lima";
  const page = await demo.operator();
  const held = [];
  await page.route(`**${path}`, (route) =>
    route.request().method() === "DELETE" ? held.push(route) : route.continue(),
  );
  await page.getByRole("navigation").getByRole("link", { name: "Paralus" }).click();
  await page.waitForURL("**/ops/paralus*");
  await page.goto("/ops/paralus?project=stores");
  expect(await rowsOf(page, "Paralus clusters")).toContainEqual(expect.stringMatching(/store-madrid.*Unreachable/s));
  await follow(page, page.getByRole("button", { name: "Import a cluster" }));
  await page.keyboard.type("store-lima");
  await page.getByLabel("Labels").fill("env");
  await page.keyboard.press("Enter");
  await page.getByRole("alert").getByText('"env" is not a label').waitFor();
  expect(await faultsOf(page)).toEqual([]);
  await page.getByLabel("Labels").fill("env=store, city=lima");
  await page.keyboard.press("Enter");
  await page.getByText("waits for its agent to be installed").waitFor();
  expect((await demo.get(path)).labels).toEqual({ env: "store", city: "lima" });

  const downloading = page.waitForEvent("download");
  await follow(page, page.getByRole("button", { name: "Download the manifest" }));
  const download = await downloading;
  expect(download.suggestedFilename()).toBe("store-lima-agent.yaml");
  expect(await readFile(await download.path(), "utf8")).toBe((await demo.request("GET", `${path}/download`)).text);
  expect(await faultsOf(page)).toEqual([]);

  await page.getByRole("button", { name: "Delete", exact: true }).click();
  await page.keyboard.type("store-oslo\n");
  await page.getByRole("alert").getByText("That is not its name").waitFor();
  expect((await demo.get(path)).connection).toBe("pending");
  await page.getByLabel("Type store-lima to confirm").fill("store-lima");
  await page.keyboard.press("Enter");
  await page.getByText("It can no longer be cancelled").waitFor();
  expect(await page.getByRole("button", { name: "Cancel" }).isDisabled()).toBe(true);
  await eventually(() => expect(held).toHaveLength(1));
  await held[0].continue();
  await page.waitForURL("**/ops/paralus?project=stores");
  expect(await rowsOf(page, "Paralus clusters")).not.toContainEqual(expect.stringMatching(/store-lima.*Pending/s));
});

test.each([
  ["cluster=prod-eu&view=workloads&q=wishlist", /\d of 6 steps done/],
  ["cluster=platform&view=sync", /Synced \w{7} to eks-eu-1/],
  ["cluster=analytics&view=sync", /Chart kafka/],
  ["cluster=prod-eu&view=autoscalers", /target 70%/],
  ["cluster=staging&view=routes&health=Degraded", /shop\/gift-cards not found/],
  ["cluster=prod-eu&view=namespaces", /requests.cpu \d+%/],
  ["cluster=prod-eu&kind=Rollout&namespace=shop&name=wishlist", /objects that it owns or manages/],
  ["cluster=platform&kind=Application&namespace=argocd&name=checkout-eu", /Its deployments/],
  ["cluster=staging&kind=Gateway&namespace=shop&name=shop", /HTTPRoute in shop/],
  ["cluster=staging&kind=Certificate&namespace=shop&name=gift-cards-tls", /This Certificate is degraded/],
])("/ops/resources?%s shows %s, without a fault", async (query, text) => {
  const page = await demo.operator();
  await page.goto(`/ops/resources?${query}`);
  await page.getByText(text).first().waitFor();
  expect(await faultsOf(page)).toEqual([]);
});
