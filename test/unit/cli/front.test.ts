import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { listenOnLoopback, sendJson } from "../../../cli/demo/loopback.ts";
import { startFront } from "../../../cli/serve/front.ts";
import { visitorFinder } from "../../../cli/serve/proxies.ts";

const runtime = await listenOnLoopback(async (request, response) =>
  sendJson(response, 201, { url: request.url, headers: request.headers, body: await text(request) }),
);
const front = await startFront({ url: new URL(runtime.url) }, "127.0.0.1", 0);
afterAll(() => Promise.all([front.close(), runtime.stop()]));

const send = (path, { body = "", ...options } = {}) =>
  new Promise((resolve, reject) => {
    const answered = async (response) => resolve({ status: response.statusCode, text: await text(response) });
    request({ host: "127.0.0.1", port: front.port, path, ...options }, answered)
      .on("error", reject)
      .end(body);
  });

test("a request passes whole, under the name that the visitor used", async () => {
  const headers = { Host: "status.test", Authorization: "Bearer a" };
  const answer = await send("/api/a%2Fb?c=d", { method: "POST", headers, body: "é" });
  expect(answer.status).toBe(201);
  expect(JSON.parse(answer.text)).toMatchObject({
    url: "/api/a%2Fb?c=d",
    body: "é",
    headers: { host: "status.test", authorization: "Bearer a" },
  });
});

test("a header that is not ASCII passes unchanged", async () => {
  const headers = { "Idempotency-Key": "clé" };
  const answer = await send("/", { method: "POST", headers, body: Buffer.from("{}") });
  expect(JSON.parse(answer.text).headers["idempotency-key"]).toBe("clé");
});

test("a visitor can choose neither an address nor a scheme", async () => {
  const answer = await send("/", { headers: { "CF-Scheme": "https", "CF-Connecting-IP": "192.0.2.1", "cF-Ray": "1" } });
  const trusted = Object.entries(JSON.parse(answer.text).headers).filter(([name]) => name.startsWith("cf-"));
  expect(Object.fromEntries(trusted)).toEqual({ "cf-connecting-ip": "127.0.0.1", "cf-scheme": "http" });
});

test("it is no forward proxy", async () => expect(await send("http://a.test/")).toEqual({ status: 404, text: "" }));

async function frontOf(listener) {
  const backend = await listenOnLoopback(listener);
  const started = await startFront({ url: new URL(backend.url) }, "127.0.0.1", 0);
  onTestFinished(() => started.close().then(backend.stop));
  return started;
}

test.each([{ "Content-Length": 4 }, { "Transfer-Encoding": "chunked" }])(
  "the runtime has the headers of a request before its body arrives, given %o",
  async (headers) => {
    const { port } = await frontOf(async (received, response) => {
      sent.end("late");
      response.end(await text(received));
    });
    const sent = request({ host: "127.0.0.1", port, method: "POST", headers });
    sent.flushHeaders();
    const [response] = await once(sent, "response");
    expect(await text(response)).toBe("late");
  },
);

test("a request that the runtime drops gets an error, and the log has the cause", async () => {
  const log = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  const { port } = await frontOf((received) => received.socket.end());

  const answer = await send("/subscription?token=private", { port });
  expect(answer.status).toBe(502);
  expect(JSON.parse(answer.text)).toEqual({ error: expect.stringContaining("Try again"), error_code: "unavailable" });
  expect(log.mock.calls).toEqual([["The Workers runtime did not answer a GET request: socket hang up"]]);
});

test("a visitor who leaves before the answer is not logged as a fault", async () => {
  const log = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  const { port, close } = await frontOf(() => sent.destroy());

  const sent = request({ host: "127.0.0.1", port }).end();
  await once(sent, "error");
  await close();
  expect(log).not.toHaveBeenCalled();
});

const PROXIES = ["127.0.0.1", "10.0.0.0/8", "fd00::/8"];

test.each([
  ["a visitor who connects directly", "192.0.2.9", "198.51.100.1", "192.0.2.9"],
  ["one proxy", "127.0.0.1", "198.51.100.1", "198.51.100.1"],
  ["a value that the visitor made up", "::ffff:10.1.1.1", "10.2.2.2, 203.0.113.5, 198.51.100.1", "198.51.100.1"],
  ["a chain of proxies", "fd00::1", "198.51.100.1, 10.2.2.2", "198.51.100.1"],
  ["ports", "127.0.0.1", "[2001:db8::1]:443, 10.2.2.2:80", "2001:db8::1"],
  ["no header", "127.0.0.1", undefined, "127.0.0.1"],
  ["something that is no address", "127.0.0.1", "198.51.100.1, unknown", "127.0.0.1"],
])("the visitor's address is found, given %s", (_, peer, forwarded, address) =>
  expect(visitorFinder(PROXIES)(peer, { "x-forwarded-for": forwarded }).address).toBe(address),
);

test("only a trusted proxy can say that the visitor used https", () => {
  const isHttps = (peer) => visitorFinder(PROXIES)(peer, { "x-forwarded-proto": "https" }).isHttps;
  expect([isHttps("10.0.0.1"), isHttps("192.0.2.9")]).toEqual([true, false]);
});
