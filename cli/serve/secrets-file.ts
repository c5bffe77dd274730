import { parseEnv } from "node:util";
import type { Variables } from "../../shared/config/config.ts";
import { decodeText, YamlError } from "../../shared/lib/yaml.ts";
import { environment } from "../config-file.ts";
import { UserError } from "../errors.ts";
import { readBytes } from "../yaml-file.ts";

const ASSIGNMENT = /^(?:export\s+)?(\w+)\s*=\s*(.*)$/;
const QUOTED = /^(["'`])(?:(?!\1).)*\1\s*(?:#.*)?$/;
const UNQUOTED = /^(?!["'`])[^#]*(?:\s#.*)?$/;

/** The environment, under the values of a dotenv file. A running process's environment cannot be changed, and a file can. */
export async function variablesWith(file: string | undefined): Promise<Variables> {
  if (file === undefined) return environment;
  const values = parseSecrets(await readBytes(file), file);
  return (name) => values.get(name) ?? environment(name);
}

/**
 * Node's parser is given one checked line at a time. Given the whole file, Node 20 loses the line after an indented
 * comment or a faulty line, and a secret that was meant to be replaced would go on working. No message quotes the file.
 */
function parseSecrets(bytes: Uint8Array, file: string): Map<string, string> {
  const values = new Map<string, string>();
  for (const [index, line] of linesOf(bytes, file).entries()) {
    if (line === "" || line.startsWith("#")) continue;
    const place = `${file}:${index + 1}`;
    const [, name, value = ""] = ASSIGNMENT.exec(line) ?? [];
    if (name === undefined) throw new UserError(`${place}  This line is not NAME=value, or a comment.`);
    if (!QUOTED.test(value) && !UNQUOTED.test(value))
      throw new UserError(`${place}  The value would be cut short. Put all of it in one pair of quotes, on one line.`);
    values.set(name, parseEnv(`${name}=${value}\n`)[name] ?? "");
  }
  return values;
}

function linesOf(bytes: Uint8Array, file: string): string[] {
  try {
    const lines = decodeText(bytes).split(/\r\n?|\n/);
    return lines.map((line) => line.trim());
  } catch (error) {
    throw error instanceof YamlError ? new UserError(`${file}  ${error.problem.message}`) : error;
  }
}
