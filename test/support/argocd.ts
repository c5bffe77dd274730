import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "yaml";
import { run } from "./programs.ts";

/**
 * The real notifications engine, through `argocd admin notifications`, set up by a printed manifest.
 * It wants a cluster and a repository server, and gets a loopback server that has nothing.
 */
export async function startArgoNotifications(manifest, token) {
  const folder = mkdtempSync(join(tmpdir(), "fleetlamp-argocd-"));
  const empty = createServer((_, response) => response.writeHead(404).end()).listen(0, "127.0.0.1");
  await once(empty, "listening");
  const address = `127.0.0.1:${empty.address().port}`;

  function file(name, content) {
    writeFileSync(join(folder, name), JSON.stringify(content));
    return join(folder, name);
  }

  const configMap = { ...parse(manifest), metadata: { name: "argocd-notifications-cm" } };
  const secret = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "argocd-notifications-secret" },
    data: { "fleetlamp-token": btoa(token) },
  };
  const kubeconfig = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": "empty",
    clusters: [{ name: "empty", cluster: { server: `http://${address}` } }],
    contexts: [{ name: "empty", context: { cluster: "empty", namespace: "argocd" } }],
  };
  const flags = [
    `--config=${join(folder, "argocd-config")}`,
    `--config-map=${file("config-map.yaml", configMap)}`,
    `--secret=${file("secret.yaml", secret)}`,
    `--kubeconfig=${file("kubeconfig.yaml", kubeconfig)}`,
    `--argocd-repo-server=${address}`,
    "--argocd-repo-server-plaintext",
  ];
  const notifications = (words, object, ...more) =>
    run("argocd", ["admin", "notifications", ...words, file("object.json", object), ...more, ...flags]);

  return {
    /** It exits 0 even when the delivery fails, so ask the receiver. */
    notify: (object) => notifications(["template", "notify", "fleetlamp"], object, "--recipient=fleetlamp:"),
    /** What it would send. */
    render: (object) => notifications(["template", "notify", "fleetlamp"], object, "--recipient=console:stdout"),
    /** Whether each of the trigger's conditions holds. */
    async conditions(trigger, object) {
      const table = await notifications(["trigger", "run", trigger], object);
      return [...table.matchAll(/\s(true|false)\s*$/gm)].map(([, result]) => result === "true");
    },
    async stop() {
      await once(empty.close(), "close");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
