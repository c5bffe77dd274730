import { resolve } from "node:path";
import { command, FLAGS } from "../command.ts";
import { hasToken } from "../config-file.ts";
import { lockDataFolder } from "../serve/data-lock.ts";
import { loadFleet } from "../serve/fleet.ts";
import { makeUpToken, runUntilStopped } from "../serve/run.ts";

export const serve = command("serve", "Serve real clusters from this machine.")
  .addOption(FLAGS.config())
  .addOption(FLAGS.kubeconfig())
  .addOption(FLAGS.port())
  .addOption(FLAGS.host())
  .addOption(FLAGS.data())
  .action(async (args) => {
    const { raw, config, variables, bridge } = await loadFleet(args);
    const madeUpToken = hasToken(config, variables) ? undefined : makeUpToken();
    const release = await lockDataFolder(args.data);
    await runUntilStopped({
      config: raw,
      variables,
      bridge,
      madeUpToken,
      host: args.host,
      port: args.port,
      trustedProxies: config.trustedProxies,
      dataDir: resolve(args.data),
    }).finally(release);
  });
