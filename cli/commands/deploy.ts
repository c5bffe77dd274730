import { resolve } from "node:path";
import { command, FLAGS } from "../command.ts";
import { environment, hasToken, requireConfigFile, resolveFile } from "../config-file.ts";
import { deployFaults, trustFaults } from "../deploy/limits.ts";
import { separateSecrets } from "../deploy/secrets.ts";
import { upload } from "../deploy/upload.ts";
import { UserError } from "../errors.ts";

export const deploy = command("deploy", "Deploy to Cloudflare through wrangler.")
  .addOption(FLAGS.config())
  .option("--name <name>", "The Worker's name. Each name has its own history.", "fleetlamp")
  .option("--domain <host>", "A custom domain in one of the account's zones. Later deployments keep it.")
  .option("--replace-dns", "Take the domain even if it has a DNS record, or belongs to another Worker.")
  .option("--dry-run", "Check and bundle, without an account or a network.")
  .option("--outdir <folder>", "Where a dry run leaves the bundle.", ".fleetlamp/bundle")
  .action(async ({ name, domain, replaceDns = false, outdir, dryRun, ...args }) => {
    if (!/^[a-z\d_][a-z\d_-]*$/.test(name))
      throw new UserError("--name may hold only lower-case letters, digits, hyphens and underscores.");
    if (domain && /[/*:\s]/.test(domain))
      throw new UserError("--domain must be a DNS name alone, like status.example.com.");
    const file = await requireConfigFile(args.config);
    const settings = resolveFile(file);
    const faults = [...deployFaults(settings)];
    if (faults.length === 0 && !dryRun) faults.push(...(await trustFaults(settings)));
    if (faults.length > 0) throw file.error(faults);

    const { config, values } = separateSecrets(file.value, environment);
    console.log(`Secrets: ${Object.keys(values).join(", ") || "none"}.`);
    if (!hasToken(settings, values) && !settings.signIn) {
      console.log("With no token, the operator pages stay closed. Set FLEETLAMP_ADMIN_TOKEN to open them.");
    }
    const withAgents = settings.clusters.filter(({ agent }) => agent).map((cluster) => cluster.name);
    if (withAgents.length > 0) {
      console.log(`Read through an agent: ${withAgents.join(", ")}. Each is unknown until its agent connects.`);
      console.log('"fleetlamp manifest agent" prints one to install. Those that are running reconnect by themselves.');
    }
    if (dryRun) {
      await upload({ config, values, overrides: { name }, flags: ["--dry-run", `--outdir=${resolve(outdir)}`] });
      console.log(`Nothing was deployed. The bundle is in ${outdir}.`);
      return;
    }
    // Loaded here, because its HTTP client would slow the start of every other command.
    const { publish } = await import("../deploy/publish.ts");
    await publish({ config, values, worker: name, domain, replaceDns });
  });
