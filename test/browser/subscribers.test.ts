import { afterAll, beforeAll, expect, test } from "vitest";
import { faultsOf, launchBrowser, openTab, signIn } from "../support/browser.ts";
import { ADMIN_TOKEN, eventually, startFleetlamp } from "../support/fleetlamp.ts";
import { freePorts, startDaemon } from "../support/programs.ts";

let browser;
let lamp;
let mailpit;
let inbox;
beforeAll(async () => {
  const [port, smtp, http] = await freePorts(3);
  inbox = `http://127.0.0.1:${http}`;
  const flags = {
    smtp: `127.0.0.1:${smtp}`,
    listen: `127.0.0.1:${http}`,
    "disable-version-check": true,
    "smtp-disable-rdns": true,
  };
  mailpit = await startDaemon("mailpit", flags, async () => (await fetch(`${inbox}/readyz`)).ok);
  const config = {
    title: "Acme status",
    url: `http://127.0.0.1:${port}`,
    accent: "#0b7285",
    languages: ["en", "de"],
    email: { smtp: `smtp://127.0.0.1:${smtp}`, from: "Acme status <status@example.com>" },
    components: [{ name: "Website" }, { name: "Checkout", group: "Shop" }, { name: "Search", group: "Shop" }],
  };
  [browser, lamp] = await Promise.all([launchBrowser(), startFleetlamp({ port, config })]);
});
afterAll(() => Promise.all([browser?.close(), lamp?.close(), mailpit?.kill()]));

const ask = async (path) => (await fetch(`${inbox}/api/v1/${path}`)).json();

/** The newest message to an address, as Mailpit parses it, once there are that many. */
const newestTo = (address, count) =>
  eventually(async () => {
    const { messages } = await ask(`search?query=${encodeURIComponent(`to:${address}`)}`);
    expect(messages).toHaveLength(count);
    return ask(`message/${messages[0].ID}`);
  });

const heading = (page) => page.locator("h1").textContent();

test("without JavaScript, a visitor subscribes, confirms, is mailed in German, changes the choice and leaves", async () => {
  const page = await openTab(browser, lamp.url, { javaScriptEnabled: false, locale: "de-DE" });
  const follow = async ({ HTML }, name) => {
    await page.setContent(HTML);
    await page.getByRole("link", { name }).click();
  };
  await page.goto("/");
  await page.getByRole("link", { name: /^E-Mail/ }).click();
  await page.getByLabel("E-Mail-Adresse").fill("ann@example");
  await page.getByLabel("Checkout").check();
  expect(await page.locator("meta[http-equiv=refresh]").count()).toBe(0);
  await page.getByRole("button").click();
  expect(await page.getByRole("alert").textContent()).toContain("name@example.com");
  await page.getByLabel("E-Mail-Adresse").fill("ann@example.com");
  await page.getByRole("button").click();
  await page.getByRole("heading", { name: "Sehen Sie in Ihr Postfach" }).waitFor();

  await follow(await newestTo("ann@example.com", 1), "Bestätigen");
  await page.getByRole("button", { name: "Bestätigen" }).click();
  await page.getByRole("heading", { name: "Ihr Abonnement ist aktiv" }).waitFor();
  await page.getByText("Meldungen zu Checkout.").waitFor();

  const incident = { title: "Zahlungen schlagen fehl – 支払い", body: "We are **looking**.", impact: "major" };
  await lamp.post("/api/incidents", { ...incident, components: ["checkout"] });
  const message = await newestTo("ann@example.com", 2);
  expect(message).toMatchObject({
    From: { Name: "Acme status", Address: "status@example.com" },
    Subject: expect.stringContaining(`] ${incident.title}`),
    Text: expect.stringMatching(/We are looking\..*Abbestellen: http/s),
    HTML: expect.stringContaining("<strong>looking</strong>"),
    ListUnsubscribe: { Errors: "", HeaderPost: "List-Unsubscribe=One-Click" },
  });

  await follow(message, "Abonnement ändern");
  await page.getByLabel("Search").check();
  await page.getByRole("button", { name: "Speichern" }).click();
  await page.getByText("Meldungen zu Checkout und Search.").waitFor();

  await page.goto(message.ListUnsubscribe.Links[0]);
  await page.getByRole("button", { name: "Abbestellen" }).click();
  await page.getByRole("heading", { name: "Ihr Abonnement ist beendet" }).waitFor();
  await page.goto(message.ListUnsubscribe.Links[0]);
  expect(await heading(page)).toBe("Dieser Link funktioniert nicht");
  expect((await lamp.post("/api/subscribers/search", { search: "ann@" })).items).toEqual([]);
});

test("an admin imports a file, sees how many a post will mail, and erases someone", async () => {
  const page = await openTab(browser, lamp.url);
  await page.goto("/subscribe");
  expect(await faultsOf(page)).toEqual([]);

  await signIn(page, ADMIN_TOKEN);
  await page.goto("/ops/subscribers");
  await page.getByRole("button", { name: "Import" }).click();
  const buffer = Buffer.from(
    "\uFEFFEmail\tComponents\r\nbo@example.com\tWebsite\r\ncy@example.com\t\r\nnobody\t\r\n",
    "utf16le",
  );
  await page.getByLabel("CSV file").setInputFiles({ name: "people.txt", mimeType: "text/plain", buffer });
  await page.getByRole("dialog").getByRole("button", { name: "Import" }).click();
  await page.getByText("Line 4: This is not one email address.").waitFor();
  await page.getByRole("row", { name: /bo@example.com/ }).waitFor();
  expect(await faultsOf(page)).toEqual([]);

  await page.goto("/ops/incidents");
  await page.getByRole("button", { name: "New incident" }).click();
  await page.getByText("2 subscribers will be emailed.").waitFor();
  await page.getByRole("dialog").getByLabel("Search").first().check();
  await page.getByText("1 subscriber will be emailed.").waitFor();
  await page.getByLabel("Send notifications").uncheck();
  await page.getByText("No subscriber will be emailed.").waitFor();

  await page.goto("/ops/subscribers");
  await page.getByLabel("Search by address").fill("cy@");
  await page.getByRole("row", { name: /bo@example.com/ }).waitFor({ state: "detached" });
  await page
    .getByRole("row", { name: /cy@example.com/ })
    .getByRole("button", { name: "Erase" })
    .click();
  await page.getByRole("dialog").getByRole("button", { name: "Erase" }).click();
  await page.getByText("Nobody matches").waitFor();
});
