import { resolve } from "node:path";
import { command, FLAGS } from "../command.ts";
import { environment, hasToken, requireConfigFile, resolveFile } from "../config-file.ts";
import { deployFaults, trustFaults } from "../deploy/limits.ts";
import { separateSecrets } from "../deploy/secrets.ts";
import { upload } from "../deploy/upload.ts";

export const deploy = command("deploy", "Deploy to Cloudflare through wrangler.")
  .addOption(FLAGS.config())
  .option("--name <name>", "The Worker's name. Each name has its own history. (default: fleetlamp)")
  .option("--domain <host>", "A custom domain in one of the account's zones.")
  .option("--dry-run", "Check and bundle, without an account or a network.")
  .option("--outdir <folder>", "Where a dry run leaves the bundle.", ".fleetlamp/bundle")
  .action(async ({ name, domain, outdir, dryRun, ...args }) => {
    const file = await requireConfigFile(args.config);
    const settings = resolveFile(file);
    const faults = [...deployFaults(settings)];
    if (faults.length === 0 && !dryRun) faults.push(...(await trustFaults(settings)));
    if (faults.length > 0) throw file.error(faults);

    const { config, values } = separateSecrets(file.value, environment);
    console.log(`Secrets: ${Object.keys(values).join(", ") || "none"}.`);
    if (!hasToken(settings, values)) {
      console.log("With no token, the operator pages stay closed. Set FLEETLAMP_ADMIN_TOKEN to open them.");
    }
    const flags = [
      ...(name ? [`--name=${name}`] : []),
      ...(domain ? [`--domain=${domain}`] : []),
      ...(dryRun ? ["--dry-run", `--outdir=${resolve(outdir)}`] : []),
    ];
    await upload({ config, values, flags });
    if (dryRun) console.log(`Nothing was deployed. The bundle is in ${outdir}.`);
  });
