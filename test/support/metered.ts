import { readFile } from "node:fs/promises";
import { packageFile } from "../../cli/package.ts";
import { runtimeOptions, startFleetlamp } from "./fleetlamp.ts";
import { workerOptions } from "./runtime.ts";

const ENTRY = `
  import * as bundle from "./index.js";
  import { meter } from "./meter.js";
  const { Collector, Journal, Prober, Subscribers, handlers } = meter(bundle);
  export { Collector, Journal, Prober, Subscribers, handlers as default };
`;

/** Like `startFleetlamp`, but counts what Cloudflare would limit and bill. It also enforces the limit of six connections. */
export async function startMetered(options = {}) {
  const worker = await workerOptions(runtimeOptions(options));
  const meter = await readFile(packageFile("test/support/metered-worker.ts"), "utf8");
  const lamp = await startFleetlamp(options, {
    ...worker,
    compatibilityFlags: [...worker.compatibilityFlags, "nodejs_als"],
    modules: [
      { type: "ESModule", path: "/entry.js", contents: ENTRY },
      { type: "ESModule", path: "/meter.js", contents: meter },
      ...worker.modules,
    ],
  });
  const control = (orders) => lamp.post("/__meter", orders);
  const kv = () => lamp.miniflare.getKVNamespace("CACHE");
  const kvKeys = async () => (await (await kv()).list()).keys.map(({ name }) => name);

  return {
    ...lamp,
    /** Everything since the start, or since the last `takeCounts`. */
    counts: () => control({}),
    takeCounts: () => control({ reset: true }),
    /** Makes every KV operation throw, until it is called with false. */
    failKv: (failKv = true) => control({ failKv }),
    kvKeys,
    async emptyKv() {
      for (const key of await kvKeys()) await (await kv()).delete(key);
    },
  };
}
