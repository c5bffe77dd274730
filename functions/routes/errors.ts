import type { Context, ErrorHandler } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { DomainError, type ErrorCode, invalidRequest, isDomainError } from "../../shared/lib/errors.ts";
import { logUnexpected } from "../log.ts";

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
  edited_meanwhile: 409,
  too_large: 413,
  manifest_too_large: 413,
  unsupported_media_type: 415,
  idempotency_key_reused: 422,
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

export const notJson = () =>
  new DomainError("unsupported_media_type", "Send the body as JSON, with `Content-Type: application/json`.");

/** Whether a browser is opening this address, so that a person would read the refusal. */
export const wantsPage = (c: Context): boolean =>
  c.req.method === "GET" && Boolean(c.req.header("Accept")?.includes("text/html"));

export const onError: ErrorHandler = (error, c) => {
  const { code, message } = explainError(error);
  const status = STATUS_BY_CODE[code];
  if (!isDomainError(error) && status >= 500)
    logUnexpected("request_failed", error, { method: c.req.method, path: c.req.path });
  if (status === 401) c.header("WWW-Authenticate", "Bearer");
  if (status === 429) c.header("Retry-After", "60");
  c.header("Cache-Control", "no-store");
  return c.json({ error: message, error_code: code }, status);
};

/** What the caller is told. The message of an unexpected error stays in the log, because it may hold anything. */
export function explainError(error: Error): DomainError {
  if (isDomainError(error)) return error;
  if (error instanceof HTTPException && error.status === 415) return notJson();
  if (error instanceof HTTPException && error.status === 400) return invalidRequest("The body is not valid JSON.");
  if (error.name === "BodyLimitError") return tooLarge();
  if (isPlatformFailure(error))
    return new DomainError("unavailable", "Fleetlamp could not reach its storage. Try again; the cause is in its log.");
  return new DomainError("internal_error", "This is a fault in Fleetlamp. Its log has the details to report.");
}

/** SQLite names its result code in the message. A plain SQLITE_ERROR means a wrong statement, which no retry mends. */
const PLATFORM_MESSAGE = /SQLITE_(?!ERROR)|Durable Object|^internal error|^Network connection lost|^KV \w+ failed/;

/** See https://developers.cloudflare.com/durable-objects/best-practices/error-handling/ for the flags. */
const isPlatformFailure = (error: Error): boolean =>
  ["retryable", "overloaded"].some((flag) => Reflect.get(error, flag) === true) ||
  (error.name === "Error" && PLATFORM_MESSAGE.test(error.message));
