import type { Context, ErrorHandler } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { DomainError, type ErrorCode, invalidRequest, isDomainError } from "../../shared/lib/errors.ts";
import { logError } from "../log.ts";

const STATUS_BY_CODE: Record<ErrorCode, ContentfulStatusCode> = {
  invalid_request: 400,
  invalid_manifest: 400,
  cursor_invalid: 400,
  capacity_cursor_invalid: 400,
  backup_invalid: 400,
  unauthorized: 401,
  forbidden: 403,
  cross_site: 403,
  wrong_cluster: 403,
  writes_disabled: 403,
  upstream_denied: 403,
  not_found: 404,
  method_not_allowed: 405,
  conflict: 409,
  too_large: 413,
  manifest_too_large: 413,
  unsupported_media_type: 415,
  too_many_attempts: 429,
  internal_error: 500,
  upstream_error: 502,
  upstream_unauthorized: 502,
  unavailable: 503,
  syncing: 503,
  not_observed: 503,
  no_direct_access: 503,
  not_collecting: 503,
  later_format: 503,
  upstream_timeout: 504,
};

export const LARGEST_BODY = 2 * 1024 * 1024;

export const tooLarge = () => new DomainError("too_large", "The body is larger than 2 MiB.");

export const onError: ErrorHandler = (error, c) => {
  const { code, message } = explain(error, c);
  const status = STATUS_BY_CODE[code];
  if (status === 401) c.header("WWW-Authenticate", "Bearer");
  if (status === 429) c.header("Retry-After", "60");
  c.header("Cache-Control", "no-store");
  return c.json({ error: message, error_code: code }, status);
};

function explain(error: Error, c: Context): DomainError {
  if (isDomainError(error)) return error;
  if (error instanceof HTTPException && error.status === 415) {
    return new DomainError("unsupported_media_type", "Send the body as JSON, with `Content-Type: application/json`.");
  }
  if (error instanceof HTTPException && error.status === 400) return invalidRequest("The body is not valid JSON.");
  if (error.name === "BodyLimitError") return tooLarge();
  logError("request_failed", error, { method: c.req.method, path: c.req.path });
  // Nearly always storage that could not be reached, and senders retry a 503.
  return new DomainError(
    "unavailable",
    "The request could not be completed. Try again; the cause is in Fleetlamp's log.",
  );
}
