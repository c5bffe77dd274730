import { readFile } from "node:fs/promises";
import { expect } from "vitest";
import { HOUR } from "../../shared/lib/time.ts";
import { eventually, runtimeOptions, startFleetlamp } from "./fleetlamp.ts";
import { workerOptions } from "./runtime.ts";

/** So long that nothing happens, and nothing goes stale, until a test moves the clock. */
export const REFRESH = HOUR / 6;
export const STALE_AFTER = 3 * REFRESH;

/** The built Worker with a clock that the test moves, bindings that it can break, and a way into each object. */
export async function startRigged({ config, broken = [], ...rest }) {
  const options = {
    quiet: true,
    variables: { BROKEN: JSON.stringify(broken) },
    config: { refresh: `${REFRESH}ms`, staleAfter: `${STALE_AFTER}ms`, ...config },
    ...rest,
  };
  const worker = await workerOptions(runtimeOptions(options));
  const contents = await readFile(new URL("rig-worker.ts", import.meta.url), "utf8");
  const modules = [{ type: "ESModule", path: "/rig.js", contents }, ...worker.modules];
  const lamp = await startFleetlamp(options, { ...worker, modules });

  const control = (orders) => lamp.post("/__rig", orders);
  const inside = async (name, orders) => (await control({ objects: [name], ...orders })).results[0];
  const collectors = (config.clusters ?? []).flatMap(({ name, url, context }) => (url || context ? [name] : []));
  const objects = ["journal", ...collectors];

  /** Moves the clock. Alarms that fall due then fire by themselves. */
  const pass = async (time) => (await control({ pass: time, objects })).now;

  const awaitAlarms = (since) =>
    eventually(async () => {
      const { woke } = await control({});
      expect(objects.filter((name) => !(woke[name] >= since))).toEqual([]);
    }, 100_000);

  return {
    ...lamp,
    pass,
    /** Resolves once every object has woken for the first time. */
    started: () => awaitAlarms(0),
    /** Moves the clock, and resolves once every object's alarm has run. Nothing but its own alarm prompts it. */
    round: async (time = REFRESH) => awaitAlarms(await pass(time)),
    /** Any of "journal", "collector.alarm", "collector.hang", "kv.get", "kv.put" and "kv.delete". With none, all work again. */
    break: (...broken) => control({ broken }),
    /** How many calls have failed for that. */
    refusals: async () => (await control({})).refusals,
    /** An object's alarm, and the keys of its key-value storage. Its name is "journal" or a cluster's. */
    inspect: (name) => inside(name, {}),
    sql: async (name, ...sql) => (await inside(name, { sql })).rows,
    value: async (name, get) => (await inside(name, { get })).value,
    put: (name, ...put) => inside(name, { put }),
    kv: () => lamp.miniflare.getKVNamespace("CACHE"),
  };
}
