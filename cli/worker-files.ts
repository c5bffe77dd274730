import { readFile } from "node:fs/promises";
import { parse } from "smol-toml";
import * as z from "zod";
import { packageFile } from "./package.ts";

const WranglerSettings = z.looseObject({
  main: z.string(),
  compatibility_date: z.string(),
  compatibility_flags: z.array(z.string()),
  assets: z.looseObject({ directory: z.string(), binding: z.string(), run_worker_first: z.array(z.string()) }),
  durable_objects: z.looseObject({ bindings: z.array(z.looseObject({ name: z.string(), class_name: z.string() })) }),
  vars: z.looseObject({}).optional(),
});

/** wrangler.toml is the one description of the Worker, wherever it runs. */
export const wranglerSettings = async () =>
  WranglerSettings.parse(parse(await readFile(packageFile("wrangler.toml"), "utf8")));

/** The module that the Worker imports as ./config.js. Its placeholders are still in it. */
export const configModule = (raw: unknown): string =>
  `export default JSON.parse(${JSON.stringify(JSON.stringify(raw ?? {}))});\n`;
