import { command, FLAGS, originOf } from "../command.ts";
import { variablesFor } from "../config-file.ts";
import { startDemoFleet } from "../demo/fleet.ts";
import { makeUpToken, runUntilStopped } from "../serve/run.ts";

export const demo = command("demo", "Run a simulated fleet. Nothing is kept afterwards.")
  .addOption(FLAGS.port())
  .addOption(FLAGS.host())
  .action(async ({ host, port }) => {
    const tokens = variablesFor({});
    const adminToken = tokens.FLEETLAMP_ADMIN_TOKEN?.trim() ?? makeUpToken();
    console.log("Starting a simulated fleet. Nothing in it is real, and nothing is kept.\n");
    const fleet = await startDemoFleet({ url: port === 0 ? undefined : originOf(host, port) });
    const served = {
      config: fleet.config,
      variables: { ...fleet.variables, ...tokens },
      madeUpToken: tokens.FLEETLAMP_ADMIN_TOKEN ? undefined : adminToken,
    };
    await runUntilStopped(served, { host, port, prepare: (url) => fleet.attach({ url, adminToken }) }).finally(
      fleet.close,
    );
  });
