import {
  Composer,
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  Parser,
  type Scalar,
  type YAMLError,
  type YAMLMap,
} from "yaml";
import { isObject } from "./collections.ts";

export interface TextPosition {
  line: number;
  column: number;
}

/** The message never quotes the text, which may hold credentials. */
export interface YamlProblem extends TextPosition {
  message: string;
}

export class YamlError extends Error {
  constructor(
    readonly problem: YamlProblem,
    /** The text may be valid, but it is past a limit. */
    readonly tooLarge = false,
  ) {
    super(`Line ${problem.line}: ${problem.message}`);
  }
}

export interface YamlDocument {
  value: unknown;
  /** Where the document starts, with its `---` line. */
  start: TextPosition;
  /** What can be read, but probably not as its author meant. Of a key that is given twice, `value` has the last. */
  ambiguities: (YamlProblem & { path: PropertyKey[] })[];
  /** Where the key at `path` is written, or else the nearest key above it. */
  positionOf(path: readonly PropertyKey[]): TextPosition;
}

export interface YamlOptions {
  /**
   * Gives the value of a scalar that has no quotes or tag, and is not null. `value` is what YAML 1.2 makes of it,
   * which for the text `1.10` is the number 1.1.
   */
  unquoted(text: string, value: unknown): unknown;
  /** For one document. The parser's memory follows the number of tokens, and not of bytes. */
  maxTokens?: number;
  /** For all documents together, with every alias expanded. */
  maxValues: number;
}

const MAX_DEPTH = 200;
const QUOTE_IT = "If a value holds one of : # ! & * @ % or a bracket, put it in quotes.";

/** Reads YAML, and so JSON too, one document at a time. Empty documents are skipped. Throws `YamlError`. */
export function* readYaml(source: string | Uint8Array, options: YamlOptions): Generator<YamlDocument> {
  const text = (typeof source === "string" ? source : decodeText(source)).replace(/\r\n?/g, "\n");
  const lines = new LineCounter();
  lines.addNewLine(0);
  const positionAt = (offset = 0): TextPosition => {
    const { line, col } = lines.linePos(offset);
    return { line, column: col };
  };
  const pasted = /^ *(?:-|(?:- )?[\w-]+:)?\u00a0/m.exec(text);
  const noBreakSpace = pasted ? pasted.index + pasted[0].length - 1 : Infinity;
  const budget = { values: options.maxValues };

  for (const document of parseDocuments(text, lines, options.maxTokens ?? Infinity, positionAt)) {
    if (noBreakSpace < document.range[2]) {
      throw new YamlError({ ...positionAt(noBreakSpace), message: "This is a no-break space. Type a plain one." });
    }
    // The first syntax error causes most of the others.
    const [error] = document.errors;
    if (error) throw new YamlError({ ...positionAt(error.pos[0]), message: explain(error, text) });
    if (!document.contents || document.contents.range[1] === document.contents.range[0]) continue;
    yield evaluate(document, options, budget, positionAt);
  }
}

/** UTF-8, or UTF-16 with a byte-order mark, which is how Windows PowerShell saves redirected output. */
export function decodeText(bytes: Uint8Array): string {
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true, ignoreBOM: false }).decode(bytes);
  } catch {
    throw new YamlError({ line: 1, column: 1, message: "The text is not in UTF-8. Save it again with that encoding." });
  }
}

type PositionAt = (offset?: number) => TextPosition;

function* parseDocuments(text: string, lines: LineCounter, maxTokens: number, positionAt: PositionAt) {
  const parser = new Parser(lines.addNewLine);
  // The library's check for repeated keys takes quadratic time, so `evaluate` has its own.
  const composer = new Composer({ stringKeys: true, uniqueKeys: false, resolveKnownTags: false, logLevel: "error" });
  let tokens = 0;
  for (const lexeme of new Lexer().lex(text)) {
    if (++tokens > maxTokens) {
      const message = `This document has over ${maxTokens.toLocaleString("en")} YAML tokens.`;
      throw new YamlError({ ...positionAt(parser.offset), message }, true);
    }
    for (const token of parser.next(lexeme)) {
      if (token.type === "document") tokens = 0;
      yield* composer.next(token);
    }
  }
  for (const token of parser.end()) yield* composer.next(token);
  yield* composer.end(true, text.length);
}

function explain({ code, pos: [offset] }: YAMLError, text: string): string {
  const line = text.slice(text.lastIndexOf("\n", offset) + 1).split("\n", 1)[0] ?? "";
  if (text.startsWith("${", offset - 1)) return 'Inside { } or [ ] a placeholder needs quotes: "${NAME}".';
  if (line.includes("{{")) return "This is a template. Render it first, for example with helm template.";
  if (line.startsWith("```")) return "This is a Markdown fence. Remove it, and the one at the end.";
  if (/^\s*\/[/*]/.test(line)) return "A comment must start with #.";
  if (code === "TAB_AS_INDENT") return "This line is indented with a tab. YAML needs spaces.";
  if (code === "MISSING_CHAR") {
    return "This is not valid YAML or JSON. Look for a missing quote, bracket, comma, colon or dash.";
  }
  return `This is not valid YAML or JSON. Check the indentation. ${QUOTE_IT}`;
}

/**
 * Builds a document's value in one pass. The library's `toJS` searches the whole document for each alias, and cannot
 * bound what aliases and merge keys expand to.
 */
function evaluate(
  document: Document.Parsed,
  { unquoted, maxValues }: YamlOptions,
  budget: { values: number },
  positionAt: PositionAt,
): YamlDocument {
  /** An anchor has no `size` while its own contents are being read. */
  const anchors = new Map<string, { node: unknown; value?: unknown; size?: number }>();
  const aliasTargets = new Map<unknown, unknown>();
  const path: PropertyKey[] = [];
  const problem = (node: unknown, message: string) => ({ ...positionAt(offsetOf(node)), message });
  const ambiguities = document.warnings
    .filter(({ code }) => code === "TAG_RESOLVE_FAILED")
    .map(({ pos }) => ({ ...positionAt(pos[0]), message: `A ! starts a tag. ${QUOTE_IT}`, path: [...path] }));

  function spend(node: unknown, values: number): void {
    budget.values -= values;
    if (budget.values >= 0) return;
    throw new YamlError(problem(node, `The text expands to over ${maxValues.toLocaleString("en")} values.`), true);
  }

  function read(node: unknown): unknown {
    if (isAlias(node)) {
      const anchor = anchors.get(node.source);
      if (!anchor) throw new YamlError(problem(node, `This alias has no anchor above it. ${QUOTE_IT}`));
      if (anchor.size === undefined) throw new YamlError(problem(node, "This alias is inside its own anchor."));
      spend(node, anchor.size);
      aliasTargets.set(node, anchor.node);
      return anchor.value;
    }
    if (!isNode(node)) return null;
    if (path.length > MAX_DEPTH) throw new YamlError(problem(node, `This is nested over ${MAX_DEPTH} levels deep.`));
    const anchor = { node };
    if (node.anchor) anchors.set(node.anchor, anchor);
    const before = budget.values;
    spend(node, 1);
    const value = isScalar(node)
      ? readScalar(node)
      : isSeq(node)
        ? node.items.map(readChild)
        : isMap(node)
          ? readMap(node)
          : null;
    if (node.anchor) Object.assign(anchor, { value, size: before - budget.values });
    return value;
  }

  function readChild(node: unknown, key: PropertyKey): unknown {
    path.push(key);
    const value = read(node);
    path.pop();
    return value;
  }

  function readScalar(node: Scalar): unknown {
    if (node.value === null && /^([\da-f]{3}){1,2}$/i.test(node.comment ?? "")) {
      ambiguities.push({ ...problem(node, "A # starts a comment. Put the colour in quotes."), path: [...path] });
    }
    const isUnquoted = node.type === "PLAIN" && !node.tag && node.value !== null;
    return isUnquoted ? unquoted(node.source ?? "", node.value) : node.value;
  }

  function readMap({ items }: YAMLMap): unknown {
    const own = new Map<string, unknown>();
    const merged: unknown[] = [];
    for (const { key, value } of items) {
      const name = isScalar(key) ? String(key.value) : "";
      if (isScalar(key) && key.anchor) anchors.set(key.anchor, { node: key, value: name, size: 1 });
      if (name === "<<") {
        const sources = [readChild(value, name)].flat();
        if (!sources.every(isObject)) throw new YamlError(problem(key, "A << key must be followed by a mapping."));
        merged.push(...sources);
        continue;
      }
      if (own.has(name)) {
        const message = "This key is given twice. Keep one of them.";
        ambiguities.push({ ...problem(key, message), path: [...path, name] });
      }
      own.set(name, readChild(value, name));
    }
    // A mapping's own keys win over merged ones, and an earlier merge wins over a later one.
    const inherited = merged.filter(isObject).reverse().flatMap(Object.entries);
    return Object.fromEntries([...inherited, ...own]);
  }

  function positionOf(keys: readonly PropertyKey[]): TextPosition {
    let node: unknown = document.contents;
    let offset = offsetOf(node);
    for (const key of keys) {
      node = aliasTargets.get(node) ?? node;
      const pair = isMap(node) ? node.items.findLast((item) => String(item.key) === String(key)) : undefined;
      node = isSeq(node) ? node.items[Number(key)] : pair?.value;
      const written = offsetOf(pair?.key ?? node);
      if (written === undefined) break;
      offset = written;
    }
    return positionAt(offset);
  }

  return { value: read(document.contents), start: positionAt(document.range[0]), ambiguities, positionOf };
}

const offsetOf = (node: unknown) => (isNode(node) ? node.range?.[0] : undefined);
