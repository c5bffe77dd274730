import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { makeDeployment, makeNamespace } from "../../cli/demo/objects.ts";
import { version } from "../../package.json";
import { startControlPlane } from "../support/control-plane.ts";
import { clientOf, eventually } from "../support/fleetlamp.ts";
import { runCommand, startCommand } from "../support/process.ts";
import { run } from "../support/programs.ts";
import { copyCheckout, scratchFolder } from "../support/scratch.ts";

const scratch = scratchFolder();

/** Gives the options that run the installed command, in a folder that holds nothing else. */
async function install(name, source) {
  const cwd = join(scratch.path, name);
  mkdirSync(cwd);
  await run("npm", ["install", "--prefix", cwd, "--no-audit", "--no-fund", "--prefer-offline", source]);
  return { cwd, program: [join(cwd, "node_modules/.bin/fleetlamp")] };
}

async function start(args, installed) {
  const running = await startCommand(args, installed);
  onTestFinished(running.kill);
  return clientOf(running.url, running.token);
}

async function expectDemoToRun(installed) {
  const demo = await start(["demo"], installed);
  await eventually(async () => expect((await demo.visit("/api/status")).components.length).toBeGreaterThan(3));
  const [stylesheet] = /\/_astro\/[^"]+\.css/.exec(await demo.visit("/"));
  expect(await demo.visit(stylesheet)).toContain("{");
}

describe("installed from a tarball", () => {
  let installed;
  beforeAll(async () => {
    await run("npm", ["pack", "--pack-destination", scratch.path]);
    installed = await install("tarball", join(scratch.path, `fleetlamp-${version}.tgz`));
  });

  test("it runs the demo", () => expectDemoToRun(installed));

  test("it serves a real cluster", async () => {
    const plane = await startControlPlane();
    onTestFinished(plane.stop);
    await plane.apply(makeNamespace("shop"), makeDeployment("checkout", { namespace: "shop" }));
    await plane.kubectl(["-n", "shop", "annotate", "deployment", "checkout", "fleetlamp/component=Checkout"]);
    const fleetlamp = await start(["serve", "--kubeconfig", plane.kubeconfig], installed);
    await eventually(async () => expect(await fleetlamp.statusOf("checkout")).toBe("operational"));
  });

  test("it writes a config, and deploys it as a dry run", async () => {
    expect(await runCommand(["init", "--config", "new.yaml"], installed)).toMatchObject({ code: 0 });
    const { code, output } = await runCommand(["deploy", "--dry-run", "--config", "new.yaml"], installed);
    expect(code, output).toBe(0);
    expect(readdirSync(join(installed.cwd, ".fleetlamp/bundle"))).toEqual(
      expect.arrayContaining(["index.js", "config.js"]),
    );
  });
});

test("installed from a git URL, it builds itself and runs the demo", async () => {
  // The working tree, not the last commit, is what is under test.
  const repository = join(scratch.path, "repository");
  copyCheckout(repository);
  const git = (...args) =>
    run("git", ["-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.com", ...args]);
  await git("init");
  await git("add", ".");
  await git("commit", "--no-gpg-sign", "--message", "Snapshot");
  await expectDemoToRun(await install("git", `git+${pathToFileURL(repository)}`));
});
