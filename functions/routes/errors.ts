import type { Context, ErrorHandler } from "hono";
import { HTTPException } from "hono/http-exception";
import { ApiError, badRequest, isApiError } from "../../shared/api/errors.ts";
import { logError } from "../log.ts";

export const LARGEST_BODY = 2 * 1024 * 1024;

export const tooLarge = () => new ApiError(413, "too_large", "The body is larger than 2 MiB.");

export const onError: ErrorHandler = (error, c) => {
  const { status, code, message } = explain(error, c);
  if (status === 401) c.header("WWW-Authenticate", "Bearer");
  if (status === 429) c.header("Retry-After", "60");
  c.header("Cache-Control", "no-store");
  return c.json({ error: message, error_code: code }, status);
};

function explain(error: Error, c: Context): ApiError {
  if (isApiError(error)) return error;
  if (error instanceof HTTPException && error.status === 415) {
    return new ApiError(415, "unsupported_media_type", "Send the body as JSON, with `Content-Type: application/json`.");
  }
  if (error instanceof HTTPException && error.status === 400) return badRequest("The body is not valid JSON.");
  if (error.name === "BodyLimitError") return tooLarge();
  logError("request_failed", error, { method: c.req.method, path: c.req.path });
  // Nearly always storage that could not be reached, and senders retry a 503.
  return new ApiError(
    503,
    "unavailable",
    "The request could not be completed. Try again; the cause is in Fleetlamp's log.",
  );
}
