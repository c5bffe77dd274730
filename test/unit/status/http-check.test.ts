import { describe, expect, test } from "vitest";
import { resolveConfig } from "../../../shared/config/config.ts";
import { requestCheck } from "../../../shared/connections/http-check.ts";

/** Runs a check against `answers`, which maps each URL to its response. */
async function run(settings, answers) {
  const target = { http: "http://shop.test/health", ...settings };
  const [check] = resolveConfig({ components: [{ name: "Shop", targets: [target] }] }, () => undefined).components[0]
    .targets;
  const sent = [];
  const send = async (url, { method, body, headers }) => {
    sent.push({ url, method, body, headers: Object.fromEntries(headers) });
    return answers instanceof Response ? answers : answers[url];
  };
  return { ...(await requestCheck(check, send, new AbortController().signal)), sent };
}

const redirect = (status, Location) => new Response(null, { status, headers: { Location } });
const inPieces = (...pieces) => new Response(ReadableStream.from(pieces.map((piece) => Buffer.from(piece))));

describe("assertions", () => {
  const BODY = '{"db":{"state":"up"},"ready":true,"lag":0,"items":[{"name":"a"}],"app.version":"1.10","note":null}';

  test.each([
    [{ contains: '"ready":true' }, true, "Answered 200"],
    [{ contains: "READY" }, false, "Answered 200, but the body lacks the expected text"],
    [
      { json: { "db.state": "up", ready: true, lag: 0, "items.0.name": "a", "app.version": "1.10" } },
      true,
      "Answered 200",
    ],
    [{ json: { "db.state": "down" } }, false, "Answered 200, but db.state does not have the expected value"],
    [{ json: { db: "[object Object]" } }, false, "Answered 200, but db does not have the expected value"],
    [{ json: { "db.constructor.name": "Object" } }, false, "Answered 200, but the body has no db.constructor.name"],
    [{ contains: "ready", json: { lag: 1 } }, false, "Answered 200, but lag does not have the expected value"],
  ])("%j", async (settings, up, reason) => {
    expect(await run(settings, new Response(BODY))).toMatchObject({ up, reason });
  });

  test("a page that is not JSON fails a JSON assertion", async () => {
    expect(await run({ json: { a: 1 } }, new Response("<html>"))).toMatchObject({
      up: false,
      reason: expect.stringContaining("not JSON"),
    });
  });

  test("text is found across pieces of the body, even when they split a character", async () => {
    const bytes = Buffer.from("état: prêt");
    expect((await run({ contains: "prêt" }, inPieces(...[...bytes].map((byte) => [byte])))).up).toBe(true);
  });

  test("a body past 1 MiB is unknown, unless the text came before that", async () => {
    const filler = Array(20).fill("x".repeat(100_000));
    const late = await run({ contains: "ok" }, inPieces(...filler, "ok"));
    expect([late.up, late.reason]).toEqual([undefined, "Answered 200, with more than the 1 MiB that a check reads"]);
    expect((await run({ contains: "ok" }, inPieces("ok", ...filler))).up).toBe(true);
  });
});

test("a bot challenge is unknown, even when its status is expected", async () => {
  for (const settings of [{}, { expect: 403 }]) {
    const { up, reason } = await run(
      settings,
      new Response("", { status: 403, headers: { "cf-mitigated": "challenge" } }),
    );
    expect([up, reason]).toEqual([undefined, expect.stringContaining("bot challenge")]);
  }
});

describe("redirects", () => {
  const POST = { method: "post", body: "{}", headers: { "X-Key": "k" } };

  test("a move to https on the same host repeats the request", async () => {
    const { up, sent } = await run(POST, {
      "http://shop.test/health": redirect(301, "https://shop.test/health"),
      "https://shop.test/health": new Response(),
    });
    expect(up).toBe(true);
    expect(sent[1]).toMatchObject({
      method: "POST",
      body: "{}",
      headers: { "x-key": "k", "content-type": "application/json" },
    });
  });

  test.each([
    [303, "GET", undefined],
    [302, "GET", undefined],
    [307, "POST", "{}"],
  ])("after a %i to another path, a POST is sent as %s", async (status, method, body) => {
    const answers = { "http://shop.test/health": redirect(status, "/done"), "http://shop.test/done": new Response() };
    expect((await run(POST, answers)).sent[1]).toMatchObject({ method, body });
  });

  test.each([
    ["http://shop.test/", "https://login.test/"],
    ["http://shop.test/", "http://shop.test:8080/"],
    ["https://shop.test/", "http://shop.test/"],
  ])("one from %s to %s is not followed", async (http, location) => {
    expect(await run({ http }, redirect(302, location))).toMatchObject({ up: false, sent: { length: 1 } });
  });
});
