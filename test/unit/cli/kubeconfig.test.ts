import { delimiter, join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { findContext } from "../../../cli/kube/context.ts";
import { loadKubeconfig } from "../../../cli/kube/kubeconfig.ts";
import { kubeconfigOf, scratchFolder } from "../../support/scratch.ts";

const scratch = scratchFolder();
afterEach(() => vi.unstubAllEnvs());

async function current(content) {
  const kubeconfig = await loadKubeconfig(scratch.write("kube/config", content));
  return findContext(kubeconfig, kubeconfig.getCurrentContext());
}

const PLAIN = `current-context: "2024"
clusters:
  - { name: 東京, cluster: { server: "https://eu.test" } }
users:
  - { name: me, user: { token: "0123" } }
contexts:
  - { name: "2024", context: { cluster: 東京, user: me } }
`;

test.each([
  ["CRLF and a byte-order mark", `\uFEFF${PLAIN.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\uFEFF${PLAIN}`, "utf16le")],
  ["JSON", parse(PLAIN)],
  ["numbers where text is meant", PLAIN.replace(/"(\d+)"/g, "$1")],
  ["anchors", PLAIN.replace("name: 東京", "name: &name 東京").replace("cluster: 東京", "cluster: *name")],
  ["empty keys", `${PLAIN.replace('"0123"', '"0123", exec: , as: ')}preferences:\n`],
  ["a trailing slash", PLAIN.replace("eu.test", "eu.test/")],
  ["a server with no scheme", PLAIN.replace("https://", "")],
  ["a token that ends in a newline", PLAIN.replace("0123", "0123\\n")],
])("a kubeconfig with %s reads the same", async (_, content) => {
  const expected = await current(PLAIN);
  expect(expected).toMatchObject({ cluster: { server: "https://eu.test" }, user: { token: "0123" } });
  expect(await current(content)).toEqual(expected);
});

test("files are found beside the kubeconfig, and a bare command on PATH", async () => {
  const { cluster, user } = await current(
    kubeconfigOf(
      { server: "https://eu.test", "certificate-authority": "ca.crt" },
      { exec: { command: "./bin/login", env: null } },
    ),
  );
  expect([cluster["certificate-authority"], user.exec.command]).toEqual(
    ["ca.crt", "bin/login"].map((name) => join(scratch.path, "kube", name)),
  );
  expect((await current(kubeconfigOf({ server: "eu.test" }, { exec: { command: "aws" } }))).user.exec.command).toBe(
    "aws",
  );
});

test("in KUBECONFIG the first file to define a name wins, and a missing file is passed over", async () => {
  const files = [
    join(scratch.path, "absent"),
    scratch.write("first", kubeconfigOf({ server: "https://first.test" }, {}, "a")),
    scratch.write("second", kubeconfigOf({ server: "https://second.test" }, {}, "a")),
    scratch.write("third", kubeconfigOf({ server: "https://third.test" }, {}, "b")),
  ];
  vi.stubEnv("KUBECONFIG", files.join(delimiter));
  const kubeconfig = await loadKubeconfig(undefined);
  expect(kubeconfig.getCurrentContext()).toBe("a");
  expect(kubeconfig.clusters.map(({ server }) => server)).toEqual(["https://first.test", "https://third.test"]);
});

test("with no kubeconfig there is no cluster to fall back on", async () => {
  vi.stubEnv("KUBECONFIG", join(scratch.path, "absent"));
  await expect(loadKubeconfig(undefined)).rejects.toThrow("There is no kubeconfig at");
});

test("a malformed kubeconfig is reported with its line", async () => {
  await expect(current("users:\n  - user: { token: a }\n")).rejects.toThrow("config:2:5  users[0].name is missing");
});
