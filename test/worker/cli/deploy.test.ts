import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { separateSecrets } from "../../../cli/deploy/secrets.ts";
import { upload } from "../../../cli/deploy/upload.ts";
import { startRuntime } from "../../../cli/runtime.ts";
import { clientOf } from "../../support/fleetlamp.ts";
import { runCommand } from "../../support/process.ts";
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

/** Records what it is given, and exits with `code`. */
function fakeWrangler(code) {
  const record = join(cwd, "upload.json");
  const program = scratch.write(
    "wrangler.cjs",
    `const fs = require("fs"), path = require("path");
    const file = (flag) => process.argv[process.argv.indexOf(flag) + 1];
    const read = (name) => JSON.parse(fs.readFileSync(name, "utf8"));
    const folder = path.dirname(file("--config"));
    const seen = { folder, args: process.argv.slice(2), settings: read(file("--config")), secrets: read(file("--secrets-file")) };
    fs.writeFileSync(${JSON.stringify(record)}, JSON.stringify(seen));
    process.exit(${code});`,
  );
  return { program, received: () => JSON.parse(readFileSync(record, "utf8")) };
}

test("more values than a Worker has slots reach it, past the leftovers of an earlier deployment", async () => {
  const names = Array.from({ length: 200 }, (_, index) => `TOKEN_${index}`);
  const raw = { tokens: names.map((name) => ({ name, secret: `\${${name}}` })) };
  const variables = (name) => (names.includes(name) ? name.padEnd(200, "x") : undefined);
  const { config, values } = separateSecrets(raw, variables);
  const wrangler = fakeWrangler(0);
  await upload({ config, values, flags: ["--name=status"] }, wrangler.program);

  const { args, settings, secrets, folder } = wrangler.received();
  expect([args[0], args.at(-1), existsSync(folder)]).toEqual(["deploy", "--name=status", false]);
  expect(settings.compatibility_flags).toContain("global_fetch_strictly_public");
  expect(settings).not.toHaveProperty("build");
  expect(Object.keys(secrets)).toHaveLength(9);

  const runtime = await startRuntime({
    config,
    variables: { FLEETLAMP_SECRETS_9: "left over", ...secrets, ...settings.vars },
  });
  onTestFinished(runtime.close);
  expect((await clientOf(runtime.url, variables("TOKEN_199")).request("GET", "/api/clusters")).status).toBe(200);
});

test("when wrangler fails, deploy fails and the secrets are removed from the disk", async () => {
  const wrangler = fakeWrangler(1);
  await expect(upload({ config: {}, values: {}, flags: [] }, wrangler.program)).rejects.toThrow(
    "wrangler did not finish",
  );
  expect(existsSync(wrangler.received().folder)).toBe(false);
});
