import {
  type Document,
  isAlias,
  isCollection,
  isNode,
  isPair,
  isScalar,
  Lexer,
  LineCounter,
  parseAllDocuments,
} from "yaml";
import { sumBy } from "../../lib/collections.ts";
import { DomainError } from "../../lib/errors.ts";

const MAX_BYTES = 256 * 1024;
const MAX_TOKENS = 50_000;
const MAX_VALUES = 100_000;
const MAX_ALIASES = 1000;

export type ManifestPath = readonly (string | number)[];

/** Every scalar in `value` is text or null, so that a label such as `1.10` stays as it was written. */
export interface ManifestDocument {
  value: unknown;
  lineOf(path: ManifestPath): number;
}

export const invalidManifest = (message: string) => new DomainError("invalid_manifest", message);

const tooLarge = (cause: string) =>
  new DomainError("manifest_too_large", `The manifest ${cause}. Send only the workload.`);

/** Reads YAML, and so JSON too. */
export function readDocuments(bytes: Uint8Array): ManifestDocument[] {
  if (bytes.length > MAX_BYTES) throw tooLarge(`is over ${MAX_BYTES / 1024} KiB`);
  const text = tidy(decode(bytes));
  // What parsing costs in memory follows the number of tokens, and not of bytes.
  if (Array.from(new Lexer().lex(text)).length > MAX_TOKENS) throw tooLarge(`has over ${MAX_TOKENS} YAML tokens`);

  const lineCounter = new LineCounter();
  const lineAt = (offset = 0) => lineCounter.linePos(offset).line;
  const refuse = (offset: number | undefined, cause: string) =>
    invalidManifest(`Line ${lineAt(offset)}: ${explain(text.split("\n")[lineAt(offset) - 1] ?? "") ?? cause}`);

  const documents = parseAllDocuments(text, {
    schema: "failsafe",
    customTags: ["null"],
    merge: true,
    stringKeys: true,
    // The parser's own check takes quadratic time.
    uniqueKeys: false,
    prettyErrors: false,
    lineCounter,
  });
  const inspect = inspector(refuse);
  return documents.map((document) => {
    const [error] = document.errors;
    if (error) throw refuse(error.pos[0], `this is not valid YAML or JSON. ${error.message}.`);
    inspect(document.contents);
    try {
      return { value: document.toJS({ maxAliasCount: -1 }), lineOf: (path) => lineAt(offsetOf(document, path)) };
    } catch (cause) {
      throw refuse(document.range[0], `this document cannot be read. ${cause instanceof Error ? cause.message : ""}.`);
    }
  });
}

/** Windows PowerShell saves redirected output as UTF-16. The decoder drops a byte-order mark. */
function decode(bytes: Uint8Array): string {
  const mark = bytes.slice(0, 2).join();
  return new TextDecoder(mark === "255,254" ? "utf-16le" : mark === "254,255" ? "utf-16be" : "utf-8").decode(bytes);
}

/** Pasting from a page or a chat brings no-break spaces and code fences. Line numbers are kept. */
const tidy = (text: string) =>
  text
    .replace(/\r\n?/g, "\n")
    .replaceAll("\u00A0", " ")
    .replace(/^```\w* *$/gm, "");

function explain(line: string): string | undefined {
  if (line.includes("{{")) return "this is a template. Render it first, for example with helm template.";
  return /^\s*\/[/*]/.test(line) ? "a comment must start with #." : undefined;
}

/** Refuses repeated keys, and measures what aliases and merges would expand to before anything is expanded. */
function inspector(refuse: (offset: number | undefined, cause: string) => Error) {
  const anchored = new Map<string, number>();
  let total = 0;
  let aliases = 0;

  return function sizeOf(node: unknown): number {
    if (isPair(node)) return sizeOf(node.key) + sizeOf(node.value);
    if (!isNode(node)) return 0;
    const own = isAlias(node) ? anchored.get(node.source) : 1;
    if (own === undefined) throw refuse(node.range?.[0], `the alias ${node} does not follow a complete anchor.`);
    if (isAlias(node) && ++aliases > MAX_ALIASES)
      throw refuse(node.range?.[0], `over ${MAX_ALIASES} aliases are used.`);
    total += own;
    if (total > MAX_VALUES) throw refuse(node.range?.[0], `the manifest expands to over ${MAX_VALUES} values.`);

    if (node.anchor) anchored.delete(node.anchor);
    const items: unknown[] = isCollection(node) ? node.items : [];
    const repeated = repeatedKey(items);
    if (repeated) throw refuse(repeated.range?.[0], `"${repeated.value}" is given twice. Is a --- line missing?`);
    const size = own + sumBy(items, sizeOf);
    if (node.anchor) anchored.set(node.anchor, size);
    return size;
  };
}

function repeatedKey(items: unknown[]) {
  const seen = new Set<unknown>();
  for (const { key } of items.filter(isPair)) {
    if (!isScalar(key) || key.value === "<<") continue;
    if (seen.has(key.value)) return key;
    seen.add(key.value);
  }
  return undefined;
}

/** A field that is missing, or comes from an alias, is reported at the nearest place that was written. */
function offsetOf(document: Document, path: ManifestPath): number | undefined {
  const node = path.length > 0 ? document.getIn(path, true) : document.contents;
  if (isNode(node)) return node.range?.[0];
  return path.length > 0 ? offsetOf(document, path.slice(0, -1)) : undefined;
}
