import { writeFile } from "node:fs/promises";
import { resolveConfig } from "../../shared/config/config.ts";
import { ConfigError, type Fault, isWithin } from "../../shared/config/faults.ts";
import { holdsSecret, mapValues, placeholdersIn } from "../../shared/config/placeholders.ts";
import { command, FLAGS } from "../command.ts";
import { findConfigFile, withStandInSecrets } from "../config-file.ts";
import { deployFaults } from "../deploy/limits.ts";
import { packageFile } from "../package.ts";
import { configModule } from "../worker-files.ts";
import type { YamlFile } from "../yaml-file.ts";

export const bundleConfig = command(
  "bundle-config",
  "Write the config module for plain wrangler. wrangler.toml runs this.",
)
  .addOption(FLAGS.config())
  .action(async (args) => {
    const file = await findConfigFile(args.config);
    const faults = file ? [...literalSecrets(file.value), ...faultsWithoutVariables(file)] : [];
    if (file && faults.length > 0) throw file.error(faults);
    await writeFile(packageFile("dist/worker/config.js"), configModule(file?.value));
  });

function literalSecrets(raw: unknown): Fault[] {
  const message =
    'would be bundled as it is. Write "${NAME}", and set NAME in .dev.vars or with "wrangler secret put".';
  const faults: Fault[] = [];
  mapValues(raw, (value, path) => {
    if (value !== null && holdsSecret(path) && placeholdersIn(value).length === 0) faults.push({ path, message });
  });
  return faults;
}

/** wrangler supplies the variables later, so an unset one is not an error here. */
function faultsWithoutVariables(file: YamlFile): Fault[] {
  try {
    const config = resolveConfig(file.value, withStandInSecrets(file));
    return process.env.WRANGLER_COMMAND === "deploy" ? [...deployFaults(config)] : [];
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    const open = placeholdersIn(file.value);
    return error.faults.filter((fault) => !open.some(({ path }) => isWithin(path, fault.path)));
  }
}
