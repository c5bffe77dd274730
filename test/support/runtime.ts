import { readFile } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { Miniflare, type WorkerOptions } from "miniflare";
import { packageFile } from "../../cli/package.ts";
import { configModule, wranglerSettings } from "../../cli/worker-files.ts";
import { MINUTE } from "../../shared/lib/time.ts";

export interface RuntimeOptions {
  /** The config file as parsed, with its placeholders not yet replaced. */
  config: unknown;
  variables: Record<string, string>;
  /** Without it, all data is lost when the runtime stops. */
  dataDir?: string;
  host?: string;
  port?: number;
  bridge?: (request: IncomingMessage, response: ServerResponse) => void | Promise<void>;
  /** Drops the Worker's log. */
  quiet?: boolean;
  /** Called when workerd ends, for whatever reason. */
  onExit?: () => void;
}

/** The bundle that is deployed, bound as wrangler.toml binds it. */
export async function workerOptions({ config, variables, bridge }: RuntimeOptions) {
  const { main, compatibility_date, compatibility_flags, assets } = await wranglerSettings();
  return {
    name: "fleetlamp",
    modulesRoot: "/",
    modules: [
      { type: "ESModule", path: "/index.js", contents: await readFile(packageFile(main), "utf8") },
      { type: "ESModule", path: "/config.js", contents: configModule(config) },
    ],
    compatibilityDate: compatibility_date,
    compatibilityFlags: compatibility_flags,
    bindings: variables,
    kvNamespaces: ["CACHE"],
    durableObjects: {
      COLLECTOR: { className: "Collector", useSQLite: true },
      JOURNAL: { className: "Journal", useSQLite: true },
      PROBER: { className: "Prober", useSQLite: true },
      SUBSCRIBERS: { className: "Subscribers", useSQLite: true },
    },
    serviceBindings: bridge && { KUBE_BRIDGE: { node: keepingConnections(bridge) } },
    assets: {
      directory: packageFile(assets.directory),
      binding: assets.binding,
      routerConfig: { has_user_worker: true, static_routing: staticRouting(assets.run_worker_first) },
    },
  } satisfies WorkerOptions;
}

/** Miniflare's server closes a connection that is idle for 5 s, which fails a request that workerd sends just then. */
const keepingConnections = (bridge) => (request, response) => {
  request.socket.server.keepAliveTimeout = 0;
  return bridge(request, response);
};

const staticRouting = (rules: string[]) => ({
  user_worker: rules.filter((rule) => !rule.startsWith("!")),
  asset_worker: rules.filter((rule) => rule.startsWith("!")).map((rule) => rule.slice(1)),
});

/** Runs the Worker in Miniflare, which lets a test reach into its KV and swap its modules. */
export async function startRuntime(options: RuntimeOptions, worker?: WorkerOptions) {
  const { dataDir, host = "127.0.0.1", port = 0, quiet, onExit } = options;
  const miniflare = new Miniflare({
    host,
    port,
    cf: false,
    handleRuntimeStdio(stdout: Readable, stderr: Readable) {
      createInterface(stdout).on("line", (line) => quiet || console.log(line));
      createInterface(stderr)
        .on("line", (line) => quiet || console.error(line))
        .on("close", () => onExit?.());
    },
    // KV is only a cache, so it need not be kept.
    durableObjectsPersist: dataDir && join(dataDir, "objects"),
    workers: [worker ?? (await workerOptions(options))],
  });
  try {
    const { origin } = await miniflare.ready;
    // Cron triggers never fire locally.
    const cron = async () => (await miniflare.getWorker()).scheduled();
    await cron();
    const timer = setInterval(() => cron().catch(() => undefined), MINUTE);
    const close = () => {
      clearInterval(timer);
      return miniflare.dispose();
    };
    return { url: origin, miniflare, close };
  } catch (error) {
    await miniflare.dispose().catch(() => undefined);
    throw error;
  }
}
