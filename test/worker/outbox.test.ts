import { build } from "esbuild";
import { Miniflare } from "miniflare";
import { afterAll, beforeAll, expect, test } from "vitest";
import { wranglerSettings } from "../../cli/worker-files.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../shared/lib/time.ts";
import { SIGNING_SECRET, startReceiver } from "../support/receiver.ts";
import { scratchFolder } from "../support/scratch.ts";

const START = Date.parse("2027-01-09T10:00Z");
const folder = scratchFolder();
let options;
let runtime;
let receiver;

beforeAll(async () => {
  const { outputFiles } = await build({
    entryPoints: ["test/support/outbox-worker.ts"],
    bundle: true,
    format: "esm",
    external: ["cloudflare:*"],
    write: false,
  });
  options = {
    modules: [{ type: "ESModule", path: "index.js", contents: outputFiles[0].text }],
    compatibilityDate: (await wranglerSettings()).compatibility_date,
    durableObjects: { HOST: { className: "Host", useSQLite: true } },
    durableObjectsPersist: folder.path,
    cf: false,
    handleRuntimeStdio: (...streams) => streams.map((stream) => stream.resume()),
  };
  runtime = new Miniflare(options);
  receiver = await startReceiver();
});
afterAll(() => Promise.all([runtime?.dispose(), receiver?.close()]));

/** An outbox of its own, which sends to the receiver of the same name. */
function outboxFor(name, { notify = [receiver.entry(name)], requestTimeout = 30 * SECOND } = {}) {
  const config = {
    title: "Acme",
    timeZone: "UTC",
    requestTimeout,
    notify: notify.map((each) => ({ audience: "public", events: ["incident", "cluster"], ...each })),
  };
  async function call(method, ...args) {
    const body = JSON.stringify({ config, method, args });
    const response = await runtime.dispatchFetch(`http://localhost/${name}`, { method: "POST", body });
    const { receivers, ...rest } = await response.json();
    return { ...receivers[0], ...rest };
  }
  return {
    call,
    enqueue: (cluster, now = START) => call("enqueue", { public: { type: "cluster.observed", cluster } }, now),
    deliver: (now = START) => call("deliver", now),
    delivered: () => receiver.delivered(name).map(({ json }) => json.data.cluster),
  };
}

test("a receiver that is down for an hour, across a restart, gets each message once and in order", async () => {
  const outbox = outboxFor("down");
  receiver.answers.down = 503;
  let now = START;
  async function runUntil(end) {
    while (now < end) [now] = (await outbox.deliver(now)).wakes;
  }
  await outbox.enqueue("first");
  await runUntil(START + 30 * MINUTE);
  await outbox.enqueue("second", now);
  await runtime.dispose();
  runtime = new Miniflare(options);
  await runUntil(START + HOUR);
  await outbox.enqueue("third", now);

  receiver.answers.down = 200;
  expect(await outbox.deliver(now)).toMatchObject({ waiting: 0, failures: 0, dropped: 0, wakes: [] });
  expect(now).toBeLessThan(START + HOUR + 3 * MINUTE);
  expect(outbox.delivered()).toEqual(["first", "second", "third"]);
  expect(new Set(receiver.attempts("down").map(({ headers }) => headers["webhook-id"])).size).toBe(3);
});

test("nothing is sent until Retry-After has passed", async () => {
  const outbox = outboxFor("busy");
  receiver.answers.busy = (response) => response.writeHead(429, { "Retry-After": "600" }).end();
  await outbox.enqueue("a");
  const { wakes } = await outbox.deliver();
  expect(wakes[0]).toBeGreaterThanOrEqual(START + 10 * MINUTE);

  receiver.answers.busy = 200;
  expect(await outbox.deliver(START + 9 * MINUTE)).toMatchObject({ waiting: 1, wakes });
  expect(await outbox.deliver(wakes[0])).toMatchObject({ waiting: 0 });
});

test("a message that is rejected five times makes way for the next", async () => {
  const outbox = outboxFor("picky");
  receiver.answers.picky = (response) =>
    response.writeHead(receiver.attempts("picky").at(-1).json.data.cluster === "bad" ? 400 : 204).end();
  await outbox.enqueue("bad");
  await outbox.enqueue("good");
  for (const hour of [0, 1, 2, 3]) expect(await outbox.deliver(START + hour * HOUR)).toMatchObject({ waiting: 2 });
  expect(await outbox.deliver(START + 4 * HOUR)).toMatchObject({ waiting: 0, dropped: 1, failures: 0 });
});

test.each([
  ["moved", (response) => response.writeHead(307, { Location: "/elsewhere/" }).end(), "Redirects are not followed"],
  ["silent", () => {}, "did not answer in time"],
  ["cut", (response) => response.destroy(), "could not be reached"],
  ["endless", (response) => response.writeHead(500).write("Cannot POST /secret-path"), "answered 500."],
])("a receiver that is %s keeps its message, and no secret is stored", async (name, answer, error) => {
  const outbox = outboxFor(name, name === "silent" ? { requestTimeout: SECOND } : {});
  receiver.answers[name] = answer;
  await outbox.enqueue("a");
  const state = await outbox.deliver();
  expect(state).toMatchObject({ waiting: 1, failures: 1, lastError: { message: expect.stringContaining(error) } });
  expect(receiver.attempts("elsewhere")).toEqual([]);
  for (const secret of ["secret-path", "127.0.0.1", SIGNING_SECRET])
    expect(JSON.stringify(state)).not.toContain(secret);
});

test("a message expires after three days", async () => {
  const outbox = outboxFor("late");
  await outbox.enqueue("old");
  await outbox.enqueue("new", START + DAY);
  expect(await outbox.deliver(START + 3 * DAY + 1)).toMatchObject({ waiting: 0, dropped: 1 });
  expect(outbox.delivered()).toEqual(["new"]);
});

test("a receiver that is made public does not get what waited for operators, and that is pruned", async () => {
  const before = outboxFor("turned", { notify: [receiver.entry("turned", "webhook", { audience: "operators" })] });
  receiver.answers.turned = 503;
  await before.call("enqueue", { operators: { type: "cluster.observed", cluster: "private" } }, START);
  expect(await before.deliver()).toMatchObject({ waiting: 1 });

  const after = outboxFor("turned");
  receiver.answers.turned = 200;
  await after.deliver(START + HOUR);
  expect(after.delivered()).toEqual([]);
  expect((await after.call("prune", START + DAY)).stored).toHaveLength(1);
  expect((await after.call("prune", START + 4 * DAY)).stored).toEqual([]);
});
