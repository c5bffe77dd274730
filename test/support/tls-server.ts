import { once } from "node:events";
import { mkdtempSync, readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { createCredentials } from "./control-plane/credentials.ts";

/** An https server on loopback with a CA of its own, to stand where an API server would. */
export async function listenWithTls(cwd, listener) {
  const { ca, flags } = await createCredentials(mkdtempSync(join(cwd, "tls-")));
  const [cert, key] = [flags["tls-cert-file"], flags["tls-private-key-file"]].map((file) => readFileSync(file));
  const server = createServer({ cert, key, keepAliveTimeout: 60_000 }, listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  return { url: `https://127.0.0.1:${server.address().port}`, ca, close: () => server.close().closeAllConnections() };
}
