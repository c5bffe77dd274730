import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { afterAll } from "vitest";

/** A folder that lasts as long as the test file. `write` takes text or an object, and returns the file's path. */
export function scratchFolder() {
  const path = mkdtempSync(join(tmpdir(), "fleetlamp-test-"));
  afterAll(() => rmSync(path, { recursive: true, force: true }));
  return {
    path,
    write(name, content, mode = 0o600) {
      const file = join(path, name);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content.constructor === Object ? JSON.stringify(content, null, 2) : content, { mode });
      return file;
    },
  };
}

/** A kubeconfig with one context. */
export const kubeconfigOf = (cluster, user = {}, name = "test") => ({
  "current-context": name,
  clusters: [{ name, cluster }],
  users: [{ name, user }],
  contexts: [{ name, context: { cluster: name, user: name } }],
});

const NOT_SOURCE = /^(node_modules|dist|fleetlamp\.yaml|\.(git|astro|wrangler|fleetlamp|dev\.vars))$/;

/** The working tree as a fresh clone of it would be. */
export const copyCheckout = (folder) =>
  cpSync(".", folder, { recursive: true, filter: (path) => !NOT_SOURCE.test(basename(path)) });
