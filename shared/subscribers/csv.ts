import { CsvError, parse } from "csv-parse/browser/esm/sync";
import { toCsv } from "../lib/csv.ts";
import { DomainError, invalidRequest } from "../lib/errors.ts";
import type { NumberedRow } from "./import.ts";
import { MOST_IMPORTED, type Subscriber } from "./model.ts";

const COLUMNS = {
  email: /^(e[-_ ]?mail([-_ ]?address)?|address)$/i,
  components: /^components?$/i,
  language: /^(language|locale)$/i,
  state: /^state$/i,
};

/** Spreadsheets choose the separator by their locale. */
const SEPARATORS = [",", ";", "\t"];
/** A title may stand above the header, within this many lines. */
const HEADER_WITHIN = 20;

interface Line {
  line: number;
  cells: string[];
}

/** Reads a table whose header has an `email` column, or a list of addresses alone. */
export function readSubscribersCsv(text: string): NumberedRow[] {
  const delimiter = SEPARATORS.find((each) => startOf(text, each).some(isHeader));
  const lines = linesOfCsv(text, delimiter ?? ",");
  const header = delimiter ? lines.find(isHeader) : undefined;
  const rows = header ? lines.filter((each) => each.line > header.line && !isHeader(each)) : lines;
  if (rows.length > MOST_IMPORTED)
    throw new DomainError("too_large", `The file has over ${MOST_IMPORTED.toLocaleString("en")} rows. Split it.`);

  const isList = rows.some(({ cells }) => cells[0]?.includes("@")) && !rows.some(hasSeveralCells);
  if (!header && !isList)
    throw invalidRequest('The file has no header with an "email" column. Add a first line like: email,components');
  return rows.map(rowReader(header?.cells ?? ["email"]));
}

const isHeader = ({ cells }: Line) => cells.some((cell) => COLUMNS.email.test(cell));

const hasSeveralCells = ({ cells }: Line) => cells.slice(1).some(Boolean) || /[;\t]/.test(cells[0] ?? "");

function rowReader(header: string[]): (line: Line) => NumberedRow {
  const columnOf = (name: keyof typeof COLUMNS) => {
    const [column = -1, second] = header.flatMap((cell, index) => (COLUMNS[name].test(cell) ? [index] : []));
    if (second === undefined) return column;
    throw invalidRequest(`Columns ${column + 1} and ${second + 1} could both hold the ${name}. Remove one.`);
  };
  const at = {
    email: columnOf("email"),
    components: columnOf("components"),
    language: columnOf("language"),
    state: columnOf("state"),
  };
  return ({ line, cells }) => {
    if (cells.slice(header.length).some(Boolean))
      throw invalidRequest(`Line ${line} has more cells than the header. Put a list of components in quotes.`);
    // An export puts an apostrophe before a cell that a spreadsheet would take for a formula.
    const cell = (column: number) => cells[column]?.replace(/^'(?=[=+\-@])/, "") || undefined;
    const components = cell(at.components)?.split(/[,;|\n]/) ?? [];
    return {
      row: line,
      email: cell(at.email) ?? "",
      components: components.map((each) => each.trim()).filter(Boolean),
      language: cell(at.language),
      state: cell(at.state),
    };
  };
}

/** Quotes are relaxed here, because the wrong separator makes sound ones look misplaced. */
const startOf = (text: string, delimiter: string) =>
  linesOfCsv(text, delimiter, { to: HEADER_WITHIN, relax_quotes: true, skip_records_with_error: true });

function linesOfCsv(text: string, delimiter: string, options = {}): Line[] {
  const lines: Line[] = [];
  try {
    parse(text.replace(/\r\n?/g, "\n"), {
      delimiter,
      ltrim: delimiter !== "\t",
      rtrim: delimiter !== "\t",
      relax_column_count: true,
      skip_records_with_empty_values: true,
      on_record: (cells, at) => void lines.push({ line: at.lines, cells: cells.map((cell) => cell.trim()) }),
      ...options,
    });
    return lines;
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    // The library's message would repeat the cell.
    throw invalidRequest(`Line ${error.lines} of the CSV has a quote that is misplaced or never closed.`);
  }
}

export const subscribersCsv = (subscribers: readonly Subscriber[]): string =>
  toCsv([
    ["email", "components", "language", "state", "created_at"],
    ...subscribers.map((each) => [each.email, each.components.join(", "), each.language, each.state, each.createdAt]),
  ]);
