import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { listenOnLoopback } from "../../../cli/demo/loopback.ts";
import { startFront } from "../../../cli/serve/front.ts";

beforeEach(() => vi.useFakeTimers({ toFake: ["Date"] }));
afterEach(() => vi.useRealTimers());

const advance = (milliseconds) => vi.setSystemTime(Date.now() + milliseconds);

/** A front before a runtime whose answers are numbered. `read` gives the number of the answer that a visitor gets. */
async function frontOf({ freshFor = 1000, headers = {}, delay = async () => {} } = {}) {
  let answers = 0;
  const runtime = await listenOnLoopback(async (request, response) => {
    const number = ++answers;
    await delay(request);
    response.writeHead(200, {
      "Content-Type": "text/plain",
      "Cache-Control": "public, max-age=0, must-revalidate",
      "Fleetlamp-Fresh-Until": Date.now() + freshFor,
      "Fleetlamp-Model": 1,
      ETag: '"same"',
      ...headers,
    });
    response.end(`${number}`.padEnd(2000));
  });
  const backend = { url: new URL(runtime.url) };
  const front = await startFront(backend, "127.0.0.1", 0);
  onTestFinished(() => Promise.all([front.close(), runtime.stop()]));
  const send = (init, path = "/") => fetch(`http://127.0.0.1:${front.port}${path}`, init);
  const read = async (headers, path) => Number(await (await send({ headers }, path)).text());
  return { front, backend, send, read, asked: () => answers };
}

test.each([
  [300, 300],
  [60_000, 1000],
])("an answer that is fresh for %i ms is kept for %i", async (freshFor, kept) => {
  const { read } = await frontOf({ freshFor });
  expect(await read()).toBe(1);
  advance(kept - 1);
  expect([await read(), await read({}, "/?other")]).toEqual([1, 2]);
  advance(1);
  expect(await read()).toBe(3);
});

test.each([{ Authorization: "Bearer a" }, { Cookie: "a=b" }])(
  "a request with %j never meets the cache",
  async (own) => {
    const { read } = await frontOf();
    expect([await read(own), await read(), await read(own), await read()]).toEqual([1, 2, 3, 2]);
  },
);

test.each([
  { "Cache-Control": "private, no-store" },
  { "Cache-Control": "public, no-cache" },
  { "Set-Cookie": "a=b" },
  { "Fleetlamp-Fresh-Until": "" },
  { Vary: "*" },
])("an answer with %j is not kept", async (headers) => {
  const { read } = await frontOf({ headers });
  expect([await read(), await read()]).toEqual([1, 2]);
});

test("each language has its own answer", async () => {
  const { read } = await frontOf({ headers: { Vary: "Accept-Language" } });
  const [de, en] = [{ "Accept-Language": "de" }, { "Accept-Language": "en" }];
  expect([await read(de), await read(en), await read(de), await read(en)]).toEqual([1, 2, 1, 2]);
});

test("an answer is compressed only for those who accept that, and a known ETag gets 304", async () => {
  const { send, asked } = await frontOf();
  const encodingFor = async (accepted) =>
    (await send({ headers: { "Accept-Encoding": accepted } })).headers.get("Content-Encoding");
  expect((await send({ headers: { "If-None-Match": '"same"' } })).status).toBe(304);
  expect([await encodingFor("br, gzip;q=0.5"), await encodingFor("gzip;q=0"), await encodingFor("br")]).toEqual([
    "gzip",
    null,
    null,
  ]);
  expect(asked()).toBe(2);
});

test("after a write nobody gets an answer that was asked for before it", async () => {
  let finish;
  const slow = new Promise((resolve) => {
    finish = resolve;
  });
  const { send, read, asked } = await frontOf({ delay: ({ url }) => url === "/slow" && slow });
  await read();
  const early = read({}, "/slow");
  await expect.poll(asked, { timeout: 60_000 }).toBe(2);
  await send({ method: "POST" });
  finish();
  expect([await early, await read(), await read({}, "/slow")]).toEqual([2, 4, 5]);
});

test("a new runtime starts with an empty cache", async () => {
  const { front, backend, read } = await frontOf();
  await read();
  await front.replaceBackend(async () => backend);
  expect(await read()).toBe(2);
});
