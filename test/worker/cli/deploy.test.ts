import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startFakeCloudflare } from "../../support/cloudflare.ts";
import { clientOf } from "../../support/fleetlamp.ts";
import { runCommand } from "../../support/process.ts";
import { startRuntime } from "../../support/runtime.ts";
import { scratchFolder } from "../../support/scratch.ts";

const scratch = scratchFolder();
const cwd = scratch.path;

const textIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((file) => statSync(file).isFile())
    .map((file) => readFileSync(file, "utf8"))
    .join("\n");

test("a dry run bundles the config, and no secret is in the bundle, the site or the output", async () => {
  scratch.write(
    "fleetlamp.yaml",
    `title: Bundled title
clusters: [{ name: eu, url: https://k8s.example.com, token: "\${EU_TOKEN}", headers: { Key: MARKER-written } }]
notify: [{ type: slack, url: https://hooks.example.com/MARKER-url }]`,
  );
  const logs = join(cwd, "logs");
  const env = { WRANGLER_LOG_PATH: logs, EU_TOKEN: "MARKER-variable", FLEETLAMP_ADMIN_TOKEN: "MARKER-admin" };
  const { code, output } = await runCommand(["deploy", "--dry-run"], { cwd, env });
  expect(code, output).toBe(0);
  expect(output).toMatch(/COLLECTOR.*JOURNAL.*PROBER.*CACHE/s);

  const bundle = textIn(join(cwd, ".fleetlamp/bundle"));
  expect(["Bundled title", "${EU_TOKEN}"].filter((text) => !bundle.includes(text))).toEqual([]);
  expect([bundle, textIn("dist/site"), textIn(logs), output].filter((text) => text.includes("MARKER-"))).toEqual([]);
});

test("a cluster that a Worker cannot reach is refused before wrangler runs", async () => {
  const config = scratch.write("private.yaml", "clusters:\n  - { name: eu, context: eu }");
  expect(await runCommand(["deploy", "--dry-run", "--config", config], { cwd })).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("private.yaml:2:17  clusters[0].context needs a kubeconfig"),
  });
});

/** An account of its own, and the real wrangler to deploy to it. */
async function account(name, config = {}, variables = {}) {
  const cloudflare = await startFakeCloudflare();
  onTestFinished(cloudflare.stop);
  const folder = dirname(scratch.write(`${name}/fleetlamp.yaml`, config));
  const temporary = dirname(scratch.write(`${name}/tmp/kept`, ""));
  const env = { ...cloudflare.env, ...variables, TMPDIR: temporary, WRANGLER_LOG_PATH: join(folder, "logs") };
  const deploy = (...flags) => runCommand(["deploy", ...flags], { cwd: folder, env });
  return { cloudflare, deploy, folder };
}

test("after a first deployment that failed, the next one binds the namespace that it left", async () => {
  const names = Array.from({ length: 200 }, (_, index) => `TOKEN_${index}`);
  const variables = Object.fromEntries(names.map((name) => [name, `MARKER-${name}`.padEnd(200, "x")]));
  const config = { tokens: names.map((name) => ({ name, secret: `\${${name}}` })) };
  const { cloudflare, deploy, folder } = await account("again", config, variables);
  cloudflare.isFree = true;
  expect(await deploy()).toMatchObject({ code: 1, stderr: expect.stringMatching(/100328.*did not finish/s) });
  const left = cloudflare.namespaces.at(-1);
  expect(left.title).toBe("fleetlamp-cache");

  cloudflare.isFree = false;
  const { code, output } = await deploy();
  expect(code, output).toBe(0);
  const { bindings, compatibility_flags } = cloudflare.worker.metadata;
  expect(bindings).toContainEqual({ type: "kv_namespace", name: "CACHE", namespace_id: left.id });
  expect(compatibility_flags).toContain("global_fetch_strictly_public");
  expect(cloudflare.worker.workersDev).toBe(true);
  expect(textIn(folder)).not.toMatch(/MARKER-/);

  // More values than a Worker has slots reach it, past the leftovers of an earlier deployment.
  const uploaded = Object.fromEntries(bindings.flatMap(({ name, text }) => (text ? [[name, text]] : [])));
  expect(uploaded.FLEETLAMP_SECRETS_COUNT).toBe("9");
  const runtime = await startRuntime({ config, variables: { FLEETLAMP_SECRETS_9: "left over", ...uploaded } });
  onTestFinished(runtime.close);
  expect((await clientOf(runtime.url, variables.TOKEN_199).request("GET", "/api/clusters")).status).toBe(200);
});

test("a domain's DNS record is replaced only when asked, and a later deployment leaves workers.dev off", async () => {
  const { cloudflare, deploy } = await account("domain");
  cloudflare.worker = { workersDev: true, domains: [] };
  cloudflare.dnsRecords = ["status.example.com"];
  expect(await deploy("--domain", "status.example.com")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/already has a DNS record.*--replace-dns/),
  });
  expect(cloudflare).toMatchObject({ dnsRecords: ["status.example.com"], worker: { workersDev: true, domains: [] } });

  const moved = { dnsRecords: [], worker: { workersDev: false, domains: ["status.example.com"] } };
  expect(await deploy("--domain", "status.example.com", "--replace-dns")).toMatchObject({ code: 0 });
  expect(cloudflare).toMatchObject(moved);
  expect(await deploy()).toMatchObject({ code: 0 });
  expect(cloudflare).toMatchObject(moved);
});

test("with no credentials, deploy says how to sign in", async () => {
  const { deploy } = await account("anonymous", {}, { CLOUDFLARE_API_TOKEN: "" });
  expect(await deploy()).toMatchObject({ code: 1, stderr: expect.stringContaining("not signed in to Cloudflare") });
});
