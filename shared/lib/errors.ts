import * as z from "zod";

export const ErrorBody = z
  .object({ error: z.string().describe("What is wrong, and what to do."), error_code: z.string() })
  .meta({ id: "Error" });

/** What callers read as `error_code`. Only the routes know which HTTP status goes with each. */
export const ErrorCode = z.enum([
  "invalid_request",
  "invalid_manifest",
  "cursor_invalid",
  "capacity_cursor_invalid",
  "backup_invalid",
  "unauthorized",
  "forbidden",
  "cross_site",
  "wrong_cluster",
  "writes_disabled",
  "upstream_denied",
  "not_found",
  "method_not_allowed",
  "conflict",
  "edited_meanwhile",
  "idempotency_key_reused",
  "too_large",
  "manifest_too_large",
  "unsupported_media_type",
  "too_many_attempts",
  "internal_error",
  "upstream_error",
  "upstream_unauthorized",
  "unavailable",
  "syncing",
  "not_observed",
  "no_direct_access",
  "not_collecting",
  "later_format",
  "upstream_timeout",
]);
export type ErrorCode = z.infer<typeof ErrorCode>;

/** An expected failure, whose message is written for the caller. Any other error is a fault in Fleetlamp. */
export class DomainError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

/** An error that crosses from a Durable Object keeps its fields but loses its class, so `instanceof` would miss it. */
export const isDomainError = (error: unknown): error is DomainError =>
  error instanceof Error && "code" in error && ErrorCode.safeParse(error.code).success;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const invalidRequest = (message: string) => new DomainError("invalid_request", message);
export const notFound = (message: string) => new DomainError("not_found", message);
export const conflict = (message: string) => new DomainError("conflict", message);

/** Names the first few faulty fields. */
export function describeIssues({ issues }: z.ZodError): string {
  const lines = issues.map(({ path, message }) =>
    path.length > 0 ? `${z.core.toDotPath(path)}: ${message}` : message,
  );
  return lines.slice(0, 5).join("; ");
}
