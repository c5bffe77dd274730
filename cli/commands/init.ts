import { writeFile } from "node:fs/promises";
import { dirname, relative, resolve } from "node:path";
import * as z from "zod";
import { configFaults, wording } from "../../shared/config/faults.ts";
import { plural } from "../../shared/lib/text.ts";
import { command, FLAGS } from "../command.ts";
import { DEFAULT_CONFIG } from "../config-file.ts";
import { codeOf, UserError } from "../errors.ts";
import { kubeconfigPaths, loadKubeconfig } from "../kube/kubeconfig.ts";
import { packageFile } from "../package.ts";
import { starterConfig } from "../starter-config.ts";
import { readYamlFile } from "../yaml-file.ts";

export const init = command("init", "Write a commented fleetlamp.yaml.")
  .addOption(FLAGS.config())
  .addOption(FLAGS.kubeconfig())
  .option("--paralus <file>", "A Paralus CLI config, usually ~/.paralus/cli/config.json.")
  .option("--force", "Replace the file if it exists.")
  .action(async ({ config: file = DEFAULT_CONFIG, kubeconfig, paralus, force }) => {
    const contexts = kubeconfigPaths(kubeconfig).length > 0 ? (await loadKubeconfig(kubeconfig)).contexts : [];
    const text = starterConfig({
      schema: relative(dirname(resolve(file)), packageFile("fleetlamp.schema.json")).replaceAll("\\", "/"),
      contexts: contexts.map(({ name }) => name),
      paralus: paralus === undefined ? undefined : await readParalusConfig(paralus),
    });
    await writeFile(file, text, { flag: force ? "w" : "wx" }).catch((error) => {
      if (codeOf(error) === "EEXIST") throw new UserError(`${file} already exists. Pass --force to replace it.`);
      throw new UserError(`${file} cannot be written (${codeOf(error)}).`);
    });

    console.log(`Wrote ${file}, with ${plural(contexts.length, "cluster")} from the kubeconfig.`);
    if (paralus) console.log(`Set PARALUS_API_KEY and PARALUS_API_SECRET to api_key and api_secret from ${paralus}.`);
    console.log('Choose in it what to publish. Then run "fleetlamp doctor" and "fleetlamp serve".');
  });

const ParalusCliConfig = z.object({ rest_endpoint: z.string().trim().min(1), project: z.string().nullish() });

async function readParalusConfig(path: string) {
  const file = await readYamlFile(path);
  const { data, error } = ParalusCliConfig.safeParse(file.value, { error: wording });
  if (error) throw file.error(configFaults(error.issues));
  return { url: data.rest_endpoint.replace(/^(?!https?:\/\/)/, "https://"), project: data.project || "default" };
}
