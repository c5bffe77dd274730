import { DomainError } from "../../lib/errors.ts";
import { decodeText, readYaml, type YamlDocument, YamlError } from "../../lib/yaml.ts";

const MAX_BYTES = 256 * 1024;
const LIMITS = { maxTokens: 50_000, maxValues: 100_000 };

export type ManifestPath = readonly (string | number)[];

export const invalidManifest = (message: string) => new DomainError("invalid_manifest", message);

const tooLarge = (cause: string) => new DomainError("manifest_too_large", `${cause} Send only the workload.`);

/** Every scalar is read as text or null, so that a label such as `1.10` stays as it was written. */
export function readDocuments(bytes: Uint8Array): YamlDocument[] {
  if (bytes.length > MAX_BYTES) throw tooLarge(`The manifest is over ${MAX_BYTES / 1024} KiB.`);
  try {
    const documents = [...readYaml(tidy(decodeText(bytes)), { ...LIMITS, unquoted: (text) => text })];
    const repeated = documents.flatMap(({ ambiguities }) => ambiguities).find(({ path }) => path.length > 0);
    if (repeated) throw new YamlError({ ...repeated, message: `${repeated.message} Is a --- line missing?` });
    return documents;
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    throw error.tooLarge ? tooLarge(error.message) : invalidManifest(error.message);
  }
}

/** Pasting from a page or a chat brings no-break spaces and code fences. Line numbers are kept. */
const tidy = (text: string) => text.replaceAll("\u00A0", " ").replace(/^```\w* *$/gm, "");
