import { resolve } from "node:path";
import { command, FLAGS, parsePort } from "../command.ts";
import { hasToken } from "../config-file.ts";
import { claimDataFolder } from "../serve/claims.ts";
import { loadFleet } from "../serve/fleet.ts";
import { makeUpToken, runUntilStopped } from "../serve/run.ts";

export const serve = command({
  name: "serve",
  description: "Serve real clusters from this machine.",
  args: FLAGS,
  async run(args) {
    const port = parsePort(args.port);
    const { raw, config, variables, bridge } = await loadFleet(args);
    const madeUpToken = hasToken(config, variables) ? undefined : makeUpToken();
    const release = await claimDataFolder(args.data);
    await runUntilStopped({
      config: raw,
      variables,
      bridge,
      madeUpToken,
      host: args.host,
      port,
      dataDir: resolve(args.data),
    }).finally(release);
  },
});
