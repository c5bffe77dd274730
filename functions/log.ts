import { messageOf } from "../shared/lib/errors.ts";

/** One JSON line. Pass names and causes only: never a URL, a header or a body. */
export function logError(event: string, error: unknown, fields: Record<string, string | number> = {}): void {
  console.error(JSON.stringify({ level: "error", event, ...fields, error: messageOf(error) }));
}

/** For an error that nothing expected, whose stack is the only clue. */
export function logUnexpected(event: string, error: unknown, fields: Record<string, string | number> = {}): void {
  logError(event, error, { ...fields, stack: (error instanceof Error && error.stack) || "" });
}
