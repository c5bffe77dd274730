import { readFile, stat } from "node:fs/promises";
import { describeFault, type Fault } from "../shared/config/faults.ts";
import { sortBy } from "../shared/lib/collections.ts";
import { readYaml, YamlError, type YamlProblem } from "../shared/lib/yaml.ts";
import { codeOf, UserError } from "./errors.ts";

export interface YamlFile {
  path: string;
  value: unknown;
  /** One line a fault, as `file:line:column  key message`, in the order of the file. */
  error(faults: readonly Fault[]): UserError;
}

const MAX_BYTES = 8 * 1024 * 1024;
const MAX_VALUES = 5_000_000;

/** Reads YAML or JSON. No message quotes the file, because it may hold credentials. */
export const readYamlFile = async (file: string): Promise<YamlFile> => parseYaml(await readBytes(file), file);

export async function readBytes(file: string): Promise<Uint8Array> {
  const bytes = await stat(file)
    .then(({ size }) => (size > MAX_BYTES ? undefined : readFile(file)))
    .catch((error) => {
      const cause = { ENOENT: "does not exist", EISDIR: "is a folder, not a file" }[codeOf(error) ?? ""];
      throw new UserError(`${file} ${cause ?? `cannot be read (${codeOf(error)})`}.`);
    });
  if (!bytes) throw new UserError(`${file} is larger than 8 MiB, the most that is read.`);
  return bytes;
}

export function parseYaml(source: string | Uint8Array, file: string): YamlFile {
  const report = (problems: YamlProblem[]) =>
    new UserError(
      sortBy(
        problems,
        ({ line }) => line,
        ({ column }) => column,
      )
        .map(({ line, column, message }) => `${file}:${line}:${column}  ${message}`)
        .join("\n"),
    );

  try {
    const [document, second] = readYaml(source, { unquoted: keepDigits, maxValues: MAX_VALUES });
    if (second) throw report([{ ...second.start, message: "A second document starts here. Join the two." }]);
    if (document?.ambiguities.length) throw report(document.ambiguities);
    const positionOf = ({ path }: Fault) => document?.positionOf(path) ?? { line: 1, column: 1 };
    return {
      path: file,
      value: document?.value,
      error: (faults) => report(faults.map((fault) => ({ ...positionOf(fault), message: describeFault(fault) }))),
    };
  } catch (error) {
    throw error instanceof YamlError ? report([error.problem]) : error;
  }
}

/** YAML would turn `1.10` into 1.1 and `007` into 7, so such numbers stay text. */
const keepDigits = (text: string, value: unknown) =>
  typeof value === "number" && String(value) !== text ? text : value;
