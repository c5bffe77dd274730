import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readdir, readFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { packageFile } from "../package.ts";
import { wranglerSettings } from "../worker-files.ts";

export const SERVICE_HEADER = "x-fleetlamp-service";

export type Service = (request: IncomingMessage, response: ServerResponse) => void | Promise<void>;
export type Services = Awaited<ReturnType<typeof startServices>>;

/**
 * The bindings that Node provides to workerd, on loopback. Each is named by a secret key, because other users of the
 * machine can reach the port too.
 */
export async function startServices(bridge: Service | undefined) {
  const secret = randomBytes(16).toString("hex");
  const keyOf = (name: string) => `${name}-${secret}`;
  const named = Object.entries({ cache: memoryKv(), assets: await siteFiles(), bridge });
  const services = new Map(named.map(([name, service]) => [keyOf(name), service]));

  const server = createServer(async (request, response) => {
    const service = services.get(String(request.headers[SERVICE_HEADER]));
    try {
      if (service) await service(request, response);
      else response.writeHead(403).end();
    } catch {
      response.destroy();
    }
  });
  // workerd closes its idle connections. If Node closed one just as workerd reused it, that request would fail.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { port: (server.address() as AddressInfo).port, keyOf, close: () => server.close().closeAllConnections() };
}

/** workerd sends KV's get, put and delete as those HTTP methods. KV is only a cache, so it need not outlive a runtime. */
function memoryKv(): Service {
  const values = new Map<string, Buffer>();
  return async (request, response) => {
    const [key = ""] = String(request.url).split("?");
    if (request.method === "GET") return void response.writeHead(values.has(key) ? 200 : 404).end(values.get(key));
    if (request.method === "PUT") values.set(key, await buffer(request));
    else values.delete(key);
    response.end();
  };
}

const CONTENT_TYPES: Record<string, string> = {
  ".css": "text/css; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
};

/** The built site, at the paths where Cloudflare serves it: ops/index.html is /ops/, and 404.html is /404. */
async function siteFiles(): Promise<Service> {
  const folder = packageFile((await wranglerSettings()).assets.directory);
  const names = (await readdir(folder, { recursive: true })).filter((name) => extname(name) in CONTENT_TYPES);
  const files = new Map(names.map((name) => [`/${name.replaceAll("\\", "/").replace(/(index)?\.html$/, "")}`, name]));

  return async (request, response) => {
    const [path = ""] = String(request.url).split("?");
    const name = files.get(path);
    if (!name) return void response.writeHead(404).end();
    const body = await readFile(join(folder, name));
    response.writeHead(200, {
      "Content-Type": CONTENT_TYPES[extname(name)],
      "Content-Length": body.length,
      // As in site/public/_headers: the names under /_astro/ hold a hash of their content.
      "Cache-Control": path.startsWith("/_astro/") ? "public, max-age=31536000, immutable" : "public, max-age=3600",
      "X-Content-Type-Options": "nosniff",
    });
    response.end(body);
  };
}
