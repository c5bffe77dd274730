import { describe, expect, test } from "vitest";
import { resolveConfig } from "../../../shared/config/config.ts";
import { EmailAddress } from "../../../shared/lib/email-address.ts";
import { readSubscribersCsv } from "../../../shared/subscribers/csv.ts";
import { doubtingMassBounce, sendFailure } from "../../../shared/subscribers/failures.ts";
import { checkImport } from "../../../shared/subscribers/import.ts";
import { confirmationLimits } from "../../../shared/subscribers/limits.ts";
import { contentOf, STALE_AFTER, startingAfter } from "../../../shared/subscribers/mailings.ts";

test.each([
  [" Ann@Example.COM ", "ann@example.com"],
  ["o'neil+status@bücher.example", "o'neil+status@xn--bcher-kva.example"],
  ["ann@example.com\nBcc: eve@example.com", undefined],
  ["ann@exam\nple.com", undefined],
  ["Ann <ann@example.com>", undefined],
  ["ann@localhost", undefined],
  ["ann@127.0.0.1", undefined],
])("the address %j is read as %j", (typed, address) => {
  expect(EmailAddress.safeParse(typed).data).toBe(address);
});

describe("the email section", () => {
  const read = (email, url = "https://status.example.com") =>
    resolveConfig({ url, email: { smtp: "smtps://host", from: "a@example.com", ...email } }, () => undefined).email;

  test.each([
    ["smtps://u%40x:p%2F+&=@host", { port: 465, secure: true, auth: { user: "u@x", pass: "p/+&=" } }],
    ["smtp://host", { port: 587, requireTLS: true }],
    ["smtp://127.0.0.1:1025", { requireTLS: false }],
    ["smtp://u:p@127.0.0.1:1025", { requireTLS: true }],
  ])("reads %s", (smtp, server) => expect(read({ smtp }).smtp).toMatchObject(server));

  test("reads a sender's name and a rate", () => {
    expect(read({ from: '"Acme, Inc." <s@example.com>', rate: "120/m" })).toMatchObject({
      from: { name: "Acme, Inc.", address: "s@example.com" },
      rate: { interval: 500 },
    });
  });

  test("names each fault", () => {
    expect(() => read({ smtp: "smtp://host?ignoreTLS=true" })).toThrow("must end after the port");
    expect(() => read({ from: "A\nBcc: e@example.com <a@example.com>" })).toThrow("must be one address");
    expect(() => read({ rate: 14 })).toThrow("14/s");
    expect(() => read({}, null)).toThrow("needs url");
  });
});

test.each([
  ["RCPT TO", "550 5.1.1 <ann@example.com>: User unknown in relay recipient table", "bounced"],
  ["RCPT TO", "550 No such user ann", "bounced"],
  ["DATA", "550 5.2.1 Mailbox disabled", "bounced"],
  ["RCPT TO", "552 5.2.2 Mailbox full", "deferred"],
  ["RCPT TO", "450 4.2.0 Greylisted", "deferred"],
  ["RCPT TO", "554 5.7.1 Relay access denied", "deferred"],
  ["RCPT TO", "550 relay not permitted", "deferred"],
  ["RCPT TO", "550 5.1.0 Sender address rejected", "deferred"],
  ["RCPT TO", "530 Please log in", "deferred"],
  ["DATA", "554 Message rejected", "deferred"],
  ["DATA", "454 Throttling failure", "server"],
  ["RCPT TO", "421 Closing", "server"],
  ["MAIL FROM", "550 5.1.1 Unknown", "server"],
  ["AUTH PLAIN", "535 Wrong password", "server"],
])("%s answered by %s is %s", (command, response, kind) => {
  const error = { command, response, message: response, responseCode: Number.parseInt(response, 10) };
  const failure = sendFailure(error, "ann@example.com");
  expect([failure.kind, /\bann\b/.test(failure.message)]).toEqual([kind, false]);
});

test("a batch in which every address bounces suspends nobody", () => {
  const bounces = Array.from({ length: 20 }, () => ({ kind: "bounced" }));
  expect(doubtingMassBounce(bounces)[0].kind).toBe("deferred");
  expect(doubtingMassBounce([...bounces, { kind: "sent" }])[0].kind).toBe("bounced");
});

test("spellings of one mailbox, and addresses in one /64, share a limit", () => {
  const keys = (...args) => Object.values(confirmationLimits(...args)).map(({ key }) => key);
  const first = keys("a.nn+1@example.com", "2001:db8::1");
  expect(keys("ann@example.com", "2001:0db8:0:0:1:2:3:4")).toEqual(first);
  expect(keys("bob@example.com", "2001:db8:0:1::1").filter((key) => first.includes(key))).toEqual(["all"]);
});

test("a replacing message starts where the replaced one stopped", () => {
  expect(startingAfter(300, [[0, 1000]]).flat()).toEqual([300, 1000, 0, 300]);
});

test("a message says what the page says: its own update at first, the newest after a stall, nothing once deleted", () => {
  const updates = [
    { id: "2", body: "Fixed." },
    { id: "1", body: "Corrected." },
  ];
  const page = { incident: () => ({ status: "resolved", components: [], updates }), components: [] };
  const event = { incident: "i", status: "investigating", update: "1" };
  expect(contentOf(event, 0, page, 1)).toMatchObject({ status: "investigating", body: "Corrected." });
  expect(contentOf(event, 0, page, STALE_AFTER)).toMatchObject({ status: "resolved", body: "Fixed." });
  expect(contentOf(event, 0, { ...page, incident: () => undefined }, 1)).toBeUndefined();
});

describe("a CSV", () => {
  const COMPONENTS = [
    { id: "web", name: "Web shop" },
    { id: "api", name: "API" },
  ];
  const read = (text) =>
    checkImport(readSubscribersCsv(text), COMPONENTS).accepted.map(({ email, components }) =>
      [email, ...components].join(),
    );

  test.each([
    'email,components\na@example.com,"web, api"\nb@example.com,\n',
    "Components;E-Mail\r\nWeb shop,API;a@example.com\r\n;b@example.com\r\n;\r\n",
    "Our customers\r\rEmail address\tName\tComponents\ra@example.com\tAnn\tweb;api\rb@example.com\tBo\t",
    'sep=;\n"email";"components"\n a@example.com ; "web;api"\nb@example.com',
  ])("%j gives the same people", (text) => expect(read(text)).toEqual(["a@example.com,web,api", "b@example.com"]));

  test("may be addresses alone", () => expect(read("a@example.com\nb@example.com")).toHaveLength(2));

  test.each([
    ["a@example.com,web", "no header"],
    ["email,components\na@example.com,web,api", "Line 2 has more cells"],
    ['email\n"a@example.com\nb@example.com', "quote"],
    ["email,E-mail\na@example.com,b@example.com", "Columns 1 and 2"],
  ])("%j is refused", (text, message) => expect(() => read(text)).toThrow(message));
});
