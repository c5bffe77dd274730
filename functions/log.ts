import { messageOf } from "../shared/lib/errors.ts";

/** One JSON line. Pass names and causes only: never a URL, a header or a body. */
export function logError(event: string, error: unknown, fields: Record<string, string | number> = {}): void {
  console.error(JSON.stringify({ level: "error", event, ...fields, error: messageOf(error) }));
}

export function logInfo(event: string, fields: Record<string, string | number> = {}): void {
  console.log(JSON.stringify({ level: "info", event, ...fields }));
}

/** For an error that nothing expected, whose stack is the only clue. */
export function logUnexpected(event: string, error: unknown, fields: Record<string, string | number> = {}): void {
  logError(event, error, { ...fields, stack: (error instanceof Error && error.stack) || "" });
}
