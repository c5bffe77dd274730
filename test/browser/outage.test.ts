import { expect, onTestFinished, test } from "vitest";
import { faultsOf, launchBrowser, openTab, PHONE, settled, signIn } from "../support/browser.ts";
import { eventually, startFleetlamp } from "../support/fleetlamp.ts";

const config = {
  components: ["Checkout", "Refunds", "Search"].map((name) => ({ name, manual: true })),
  tokens: ["ana", "ben"].map((name) => ({ name, secret: `${name}-secret-value-1234`, scopes: ["read", "incidents"] })),
  webhooks: [{ name: "alerts", type: "alertmanager", secret: "alerts-secret-value" }],
  templates: [{ name: "Rolling back", status: "identified", body: "A recent release is the cause." }],
};

const press = (page, name) => page.getByRole("button", { name, exact: true }).tap();
const posted = (page, text) => page.locator(".updates").getByText(text).waitFor();
const dialogClosed = (page) => page.getByRole("dialog").waitFor({ state: "detached" });

/** Fleetlamp, and two people on phones in different zones. Set FLEETLAMP_SCREENSHOTS to a folder to keep each screen. */
async function start() {
  const [lamp, browser] = await Promise.all([startFleetlamp({ config }), launchBrowser()]);
  onTestFinished(() => Promise.all([browser.close(), lamp.close()]));
  const phone = async (name, timezoneId) => {
    const page = await openTab(browser, lamp.url, { viewport: PHONE, hasTouch: true, isMobile: true, timezoneId });
    await signIn(page, `${name}-secret-value-1234`);
    return page;
  };
  const alert = (status) => {
    const labels = { alertname: "CheckoutErrors", severity: "critical", fleetlamp_component: "checkout" };
    const body = { version: "4", alerts: [{ status, labels }] };
    return lamp.call("POST", "/hooks/alerts", body, { token: "alerts-secret-value" });
  };
  const [ana, ben] = await Promise.all([phone("ana", "Asia/Kolkata"), phone("ben", "America/Denver")]);
  await alert("firing");
  const [{ id }] = (await lamp.visit("/api/incidents")).items;
  return { lamp, ana, ben, alert, id, incident: () => lamp.visit(`/api/incidents/${id}`) };
}

async function look(page, name) {
  await settled(page);
  const folder = process.env.FLEETLAMP_SCREENSHOTS;
  if (!folder) return;
  const fullPage = (await page.getByRole("dialog").count()) === 0;
  await page.evaluate("scrollTo(0, 0)");
  await page.screenshot({ path: `${folder}/${name}.png`, fullPage });
}

test("two people work one outage from their phones, and neither undoes the other", async () => {
  const { lamp, ana, ben, alert, id, incident } = await start();
  for (const page of [ana, ben]) await page.goto(`/ops/incidents?id=${id}`);
  await ana.getByText("The alert CheckoutErrors is firing").waitFor();
  await look(ana, "01-opened");

  await press(ben, "Edit");
  await ben.getByRole("checkbox", { name: "Refunds" }).check();
  await press(ana, "Edit");
  await ana.getByLabel("Title").fill("Orders fail");
  await look(ana, "02-edit");
  await press(ana, "Save");
  await dialogClosed(ana);
  await press(ben, "Save");
  await ben.getByRole("alert").getByText("“Orders fail” is now").waitFor();
  await look(ben, "03-edit-conflict");
  await press(ben, "Save");
  await dialogClosed(ben);
  expect(await incident()).toMatchObject({ title: "Orders fail", components: ["checkout", "refunds"] });
  expect(await lamp.statusOf("refunds")).toBe("major_outage");

  await ben.getByLabel("Internal note").check();
  await ben.getByLabel("Message").fill("It is the pool size in release 2.14.");
  await press(ben, "Add note");
  await posted(ben, "pool size");

  await ana.route("**/updates", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await ana.reload();
  await ana.getByLabel("Message").fill("This also affects refunds.");
  await ana.getByLabel("Template").selectOption("Rolling back");
  await press(ana, "Post update");
  await ana.getByText("Fleetlamp did not answer").waitFor();
  await look(ana, "04-lost-answer");
  await press(ana, "Post update");
  await eventually(async () => expect(await ana.getByLabel("Message").inputValue()).toBe(""));
  expect((await incident()).updates).toMatchObject([
    { status: "identified", body: "This also affects refunds.\n\nA recent release is the cause." },
    { status: "investigating" },
  ]);

  await alert("resolved");
  await ben.reload();
  await ben.getByText("until a person resolves it. The status page still shows a problem with Refunds.").waitFor();
  await look(ben, "05-recovered");
  await ben.getByLabel("Internal note").uncheck();
  await ben.getByRole("radio", { name: "Resolved" }).check();
  await ben.getByLabel("Message").fill("Orders go through again.");
  await press(ben, "Post update");
  await posted(ben, "Orders go through again.");

  await ana.reload();
  await press(ana, "Edit");
  await ana.getByLabel("Began").fill("2999-01-01T05:30");
  await press(ana, "Save");
  await ana
    .getByRole("alert")
    .getByText(/^Began: 1 Jan 2999.*5:30.*is in the future/)
    .waitFor();
  await look(ana, "06-wrong-time");
  await press(ana, "Cancel");

  const earlier = new Date(Math.floor(Date.now() / 60_000 - 45) * 60_000);
  await ana.getByRole("button", { name: "Correct" }).last().tap();
  await ana.getByLabel(/^Time/).fill(new Date(+earlier + 5.5 * 3_600_000).toISOString().slice(0, 16));
  await look(ana, "07-correct");
  await press(ana, "Save");
  await dialogClosed(ana);
  expect((await incident()).startedAt).toBe(earlier.toISOString());

  await press(ana, "Postmortem draft");
  expect(await ana.getByRole("textbox", { name: "Draft" }).inputValue()).toMatch(/CheckoutErrors.*pool size/s);
  await look(ana, "08-postmortem");
  await press(ana, "Cancel");
  await look(ana, "09-resolved");

  await ben.goto(`/incidents/${id}`);
  await look(ben, "10-public");
  expect(await ben.locator("main").innerText()).not.toMatch(/pool size|CheckoutErrors|\bana\b/);
  // The lost answer and the wrong time are logged as failed requests.
  expect((await faultsOf(ana)).filter((fault) => !fault.includes("Failed to load resource"))).toEqual([]);
});

test("an update that crosses with a resolve is kept, and reopens the incident only when asked to", async () => {
  const { ana, ben, alert, id, incident } = await start();
  await ana.goto(`/ops/incidents?id=${id}`);
  await ana.getByRole("radio", { name: "Identified" }).check();
  await ana.getByLabel("Message").fill("Carefully chosen words.");
  await alert("resolved");
  await ana.locator("button[type=submit]").tap();
  await ana.getByRole("alert").getByText("back to normal").waitFor();
  await look(ana, "11-crossed");
  expect((await incident()).status).toBe("resolved");

  await press(ana, "Reopen and post");
  await posted(ana, "Carefully chosen words.");
  expect(await incident()).toMatchObject({ status: "identified", intervals: { length: 2 } });
  await ben.goto(`/ops/incidents?id=${id}`);
  await look(ben, "12-reopened");
});

test("a false outage is withdrawn from the override dialog, with its downtime", async () => {
  const { lamp, ana, ben, incident } = await start();
  await ana.goto("/ops/components?q=checkout");
  await press(ana, "Override status");
  await ana.getByRole("radio", { name: "Operational" }).check();
  await ana.getByLabel("It was a false alarm").check();
  await ana.getByLabel("Reason").fill("The alert is wrong");
  await look(ana, "13-withdraw");
  await press(ana, "Override");
  await dialogClosed(ana);
  expect(await incident()).toMatchObject({ title: "False alarm: Checkout", status: "resolved", impact: "none" });
  expect((await lamp.visit("/api/uptime?days=2")).components[0].uptime).toBe(1);
  await ben.goto("/");
  await look(ben, "14-withdrawn");
});
