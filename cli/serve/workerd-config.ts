import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { packageFile } from "../package.ts";
import { configModule, wranglerSettings } from "../worker-files.ts";
import { SERVICE_HEADER, type Services } from "./services.ts";

/** workerd takes the scheme of a request's URL from this header. Only the front may set it. */
export const SCHEME_HEADER = "cf-scheme";

export interface WorkerSettings {
  /** The config file as parsed, with its placeholders not yet replaced. */
  config: unknown;
  variables: Record<string, string>;
}

/**
 * Does what Cloudflare does around the bundle: it routes static files past it, and lets the cron trigger reach it.
 *
 * workerd looks at its timers and open sockets only when it has nothing else to do, and a steady stream of new
 * connections always gives it something. Checks and refreshes would stop, so each request first waits for a timer.
 */
const entryModule = (staticPrefixes: string[]) => `
import worker from "./index.js";
export * from "./index.js";

const isStatic = (url) => ${JSON.stringify(staticPrefixes)}.some((prefix) => new URL(url).pathname.startsWith(prefix));

export default {
  async fetch(request, env, context) {
    await scheduler.wait(0);
    return isStatic(request.url) ? env.ASSETS.fetch(request) : worker.fetch(request, env, context);
  },
};

export const cron = {
  async fetch(request, env, context) {
    await worker.scheduled({}, env, context);
    return new Response();
  },
};
`;

/** Cap'n Proto's text format reads JSON's escapes for quotes, backslashes and line ends. */
const quote = (value: string) => JSON.stringify(value);

/**
 * Writes wrangler.toml's Worker into `folder` as workerd reads it, and returns the config file's path. The format is
 * described in workerd.capnp, in the workerd package.
 */
export async function writeWorkerdConfig(folder: string, { config, variables }: WorkerSettings, services: Services) {
  const { main, compatibility_date, compatibility_flags, assets, durable_objects } = await wranglerSettings();
  const staticPrefixes = assets.run_worker_first.flatMap((rule) => /^!(.*)\*$/.exec(rule)?.[1] ?? []);
  const modules = {
    "entry.js": entryModule(staticPrefixes),
    "index.js": await readFile(packageFile(main)),
    "config.js": configModule(config),
  };
  const objects = durable_objects.bindings;
  const extraCas = await readFile(process.env.NODE_EXTRA_CA_CERTS ?? "", "utf8").catch(() => "");
  const trusted = extraCas.match(/-----BEGIN CERTIFICATE-----[\s\S]+?-----END CERTIFICATE-----/g) ?? [];

  const inNode = (name: string) => `(name = "${name}", external = (
    address = "127.0.0.1:${services.port}",
    http = (injectRequestHeaders = [(name = "${SERVICE_HEADER}", value = ${quote(services.keyOf(name))})])))`;

  // A namespace's uniqueKey names its folder and decides its objects' ids. Changing it would orphan all stored data.
  const text = `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  sockets = [
    (name = "entry", address = "127.0.0.1:0", service = "fleetlamp", http = (forwardedProtoHeader = "${SCHEME_HEADER}")),
    (name = "cron", address = "127.0.0.1:0", service = (name = "fleetlamp", entrypoint = "cron"), http = ()),
  ],
  services = [
    (name = "fleetlamp", worker = (
      modules = [${Object.keys(modules).map((name) => `(name = "${name}", esModule = embed "${name}")`)}],
      compatibilityDate = ${quote(compatibility_date)},
      compatibilityFlags = [${compatibility_flags.map(quote)}],
      bindings = [
        (name = "FLEETLAMP_SECRETS_COUNT", text = "1"),
        (name = "FLEETLAMP_SECRETS_0", text = embed "variables.json"),
        (name = "CACHE", kvNamespace = "cache"),
        (name = "ASSETS", service = "assets"),
        (name = "KUBE_BRIDGE", service = "bridge"),
        ${objects.map(({ name, class_name }) => `(name = "${name}", durableObjectNamespace = "${class_name}")`)}
      ],
      durableObjectNamespaces = [
        ${objects.map(({ class_name: name }) => `(className = "${name}", uniqueKey = "fleetlamp-${name}", enableSql = true)`)}
      ],
      durableObjectStorage = (localDisk = "objects"),
    )),
    (name = "objects", disk = (writable = true)),
    (name = "internet", network = (
      allow = ["public", "private", "240.0.0.0/4"],
      tlsOptions = (trustBrowserCas = true, trustedCertificates = [${trusted.map(quote)}]),
    )),
    ${["cache", "assets", "bridge"].map(inNode)}
  ],
);
`;
  const files = { ...modules, "variables.json": JSON.stringify(variables), "workerd.capnp": text };
  await Promise.all(Object.entries(files).map(([name, content]) => writeFile(join(folder, name), content)));
  return join(folder, "workerd.capnp");
}
