import * as z from "zod";

export const ErrorBody = z
  .object({ error: z.string().describe("What is wrong, and what to do."), error_code: z.string() })
  .meta({ id: "Error" });

export type ErrorStatus = 400 | 401 | 403 | 404 | 405 | 409 | 413 | 415 | 422 | 429 | 500 | 502 | 503 | 504;

/** A refusal whose message is meant for the caller. */
export class ApiError extends Error {
  constructor(
    readonly status: ErrorStatus,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** An error that crosses from a Durable Object keeps its fields, but not its class. */
export const isApiError = (error: unknown): error is ApiError =>
  error instanceof Error && "status" in error && "code" in error && typeof error.status === "number";

export const badRequest = (message: string) => new ApiError(400, "invalid_request", message);
export const notFound = (message: string) => new ApiError(404, "not_found", message);
export const conflict = (message: string) => new ApiError(409, "conflict", message);

/** Names the first few faulty fields. */
export function describeIssues({ issues }: z.ZodError): string {
  const lines = issues.map(({ path, message }) =>
    path.length > 0 ? `${z.core.toDotPath(path)}: ${message}` : message,
  );
  return lines.slice(0, 5).join("; ");
}
