import { copyFile, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "../errors.ts";
import { packageFile } from "../package.ts";
import { stopSignal } from "../signals.ts";
import { configModule, wranglerSettings } from "../worker-files.ts";
import { packSecrets } from "./secrets.ts";
import { runWrangler } from "./wrangler.ts";

interface Upload {
  config: unknown;
  values: object;
  /** These replace the settings of wrangler.toml. */
  overrides: object;
  /** Passed on to `wrangler deploy`. */
  flags?: string[];
}

/** Code, config and secrets go up as one version, so that new code never runs with old secrets. */
export async function upload({ config, values, overrides, flags = [] }: Upload): Promise<void> {
  const secrets = packSecrets(values);
  const { build: _, ...settings } = await wranglerSettings();
  const folder = await mkdtemp(join(tmpdir(), "fleetlamp-deploy-"));
  const staged = (name: string) => join(folder, name);
  // After Ctrl-C this process must live on to remove the secrets.
  const signal = stopSignal();
  try {
    await copyFile(packageFile(settings.main), staged("index.js"));
    await writeFile(staged("config.js"), configModule(config));
    await writeFile(staged("secrets.json"), JSON.stringify(secrets), { mode: 0o600 });
    const assets = { ...settings.assets, directory: packageFile(settings.assets.directory) };
    // Cloudflare keeps the secrets of earlier deployments, so the Worker is told how many are current.
    const vars = { ...settings.vars, FLEETLAMP_SECRETS_COUNT: String(Object.keys(secrets).length) };
    await writeFile(
      staged("wrangler.json"),
      JSON.stringify({ ...settings, main: "index.js", assets, vars, ...overrides }),
    );

    const files = ["--config", staged("wrangler.json"), "--secrets-file", staged("secrets.json")];
    const { ok } = await runWrangler(["deploy", ...files, ...flags], { signal });
    if (!ok) throw new UserError("wrangler did not finish. Its reason is above. Once that is mended, deploy again.");
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
