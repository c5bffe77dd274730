import { readFile, stat } from "node:fs/promises";
import {
  type Document,
  isMap,
  isNode,
  isSeq,
  LineCounter,
  type Node,
  parseAllDocuments,
  visit,
  type YAMLError,
} from "yaml";
import { type ConfigPath, describeFault, type Fault } from "../shared/config/faults.ts";
import { sortBy } from "../shared/lib/collections.ts";
import { messageOf } from "../shared/lib/errors.ts";
import { codeOf, UserError } from "./errors.ts";

export interface YamlFile {
  value: unknown;
  /** One line a fault, as `file:line:column  key message`, in the order of the file. */
  error(faults: readonly Fault[]): UserError;
}

const MOST_BYTES = 8 * 1024 * 1024;

/** Reads YAML or JSON. No message quotes the file, because it may hold credentials. */
export async function readYamlFile(file: string): Promise<YamlFile> {
  return parseYaml(await readText(file), file);
}

export function parseYaml(source: string, file: string): YamlFile {
  const text = source.replace(/\r\n?/g, "\n");
  const lineCounter = new LineCounter();
  const report = (lines: { offset: number; message: string }[]) =>
    new UserError(
      sortBy(lines, ({ offset }) => offset)
        .map(({ offset, message }) => `${file}:${Object.values(lineCounter.linePos(offset)).join(":")}  ${message}`)
        .join("\n"),
    );

  const documents = parseAllDocuments(text, {
    lineCounter,
    merge: true,
    prettyErrors: false,
    logLevel: "error",
  });
  const pasted = /(?<=^ *(?:-|(?:- )?[\w-]+:)?)\u00a0/m.exec(text);
  if (pasted) throw report([{ offset: pasted.index, message: "This is a no-break space. Type a plain one." }]);
  // The first syntax error causes most of the others.
  const [broken] = documents.flatMap(({ errors, warnings }) => [...errors, ...warnings.filter(isUnknownTag)]);
  if (broken) throw report([{ offset: broken.pos[0], message: explain(broken, text) }]);

  const [document, second] = documents.filter(({ contents }) => contents && contents.range[1] > contents.range[0]);
  if (second) throw report([{ offset: second.range[0], message: "A second document starts here. Join the two." }]);

  const { slips, aliases } = keepAsWritten(document);
  if (slips.length > 0) throw report(slips);
  try {
    return {
      value: document?.toJS({ maxAliasCount: 100_000 }),
      error: (faults) =>
        report(
          faults.map((fault) => ({ offset: locate(document, aliases, fault.path), message: describeFault(fault) })),
        ),
    };
  } catch (error) {
    throw new UserError(`${file}  ${messageOf(error)}`);
  }
}

async function readText(file: string): Promise<string> {
  const bytes = await stat(file)
    .then(({ size }) => (size > MOST_BYTES ? undefined : readFile(file)))
    .catch((error) => {
      const cause = { ENOENT: "does not exist", EISDIR: "is a folder, not a file" }[codeOf(error) ?? ""];
      throw new UserError(`${file} ${cause ?? `cannot be read (${codeOf(error)})`}.`);
    });
  if (!bytes) throw new UserError(`${file} is larger than 8 MiB, the most that is read.`);

  // Windows PowerShell redirects to UTF-16.
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new UserError(`${file} is not in UTF-8. Save it again with that encoding.`);
  }
}

const isUnknownTag = ({ code }: YAMLError) => code === "TAG_RESOLVE_FAILED";

const QUOTE_IT = "If a value holds one of : # ! & * @ % or a bracket, put it in quotes.";

function explain({ code, pos: [offset] }: YAMLError, text: string): string {
  if (text.startsWith("${", offset - 1)) return 'Inside { } or [ ] a placeholder needs quotes: "${NAME}".';
  if (text.startsWith("```", offset)) return "This is a Markdown fence. Remove it, and the one at the end.";
  if (code === "DUPLICATE_KEY") return "This key is given twice. Keep one of them.";
  if (code === "TAB_AS_INDENT") return "This line is indented with a tab. YAML needs spaces.";
  if (code === "MISSING_CHAR")
    return "This is not valid YAML. Look for a missing quote, bracket, comma, colon or dash.";
  return `This is not valid YAML. Check the indentation. ${QUOTE_IT}`;
}

/** YAML would turn `1.10` into 1.1 and `007` into 7. `slips` are what it would misread beyond repair. */
function keepAsWritten(document: Document | undefined) {
  // The library's own lookup walks the whole document for each alias.
  const anchors = new Map<string, Node>();
  const aliases = new Map<unknown, Node>();
  const slips: { offset: number; message: string }[] = [];
  visit(document ?? null, {
    Collection: (_, node) => void (node.anchor && anchors.set(node.anchor, node)),
    Scalar(_, node) {
      if (node.anchor) anchors.set(node.anchor, node);
      if (typeof node.value === "number" && String(node.value) !== node.source) node.value = node.source;
      if (node.value === null && /^([\da-f]{3}){1,2}$/i.test(node.comment ?? "")) {
        slips.push({ offset: node.range?.[0] ?? 0, message: "A # starts a comment. Put the colour in quotes." });
      }
    },
    Alias(_, node, ancestors) {
      const target = anchors.get(node.source);
      if (target && !ancestors.includes(target)) return void aliases.set(node, target);
      const message = target
        ? "This alias is inside its own anchor."
        : `This alias has no anchor above it. ${QUOTE_IT}`;
      slips.push({ offset: node.range?.[0] ?? 0, message });
    },
  });
  return { slips, aliases };
}

/** The key at `path`, or else the nearest thing above it that is written in the file. */
function locate(document: Document | undefined, aliases: Map<unknown, Node>, path: ConfigPath): number {
  let node: unknown = document?.contents;
  let offset = document?.contents?.range?.[0] ?? 0;
  for (const key of path) {
    node = aliases.get(node) ?? node;
    const pair = isMap(node) ? node.items.find((item) => String(item.key) === String(key)) : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const written = pair?.key ?? node;
    if (!isNode(written)) break;
    offset = written.range?.[0] ?? offset;
  }
  return offset;
}
