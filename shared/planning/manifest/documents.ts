import { DomainError } from "../../lib/errors.ts";
import { decodeText, readYaml, type YamlDocument, YamlError } from "../../lib/yaml.ts";

/** Only one document is held in memory at a time, so a chart may be as long as a request's body. */
const LIMITS = { maxTokens: 250_000, maxValues: 1_000_000 };

/** A scalar that kubectl reads as a number or a boolean. Its text is kept, so that a label such as `1.10` is not lost. */
export class Unquoted {
  constructor(
    readonly text: string,
    readonly value: number | boolean,
  ) {}
}

export const invalidManifest = (message: string) => new DomainError("invalid_manifest", message);

/** Each scalar in a document's value is text, `Unquoted` or null. */
export function* readDocuments(source: string | Uint8Array): Generator<YamlDocument> {
  try {
    const text = typeof source === "string" ? source : decodeText(source);
    yield* readYaml(tidy(text), { ...LIMITS, unquoted: asKubectlReads });
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    if (error.tooLarge) throw new DomainError("manifest_too_large", `${error.message} Send only the workloads.`);
    throw invalidManifest(error.message);
  }
}

/** Pasting from a page or a chat brings no-break spaces and code fences. Line numbers are kept. */
const tidy = (text: string) => text.replaceAll("\u00A0", " ").replace(/^```\w* *$/gm, "");

const TRUE = /^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;

/** kubectl reads YAML 1.1, in which `on` is true, `0644` is octal and `1_000` is a number. */
function asKubectlReads(text: string): string | Unquoted {
  if (TRUE.test(text) || FALSE.test(text)) return new Unquoted(text, TRUE.test(text));
  if (!/^[-+.\d]/.test(text)) return text;
  const value = Number(text.replaceAll("_", "").replace(/^0(?=[0-7]+$)/, "0o"));
  return Number.isFinite(value) ? new Unquoted(text, value) : text;
}
