import { build } from "esbuild";
import { Miniflare } from "miniflare";
import { afterAll, beforeAll, expect, test } from "vitest";
import { wranglerSettings } from "../../cli/worker-files.ts";
import { DAY } from "../../shared/lib/time.ts";

let runtime;
beforeAll(async () => {
  const entryPoints = ["test/support/activity-worker.ts"];
  const { outputFiles } = await build({
    entryPoints,
    bundle: true,
    format: "esm",
    external: ["cloudflare:*"],
    write: false,
  });
  runtime = new Miniflare({
    cf: false,
    modules: [{ type: "ESModule", path: "index.js", contents: outputFiles[0].text }],
    compatibilityDate: (await wranglerSettings()).compatibility_date,
    durableObjects: { HOST: { className: "Host", useSQLite: true } },
  });
});
afterAll(() => runtime?.dispose());

const logNamed =
  (name) =>
  async (day, keys, interrupted = false) => {
    const body = JSON.stringify({ keys, interrupted, now: day * DAY });
    return (await runtime.dispatchFetch(`http://localhost/${name}`, { method: "POST", body })).json();
  };

test("a refresh with nothing new writes no row, even if it sees old steps again", async () => {
  const append = logNamed("quiet");
  const { written, ...first } = await append(1, ["a", "b"]);
  expect(written).toBeGreaterThan(0);
  expect(await append(2, [])).toEqual({ written: 0, ...first });
  expect(await append(3, ["b"])).toEqual({ written: 0, ...first });
});

test("entries and gaps expire after 30 days, and sequence numbers are never used again", async () => {
  const append = logNamed("aged");
  expect((await append(1, ["a"], true)).gaps).toEqual([]);
  await append(10, ["b"], true);
  expect(await append(32, [])).toMatchObject({ entries: [{ key: "b" }], gaps: [10 * DAY] });
  expect(await append(41, [])).toMatchObject({ entries: [], gaps: [], startedAt: 10 * DAY });
  expect((await append(42, ["c"])).entries).toEqual([{ key: "c", sequence: 3 }]);
});

test("the latest 10,000 entries are kept", async () => {
  const append = logNamed("busy");
  await append(1, ["oldest", "older"]);
  const { entries } = await append(
    2,
    Array.from({ length: 9_999 }, (_, index) => `step-${index}`),
  );
  expect([entries.length, entries[0].key]).toEqual([10_000, "older"]);
});

test("a log that starts afresh has another epoch", async () => {
  expect((await logNamed("one")(1, [])).epoch).not.toBe((await logNamed("two")(1, [])).epoch);
});
