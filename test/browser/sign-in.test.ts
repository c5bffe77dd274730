import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { startFakeParalus } from "../../cli/demo/paralus/server.ts";
import { faultsOf, launchBrowser, openTab, settled } from "../support/browser.ts";
import { ADMIN_TOKEN, eventually, READ_TOKEN, startFleetlamp } from "../support/fleetlamp.ts";
import { startIdentityProvider } from "../support/identity-provider.ts";

const IMPORTER = "token-of-an-importer";

let provider;
let paralus;
let browser;
let lamp;
let members;
beforeAll(async () => {
  [provider, paralus, browser] = await Promise.all([
    startIdentityProvider(),
    startFakeParalus({ clusters: [{ name: "edge" }] }),
    launchBrowser(),
  ]);
  const config = { title: "Acme", signIn: provider.settings, components: [{ name: "Mail" }] };
  const tokens = [{ name: "importer", secret: IMPORTER, scopes: ["paralus"] }];
  [lamp, members] = await Promise.all([
    startFleetlamp({ config: { ...config, tokens, paralus: paralus.config } }),
    startFleetlamp({ config: { ...config, visibility: "members", refresh: "2s" } }),
  ]);
  provider.register(lamp.url, members.url);
});
afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
afterAll(() => Promise.all([browser?.close(), lamp?.close(), members?.close(), provider?.stop(), paralus?.stop()]));

const heading = (page, name) => page.getByRole("heading", { name, exact: true }).waitFor();
const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();
const singleSignOn = (page) => page.getByRole("link", { name: "Continue with single sign-on" }).click();
const signedInAs = (page, name) => page.locator(".account b").getByText(name, { exact: true }).waitFor();
const menuOf = (page) => page.getByRole("navigation").getByRole("link").allInnerTexts();
/** The provider is the one other site that a page may visit. */
const ownFaultsOf = async (page) =>
  (await faultsOf(page)).filter((fault) => !fault.startsWith("third party: http://localhost"));

async function atProvider(page, account) {
  await page.getByLabel("Account").fill(account);
  await press(page, "Continue");
}

async function signedIn(account, path, at = lamp) {
  const page = await openTab(browser, at.url);
  await page.goto(path);
  await singleSignOn(page);
  await atProvider(page, account);
  return page;
}

test("someone with only the incidents scope lands on the incidents, posts one under their name, and is offered no more", async () => {
  const page = await signedIn("sam", "/ops/");
  await heading(page, "Incidents");
  await signedInAs(page, "sam@support.test");
  expect(await menuOf(page)).toEqual(["Components", "Incidents", "Maintenance", "Public page", "API"]);

  const { id } = await lamp.post("/api/incidents", { title: "Slow", body: "B", impact: "minor", components: ["mail"] });
  await page.goto(`/ops/incidents?id=${id}`);
  await page.getByLabel("Message").fill("From support.");
  await press(page, "Post update");
  await page.locator(".updates").getByText("sam@support.test").waitFor();
  for (const path of ["/ops/maintenance", "/ops/components", "/ops/resources"]) {
    await page.goto(path);
    await settled(page);
  }
  await heading(page, "Access denied");
  expect(await ownFaultsOf(page)).toEqual([]);
});

test("the paralus scope alone opens its page", async () => {
  const page = await openTab(browser, lamp.url);
  await page.goto(`/ops/#token=${IMPORTER}`);
  await page.getByRole("link", { name: "edge", exact: true }).click();
  await heading(page, "edge");
  await eventually(async () => expect(await menuOf(page)).toEqual(["Public page", "API", "Paralus"]));
  expect(await faultsOf(page)).toEqual([]);
});

test("a refusal is shown as text on the sign-in page, and a token still leads on", async () => {
  const page = await signedIn("stranger", "/ops/maintenance");
  expect(await page.getByRole("alert").innerText()).toMatch(/eve@elsewhere.test has no role.*<b>"guests"<\/b> &amp;/);
  await page.getByLabel("Token").fill(READ_TOKEN);
  await press(page, "Sign in");
  await heading(page, "Maintenance");
});

test("a stale link leaves a live session alone, and a new sign-in ends it in every tab", async () => {
  const first = await signedIn("ada", "/ops/audit");
  await heading(first, "Audit");
  const second = await first.context().newPage();
  await second.goto("/ops/components#token=changed-since");
  await second.getByText("You are still signed in as ada@example.com").waitFor();
  await heading(second, "Components");
  await second.goto("/auth/callback?code=used&state=used");
  await second.getByText("You are still signed in as ada@example.com").waitFor();

  await second.goto(`/ops/#token=${READ_TOKEN}`);
  await signedInAs(first, "read");
  await heading(first, "Access denied");
  await press(second, "Sign out");
  await heading(first, "Your session has ended");
});

test("an admin ends a person's session, who signs in again in another tab and loses no text", async () => {
  const { id } = await lamp.post("/api/incidents", { title: "Long night", body: "B", impact: "none" });
  const sam = await signedIn("sam", `/ops/incidents?id=${id}`);
  await sam.getByLabel("Message").fill("Carefully chosen words.");

  const admin = await openTab(browser, lamp.url);
  await admin.goto(`/ops/sessions#token=${ADMIN_TOKEN}`);
  const rows = admin.getByRole("row").filter({ hasText: "sam@support.test" });
  await rows.first().waitFor();
  expect(await faultsOf(admin)).toEqual([]);
  const count = await rows.count();
  await press(rows.first(), "End");
  if (count > 1) await admin.getByLabel(/End all/).check();
  await press(admin, "End session");
  await eventually(async () => expect(await rows.count()).toBe(0));

  await sam.getByRole("button", { name: "Post update" }).dispatchEvent("click");
  await singleSignOn(sam);
  await press(sam, "Post update");
  await sam.locator(".updates").getByText("Carefully chosen words.").waitFor();
});

test("a members-only page asks for a sign-in, opens from another site's link, and closes when the session ends", async () => {
  const page = await signedIn("ben", "/history", members);
  await page.waitForURL(`${members.url}/history`);
  expect(await page.title()).toContain("Acme");

  await page.goto(`${provider.settings.issuer}/interaction/elsewhere`);
  const [answer] = await Promise.all([
    page.waitForResponse(`${members.url}/`),
    page.evaluate(`location = "${members.url}/"`),
  ]);
  expect(answer.status()).toBe(200);

  await members.call("DELETE", `/api/sessions/${(await members.get("/api/sessions")).items[0].id}`);
  await heading(page, "Sign in to Fleetlamp");
  expect(await page.content()).not.toContain("Acme");
});
