import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { faultsOf, PHONE } from "../support/browser.ts";
import { startDemoInBrowser } from "../support/browser-demo.ts";
import { tabTo } from "../support/browser-ops.ts";
import { eventually } from "../support/fleetlamp.ts";

let demo;
let component;

beforeAll(async () => {
  demo = await startDemoInBrowser();
  component = await demo.firstComponent();
});
afterEach(() => demo.closeTabs());
afterAll(() => demo?.close());

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const heading = (page, name) => page.getByRole("heading", { name, exact: true }).waitFor();
const publicIncident = async (title) => (await demo.visit("/api/incidents")).items.find((each) => each.title === title);

test("a wrong token is refused in words, the right one opens the page asked for, and signing out closes it", async () => {
  const page = await demo.visitor();
  await page.goto("/ops/components");
  expect(await faultsOf(page)).toEqual([]);

  await page.getByLabel("Token").fill("wrong");
  await press(page, "Sign in");
  await page.getByRole("alert").getByText("That is not a token").waitFor();
  await page.getByLabel("Token").fill(demo.token);
  await press(page, "Sign in");
  await heading(page, "Components");
  expect(await page.evaluate("document.cookie + localStorage.length + sessionStorage.length")).toBe("00");

  await press(page, "Sign out");
  await heading(page, "Sign in to Fleetlamp");
  await page.reload();
  await heading(page, "Sign in to Fleetlamp");
});

test("the demo's simulated provider signs in an account with its role", async () => {
  const page = await demo.visitor();
  await page.goto("/ops/");
  await page.getByRole("link", { name: "Continue with single sign-on" }).click();
  await page.getByRole("link", { name: "support@example.com" }).click();
  await heading(page, "Incidents");
  expect(await page.locator(".account p").innerText()).toMatch(/support@example.com\s+incidents/);
});

test("the sign-in link leaves no token in the address, and the fleet's filter survives a reload", async () => {
  const page = await demo.operator();
  expect(page.url()).toBe(`${demo.url}/ops/`);
  const { items } = await demo.get("/api/clusters");
  const names = () => page.locator("td:first-child a.name").allTextContents();
  await eventually(async () => expect(await names()).toHaveLength(items.length));

  const reasons = page.getByRole("cell", { name: "Known only to Paralus" });
  expect(await reasons.count()).toBe(items.filter(({ source }) => source === "paralus").length);

  await page.getByRole("searchbox").fill(items[0].name);
  await page.reload();
  await eventually(async () => expect(await names()).toEqual([items[0].name]));
});

test.each(["", "components", "incidents", "maintenance", "audit", "api"])(
  "/ops/%s logs no error, does not scroll sideways and passes axe",
  async (name) => {
    const page = await demo.operator();
    await page.goto(`/ops/${name}`);
    if (name === "api") await page.getByText("Post an incident").click();
    expect(await faultsOf(page)).toEqual([]);
  },
);

test("an incident is posted and resolved by keyboard alone", async () => {
  const page = await demo.operator();
  const { keyboard } = page;
  const use = async (target, key) => {
    await tabTo(page, target);
    await keyboard.press(key);
  };
  await use(page.getByRole("link", { name: "Incidents", exact: true }), "Enter");
  await use(page.getByRole("button", { name: "New incident" }), "Enter");
  await tabTo(page, page.getByLabel("Title"));
  await keyboard.type("Card payments fail");
  await keyboard.press("Tab");
  await keyboard.type("We are looking into it.");
  await use(page.getByRole("checkbox", { name: component.name, exact: true }), "Space");
  expect(await faultsOf(page)).toEqual([]);
  await use(page.getByRole("button", { name: "Post incident" }), "Enter");
  await heading(page, "Card payments fail");
  await eventually(async () =>
    expect(await publicIncident("Card payments fail")).toMatchObject({
      status: "investigating",
      components: [component.id],
    }),
  );

  await tabTo(page, page.getByRole("radio", { name: "Investigating" }));
  for (let step = 0; step < 3; step++) await keyboard.press("ArrowRight");
  await keyboard.press("Tab");
  await keyboard.type("Payments work again.");
  await use(page.getByRole("button", { name: "Post update" }), "Enter");
  await page.locator(".updates").getByText("Payments work again.").waitFor();
  await eventually(async () => expect((await publicIncident("Card payments fail")).status).toBe("resolved"));
  expect(await faultsOf(page)).toEqual([]);
});

test("on a phone, a draft is found through the menu, edited, corrected and published", async () => {
  const draft = await demo.post("/api/incidents", {
    title: "Rough draft",
    body: "Teh cause.",
    impact: "minor",
    draft: true,
  });
  const page = await demo.operator({ viewport: PHONE, hasTouch: true, isMobile: true });
  await press(page, "Menu");
  await page.getByRole("link", { name: "Incidents", exact: true }).tap();
  await page.getByRole("link", { name: "Rough draft" }).tap();

  await press(page, "Edit");
  await page.getByLabel("Title").fill("Slow pages");
  await press(page, "Save");
  await heading(page, "Slow pages");
  await press(page, "Correct");
  await page.getByRole("dialog").getByLabel("Message").fill("The cause.");
  await press(page, "Save");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  expect(await publicIncident("Slow pages")).toBeUndefined();

  await press(page, "Publish");
  await press(page, "Publish now");
  await eventually(async () =>
    expect(await publicIncident("Slow pages")).toMatchObject({
      startedAt: draft.startedAt,
      updates: [{ body: "The cause." }],
    }),
  );
});

test("a session that ends while an update is being written loses none of it", async () => {
  const { id } = await demo.post("/api/incidents", { title: "Long night", body: "Looking.", impact: "none" });
  const page = await demo.operator();
  await page.goto(`/ops/incidents?id=${id}`);
  await page.getByLabel("Message").fill("Carefully chosen words.");
  await page.context().clearCookies();
  await page.getByRole("button", { name: "Post update" }).dispatchEvent("click");

  await page.getByLabel("Token").fill(demo.token);
  await press(page, "Sign in");
  await press(page, "Post update");
  await page.locator(".updates").getByText("Carefully chosen words.").waitFor();
});

test("an override changes the public status until it is ended", async () => {
  const page = await demo.operator({ timezoneId: "America/Los_Angeles" });
  await page.goto(`/ops/components?q=${component.id}`);
  const row = page.locator("details", { has: page.locator("summary > b").getByText(component.name, { exact: true }) });
  if ((await row.getAttribute("open")) === null) await row.locator("summary").click();
  await press(row, "Override status");
  await page.getByRole("radio", { name: "Major outage" }).check();
  await page.getByLabel("Reason").fill("The checks are wrong");
  await press(page, "Override");
  await page.getByText("The checks are wrong").waitFor();
  await eventually(async () => expect(await demo.statusOf(component.id)).toBe("major_outage"));
  expect(await faultsOf(page)).toEqual([]);

  await press(row, "End override");
  await press(page, "End it now");
  await eventually(async () => expect(await demo.statusOf(component.id)).not.toBe("major_outage"));
});

test("maintenance is scheduled in the reader's zone after a mistake, edited and removed", async () => {
  const page = await demo.operator({ timezoneId: "Asia/Tokyo" });
  const stored = async () => (await demo.get("/api/maintenance")).items.find(({ title }) => title === "New disks");
  await page.goto("/ops/maintenance");
  await press(page, "Schedule maintenance");
  await page.getByLabel("Title").fill("New disks");
  await page.getByRole("checkbox", { name: component.name, exact: true }).check();
  await page.getByRole("radio", { name: "Weekly" }).check();
  expect(await faultsOf(page)).toEqual([]);
  await page.getByLabel("Duration").fill("soon");
  await press(page, "Schedule");
  await page.getByRole("alert").getByText("duration").waitFor();
  await page.getByLabel("Duration").fill("90m");
  await press(page, "Schedule");
  await eventually(async () => expect(await stored()).toMatchObject({ timeZone: "Asia/Tokyo", repeat: "weekly" }));

  const row = page.getByRole("listitem").filter({ hasText: "New disks" });
  const { next } = await stored();
  await press(row, "Edit");
  await page.getByRole("radio", { name: "Once" }).check();
  await press(page, "Save");
  await eventually(async () => expect(await stored()).not.toHaveProperty("repeat"));
  expect((await stored()).next).toEqual(next);

  await press(row, "Remove");
  await press(page, "Remove it");
  await row.waitFor({ state: "detached" });
  expect(await stored()).toBeUndefined();
});

test("a page that can no longer refresh keeps its data, and says so", async () => {
  const page = await demo.operator();
  await page.getByRole("table").waitFor();
  await page.route("**/api/clusters?*", (route) => route.abort());
  await page.getByText("Cannot refresh.").waitFor();
  expect(await page.locator(".offline table").isVisible()).toBe(true);
});

test("a table of thousands draws only the rows near the screen, down to its last", async () => {
  const [cluster] = (await demo.get("/api/clusters")).items;
  const items = Array.from({ length: 3000 }, (_, index) => ({ ...cluster, name: `c${1000 + index}` }));
  const page = await demo.operator();
  await page.route("**/api/clusters?*", (route) => route.fulfill({ json: { items, page: { hasMore: false } } }));
  await page.reload();
  await page.getByRole("link", { name: "c1000", exact: true }).waitFor();
  await eventually(async () => {
    await page.keyboard.press("End");
    expect(await page.getByRole("link", { name: "c3999", exact: true }).count()).toBe(1);
  });
  await eventually(async () => expect(await page.locator("td:first-child a.name").count()).toBeLessThan(200));

  await press(page, "Cluster");
  await press(page, "Cluster");
  await eventually(async () => expect(await page.locator("td:first-child a.name").first().innerText()).toBe("c3999"));
});
