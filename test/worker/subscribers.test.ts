import { afterEach, describe, expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../shared/lib/time.ts";
import { eventually, READ_TOKEN, startFleetlamp } from "../support/fleetlamp.ts";
import { startRigged } from "../support/rig.ts";
import { scratchFolder } from "../support/scratch.ts";
import { smtpReply, startSmtp } from "../support/smtp.ts";

const SITE = "https://status.example.com";
const scratch = scratchFolder();
const closers = [];
afterEach(async () => {
  for (const close of closers.splice(0).reverse()) await close();
});

async function start({ email, ...config } = {}, { run = startFleetlamp, ...options } = {}) {
  const smtp = options.smtp ?? (await startSmtp());
  closers.push(smtp.close);
  const lamp = await run({
    quiet: true,
    ...options,
    config: {
      title: "Acme",
      url: SITE,
      components: [{ name: "Web" }, { name: "API" }, { name: "Vault", public: false }],
      email: { smtp: smtp.url, from: "Acme <status@example.com>", ...email?.(smtp) },
      ...config,
    },
  });
  closers.push(() => lamp.close().catch(() => {}));
  const form = (path, fields = [], headers = {}) =>
    lamp.request("POST", path, {
      token: null,
      body: String(new URLSearchParams(fields)),
      headers: { "Content-Type": "application/x-www-form-urlencoded", ...headers },
    });
  return {
    smtp,
    lamp,
    form,
    add: (emails) => lamp.post("/api/subscribers", { subscribers: emails.map((email) => ({ email })) }),
    open: (more) =>
      lamp.post("/api/incidents", { title: "Slow", body: "Looking.", impact: "minor", components: ["web"], ...more }),
    summary: () => lamp.get("/api/subscribers/summary"),
    sent: (count) => eventually(() => expect(smtp.messages).toHaveLength(count)),
  };
}

const addresses = (count) => Array.from({ length: count }, (_, index) => `person${index}@example.com`);
const linkIn = ({ body }, path) => new RegExp(`${path}\\?token=\\w+`).exec(body)[0];
const recipients = (smtp) => smtp.messages.map(({ to }) => to).sort();

test("a visitor subscribes, confirms, gets a thread, changes the choice and leaves", async () => {
  const { smtp, lamp, form, open, sent, summary } = await start();
  const list = async () => (await lamp.get("/api/subscribers")).items;
  const first = await form("/subscribe", { email: " Ann@Example.com", components: "web" });
  await sent(1);
  const confirm = linkIn(smtp.messages[0], "/subscribe/confirm");
  await lamp.visit(confirm);
  expect(await list()).toMatchObject([{ email: "ann@example.com", confirmed: false }]);
  await form(confirm);
  expect(await list()).toMatchObject([{ components: ["web"], confirmed: true }]);

  const again = await form("/subscribe", { email: "ann@example.com", components: "api" });
  expect([again.status, again.text]).toEqual([200, first.text]);
  expect(await list()).toMatchObject([{ components: ["web"], confirmed: true }]);
  await sent(2);

  await open({ title: "Other", components: ["api"] });
  await open({ title: "Draft", draft: true });
  await open({ title: "Quiet", notify: false });
  const { id } = await open({
    title: "Slow\r\nBcc: eve@example.com",
    components: ["web", "vault"],
    body: "<b>Now</b>",
  });
  await lamp.post(`/api/incidents/${id}/updates`, { body: "Secret note", internal: true });
  await lamp.call("PATCH", `/api/incidents/${id}`, { components: ["api"] });
  expect(await lamp.get("/api/subscribers/recipients?components=api")).toEqual({ count: 0 });
  await sent(3);
  expect(await lamp.get(`/api/subscribers/recipients?components=api&incident=${id}`)).toEqual({ count: 1 });
  await lamp.post(`/api/incidents/${id}/updates`, { status: "resolved", body: "Over." });
  await sent(4);
  const [opened, resolved] = smtp.messages.slice(2);
  expect([opened.to, opened.headers.bcc]).toEqual(["ann@example.com", undefined]);
  expect(opened.body).toContain("&lt;b&gt;Now");
  expect(opened.body + resolved.body).not.toMatch(/vault|Secret note/i);
  expect(resolved.headers).toMatchObject({
    subject: "[Resolved] Slow Bcc: eve@example.com",
    "in-reply-to": opened.headers["message-id"],
    "list-unsubscribe-post": "List-Unsubscribe=One-Click",
  });

  await form(linkIn(resolved, "/subscribe/manage"), { components: "api" });
  await lamp.post("/api/maintenance", {
    title: "Upgrade",
    components: ["api"],
    start: "2099-01-01T02:00",
    duration: "1h",
  });
  await sent(5);
  expect(smtp.messages[4].headers.subject).toBe("[Maintenance scheduled] Upgrade");

  const leave = resolved.headers["list-unsubscribe"].slice(SITE.length + 1, -1);
  await lamp.visit(leave);
  expect((await summary()).active).toBe(1);
  expect((await form(leave, { "List-Unsubscribe": "One-Click" })).status).toBe(200);
  expect(await list()).toEqual([]);
  const imported = await lamp.post("/api/subscribers", { subscribers: [{ email: "ann@example.com" }] });
  expect(imported).toMatchObject({ added: 0, rejected: [{ row: 1 }] });
});

test("the form refuses bad input, and limits each address and each client", async () => {
  const { smtp, form, summary } = await start();
  const status = async (fields, headers) => (await form("/subscribe", fields, headers)).status;
  expect(await status({ email: "a@example.com\r\nBcc: eve@example.com" })).toBe(400);
  expect(await status({ email: "a@example.com,b@example.com" })).toBe(400);
  expect(await status({ email: "a@example.com", components: "vault" })).toBe(400);

  for (let count = 0; count < 20; count++) expect(await status({ email: `ann+${count}@example.com` })).toBe(200);
  expect(await status({ email: "bob@example.com" })).toBe(429);
  await eventually(async () => expect(await summary()).toMatchObject({ unconfirmed: 3, waiting: 0 }));
  expect(smtp.messages).toHaveLength(3);
});

test("an admin imports, searches, exports and erases, and nobody else sees an address", async () => {
  const { lamp, smtp } = await start();
  const csv =
    "Email;Components\r\n=ann@example.com;Web, api\r\nbob@example.com;\r\nnobody;\r\ncy@example.com;vault\r\n";
  const result = await lamp.call("POST", "/api/subscribers", csv, { headers: { "Content-Type": "text/csv" } });
  expect(result).toMatchObject({ added: 2, existing: 0, rejected: [{ row: 4 }, { row: 5 }] });
  const exported = await lamp.get("/api/subscribers.csv");
  expect(exported).toContain(`'=ann@example.com,"web, api"`);
  expect(await lamp.post("/api/subscribers", exported)).toEqual({ added: 0, existing: 2, rejected: [] });

  const { items } = await lamp.post("/api/subscribers/search", { search: "BOB" });
  expect(items.map(({ email }) => email)).toEqual(["bob@example.com"]);
  await lamp.call("DELETE", `/api/subscribers/${items[0].id}`);
  expect((await lamp.get("/api/subscribers")).items).toHaveLength(1);
  expect((await lamp.request("GET", "/api/subscribers", { token: READ_TOKEN })).status).toBe(403);
  expect(JSON.stringify(await lamp.get("/api/audit"))).not.toContain("@");
  expect(smtp.messages).toEqual([]);
});

test("a backup holds subscribers and their links, and brings back nobody who has left", async () => {
  const old = await start();
  await old.add(addresses(2));
  await old.open();
  await old.sent(2);
  await old.add(addresses(1200));
  const [leaving, staying] = addresses(2).map((address) => linkIn(old.smtp.to(address)[0], "/unsubscribe"));
  const earlier = await old.lamp.get("/api/export");
  await old.form(leaving);

  const { lamp, summary } = await start();
  await lamp.post("/api/import", await old.lamp.get("/api/export"));
  expect((await lamp.post("/api/import", earlier)).imported).toBe(0);
  expect(await summary()).toMatchObject({ active: 1199, waiting: 0 });
  expect(await lamp.get("/api/subscribers.csv")).not.toContain("person0@");
  expect((await lamp.request("GET", staying, { token: null })).status).toBe(200);
});

test("on a members-only page, a visitor cannot subscribe but can leave", async () => {
  const { smtp, form, add, open, sent, summary } = await start({ visibility: "members" });
  expect((await form("/subscribe", { email: "eve@example.com" })).status).toBe(401);
  await add(["ann@example.com"]);
  await open();
  await sent(1);
  const { status, text } = await form(linkIn(smtp.messages[0], "/unsubscribe"));
  expect([status, text.includes("Acme"), (await summary()).active]).toEqual([200, false, 0]);
});

describe("sending", () => {
  test("a temporary refusal is retried in order, and only a permanent one suspends", async () => {
    const { smtp, lamp, add, open, summary } = await start();
    let isRefusing = true;
    smtp.onRecipient = async (address) => {
      if (address.startsWith("gone")) throw smtpReply(550, `5.1.1 <${address}> unknown`);
      if (isRefusing && address.startsWith("grey")) throw smtpReply(451, `4.7.1 <${address}> try later`);
      if (isRefusing && address.startsWith("relay")) throw smtpReply(554, "5.7.1 Relay access denied");
    };
    await add(["gone", "grey", "relay", "fine"].map((name) => `${name}@example.com`));
    const { id } = await open();
    await lamp.post(`/api/incidents/${id}/updates`, { status: "resolved", body: "Over." });
    await eventually(async () => expect(await summary()).toMatchObject({ suspended: 1, mailings: [{ sent: 1 }, {}] }));
    expect(JSON.stringify(await summary())).not.toContain("@");
    isRefusing = false;
    await eventually(async () => expect(await summary()).toMatchObject({ active: 3, waiting: 0 }));
    for (const name of ["grey", "relay", "fine"]) {
      const subjects = smtp.to(`${name}@example.com`).map(({ headers }) => headers.subject);
      expect(subjects).toEqual(["[Investigating] Slow", "[Resolved] Slow"]);
    }
  });

  test("a server that throttles, hangs and dies in mid-send loses no message", async () => {
    const { smtp, add, open, summary } = await start({ requestTimeout: "3s" });
    const forever = new Promise(() => {});
    let seen = 0;
    smtp.onMessage = async () => {
      seen++;
      if (seen === 5) throw smtpReply(454, "Throttling failure");
      if (seen === 15) await forever;
      if (seen === 25) await Promise.all([smtp.cut(), forever]);
    };
    await add(addresses(40));
    await open();
    await eventually(async () => expect((await summary()).mailings).toMatchObject([{ sent: 40, waiting: 0 }]));
    expect([...new Set(recipients(smtp))]).toEqual(addresses(40).sort());
  });

  test("a restart repeats at most one batch, under the same Message-ID", async () => {
    const dataDir = scratch.path;
    const { smtp, lamp, add, open } = await start({}, { dataDir });
    smtp.onMessage = () => (smtp.messages.length < 120 ? Promise.resolve() : new Promise(() => {}));
    await add(addresses(150));
    await open();
    await eventually(() => expect(smtp.messages.length).toBeGreaterThanOrEqual(120));
    await lamp.close();

    smtp.onMessage = async () => {};
    const { summary } = await start({}, { dataDir, smtp });
    await eventually(async () => expect((await summary()).mailings).toMatchObject([{ sent: 150, waiting: 0 }]));
    expect([...new Set(recipients(smtp))]).toEqual(addresses(150).sort());
    expect(smtp.messages.length).toBeLessThan(180);
    expect(new Set(smtp.messages.map(({ headers }) => headers["message-id"])).size).toBe(150);
  });

  test("after a long stall only the newest state is sent, and an unconfirmed address lasts two days", async () => {
    const smtp = await startSmtp();
    smtp.onRecipient = () => Promise.reject(smtpReply(421, "Down"));
    const { lamp, form, add, open, summary } = await start({}, { smtp, run: startRigged });
    const pass = (time) => lamp.post("/__rig", { pass: time, objects: ["subscribers"] });
    await add(["ann@example.com"]);
    const { id } = await open();
    await lamp.post(`/api/incidents/${id}/updates`, { status: "identified", body: "Found." });
    await lamp.post(`/api/incidents/${id}/updates`, { status: "resolved", body: "Over." });
    await lamp.call("DELETE", `/api/incidents/${(await open({ title: "Mistake" })).id}`);
    await eventually(async () => expect((await summary()).mailings).toHaveLength(4));
    await pass(HOUR);
    await eventually(async () => expect((await summary()).waiting).toBe(1));
    smtp.onRecipient = async () => {};
    await eventually(async () => expect(await pass(MINUTE).then(summary)).toMatchObject({ waiting: 0 }));
    expect(smtp.messages.map(({ headers }) => headers.subject)).toEqual(["[Resolved] Slow"]);

    await form("/subscribe", { email: "bo@example.com" });
    await eventually(async () => expect(await summary()).toMatchObject({ unconfirmed: 1, waiting: 0 }));
    await pass(2 * DAY);
    expect((await form(linkIn(smtp.to("bo@example.com")[0], "/subscribe/confirm"))).status).toBe(404);
    await eventually(async () => expect(await summary()).toMatchObject({ active: 1, unconfirmed: 0 }));
  });

  test("the configured rate is kept", async () => {
    const { add, open, sent } = await start({ email: () => ({ rate: "5/s" }) });
    await add(addresses(11));
    const postedAt = Date.now();
    await open();
    await sent(11);
    expect(Date.now() - postedAt).toBeGreaterThanOrEqual(2000);
  });

  test("a password is not sent to a server that offers no TLS, and erasing a subscriber empties their queue", async () => {
    const email = ({ port }) => ({ smtp: `smtp://user:hunter2@127.0.0.1:${port}` });
    const { smtp, lamp, add, open, summary } = await start({ email });
    await add(addresses(1));
    await open();
    await eventually(async () => expect((await summary()).lastError.message).toContain("STARTTLS"));
    expect([smtp.logins, smtp.messages, (await summary()).waiting]).toEqual([[], [], 1]);

    await lamp.call("DELETE", `/api/subscribers/${(await lamp.get("/api/subscribers")).items[0].id}`);
    expect((await summary()).waiting).toBe(0);
  });
});
