import { readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { wranglerProgram } from "../../cli/package.ts";
import { clientOf, eventually } from "../support/fleetlamp.ts";
import { runCommand, startCommand } from "../support/process.ts";
import { copyCheckout, scratchFolder } from "../support/scratch.ts";

const scratch = scratchFolder();
copyCheckout(scratch.path);
symlinkSync(resolve("node_modules"), join(scratch.path, "node_modules"));

const OFFLINE = { WRANGLER_HIDE_BANNER: "true", CLOUDFLARE_CF_FETCH_ENABLED: "false" };
const wrangler = { cwd: scratch.path, program: [process.execPath, wranglerProgram()], env: OFFLINE };
const configure = (title, secret = "${TOKEN}") =>
  scratch.write("fleetlamp.yaml", { title, tokens: [{ name: "ci", secret }] });

test("in a checkout, wrangler deploy builds and bundles the config, but not a secret written in it", async () => {
  const deploy = () => runCommand(["deploy", "--dry-run", "--outdir", ".wrangler/out"], wrangler);
  configure("Acme");
  const { code, output } = await deploy();
  expect(code, output).toBe(0);
  expect(readFileSync(join(scratch.path, ".wrangler/out/config.js"), "utf8")).toMatch(/Acme.*\$\{TOKEN\}/);

  configure("Acme", "written-plainly");
  expect(await deploy()).toMatchObject({
    code: 1,
    output: expect.stringContaining("tokens[0].secret would be bundled"),
  });
});

test("in a checkout, wrangler dev reads .dev.vars, and reloads when the config changes", async () => {
  configure("First title");
  scratch.write(".dev.vars", "TOKEN=from-dev-vars");
  const running = await startCommand(["dev", "--ip", "127.0.0.1", "--inspector-port", "0"], wrangler);
  onTestFinished(running.kill);
  const fleetlamp = clientOf(running.url, "from-dev-vars");
  expect(await fleetlamp.visit("/")).toContain("First title");
  expect(await fleetlamp.get("/api/clusters")).toMatchObject({ items: [] });

  configure("Second title");
  await eventually(async () => expect(await fleetlamp.visit("/")).toContain("Second title"), 300_000);
});
