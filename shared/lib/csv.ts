import { stringify } from "csv-stringify/browser/esm/sync";

/** RFC 4180, with no cell that a spreadsheet would run. Without the byte order mark, Excel garbles all but ASCII. */
export const toCsv = (rows: unknown[][]): string =>
  `\uFEFF${stringify(rows, { escape_formulas: true, record_delimiter: "windows", quoted_match: /[\r\n;]/ })}`;
