#!/usr/bin/env node
import { defineCommand, runMain } from "citty";
import { description, version } from "../package.json";

// Each is loaded when it is used: the Workers runtime and the Kubernetes client take a second to import.
const subCommands = {
  init: async () => (await import("./commands/init.ts")).init,
  manifest: async () => (await import("./commands/manifest.ts")).manifest,
  deploy: async () => (await import("./commands/deploy.ts")).deploy,
  schema: async () => (await import("./commands/schema.ts")).schema,
  "bundle-config": async () => (await import("./commands/bundle-config.ts")).bundleConfig,
};

await runMain(defineCommand({ meta: { name: "fleetlamp", version, description }, subCommands }));
