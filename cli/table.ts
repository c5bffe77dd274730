/** Text from clusters must not steer the terminal, or begin a line that a CI runner takes for a command. */
export const withoutControls = (text: string): string => text.replace(/\p{Cc}+/gu, " ");

/** Lines up columns as kubectl does. The first row is the heading, and a cell with no value shows a dash. */
export function formatTable(rows: (string | number | undefined)[][]): string {
  const cells = rows.map((row) => row.map((cell) => withoutControls(String(cell ?? "-"))));
  const widths = cells[0]?.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0))) ?? [];
  const lineOf = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("   ");
  return cells.map((row) => lineOf(row).trimEnd()).join("\n");
}

export const paragraphs = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join("\n\n");
