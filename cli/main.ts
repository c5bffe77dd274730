#!/usr/bin/env node
import { stripVTControlCharacters } from "node:util";
import { defineCommand, renderUsage, runMain } from "citty";
import { description, version } from "../package.json";

// Each is loaded when it is used: the Workers runtime and the Kubernetes client take a second to import.
const subCommands = {
  demo: async () => (await import("./commands/demo.ts")).demo,
  serve: async () => (await import("./commands/serve.ts")).serve,
  init: async () => (await import("./commands/init.ts")).init,
  doctor: async () => (await import("./commands/doctor.ts")).doctor,
  manifest: async () => (await import("./commands/manifest.ts")).manifest,
  deploy: async () => (await import("./commands/deploy.ts")).deploy,
  export: async () => (await import("./commands/backup.ts")).exportBackup,
  import: async () => (await import("./commands/backup.ts")).importBackup,
  schema: async () => (await import("./commands/schema.ts")).schema,
  "bundle-config": async () => (await import("./commands/bundle-config.ts")).bundleConfig,
};

/** citty drops the flags that come before a command. With no command, the demo runs. */
function commandFirst(words: string[]): string[] {
  if (words.includes("--version")) return ["--version"];
  if (words[0] && !words[0].startsWith("-")) return words;
  const index = words.findIndex((word) => Object.hasOwn(subCommands, word));
  if (index >= 0) return [...words.slice(index, index + 1), ...words.toSpliced(index, 1)];
  return words.some((word) => /^(--help|-h|-v)$/.test(word)) ? words : ["demo", ...words];
}

// A reader such as `head` may close the pipe early.
process.stdout.on("error", () => undefined);

await runMain(defineCommand({ meta: { name: "fleetlamp", version, description }, subCommands }), {
  rawArgs: commandFirst(process.argv.slice(2)),
  async showUsage(command, parent) {
    const usage = await renderUsage(command, parent);
    console.log(process.stdout.isTTY ? usage : stripVTControlCharacters(usage));
  },
});
