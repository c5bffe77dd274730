import { command, FLAGS, parsePort } from "../command.ts";
import { variablesFor } from "../config-file.ts";
import { startDemoFleet } from "../demo/fleet.ts";
import { makeUpToken, runUntilStopped } from "../serve/run.ts";

export const demo = command({
  name: "demo",
  description: "Run a simulated fleet. Nothing is kept afterwards.",
  args: { port: FLAGS.port, host: FLAGS.host },
  async run(args) {
    const port = parsePort(args.port);
    const tokens = variablesFor({});
    const adminToken = tokens.FLEETLAMP_ADMIN_TOKEN?.trim() ?? makeUpToken();
    console.log("Starting a simulated fleet. Nothing in it is real.\n");
    const fleet = await startDemoFleet();
    await runUntilStopped({
      config: fleet.config,
      variables: { ...fleet.variables, ...tokens },
      madeUpToken: tokens.FLEETLAMP_ADMIN_TOKEN ? undefined : adminToken,
      host: args.host,
      port,
      prepare: (url) => fleet.attach({ url, adminToken }),
    }).finally(fleet.close);
  },
});
