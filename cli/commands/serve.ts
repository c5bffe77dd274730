import { resolve } from "node:path";
import { command, FLAGS } from "../command.ts";
import { hasToken } from "../config-file.ts";
import { lockDataFolder } from "../serve/data-lock.ts";
import { loadFleet } from "../serve/fleet.ts";
import { makeUpToken, runUntilStopped, type Served } from "../serve/run.ts";
import { variablesWith } from "../serve/secrets-file.ts";

export const serve = command("serve", "Serve real clusters from this machine. SIGHUP reloads the config.")
  .addOption(FLAGS.config())
  .addOption(FLAGS.kubeconfig())
  .option("--secrets <file>", "NAME=value lines that add to the environment, and are read again on a reload.")
  .addOption(FLAGS.port())
  .addOption(FLAGS.host())
  .addOption(FLAGS.data())
  .action(async (args) => {
    const ownToken = makeUpToken();
    // A file that has gone missing must fail a reload, and not make it fall back on the current context.
    let configFile = args.config;

    async function load(): Promise<Served> {
      const fleet = await loadFleet({ ...args, config: configFile }, await variablesWith(args.secrets));
      const { raw, config, variables, bridge, unusable } = fleet;
      configFile = fleet.configFile;
      if (unusable) console.error(`${unusable}\nUntil that is mended, such a cluster is shown as unreachable.`);
      const madeUpToken = hasToken(config, variables) ? undefined : ownToken;
      return { config: raw, variables, bridge, madeUpToken, trustedProxies: config.trustedProxies };
    }

    const first = await load();
    const release = await lockDataFolder(args.data);
    const { host, port } = args;
    await runUntilStopped(first, { host, port, dataDir: resolve(args.data), reload: load }).finally(release);
  });
