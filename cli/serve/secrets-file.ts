import { parseEnv } from "node:util";
import type { Variables } from "../../shared/config/config.ts";
import { environment } from "../config-file.ts";
import { readBytes } from "../yaml-file.ts";

/** The environment, under the values of a dotenv file. A running process's environment cannot be changed, and a file can. */
export async function variablesWith(file: string | undefined): Promise<Variables> {
  if (file === undefined) return environment;
  const values = new Map(Object.entries(parseEnv(new TextDecoder().decode(await readBytes(file)))));
  return (name) => values.get(name) ?? environment(name);
}
