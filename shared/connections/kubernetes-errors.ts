import * as z from "zod";
import { messageOf } from "../lib/errors.ts";
import { parseJson } from "../lib/json.ts";
import { cloudflareAdvice } from "./cloudflare.ts";

/** `denied` and `absent` come only from the API server's own answer, never from a proxy's status code. */
type Cause = "denied" | "absent" | "expired" | "oversized" | "starting" | "failed";

export class KubernetesError extends Error {
  constructor(
    override readonly cause: Cause,
    message: string,
  ) {
    super(message);
  }
}

export const causeOf = (error: unknown): Cause => (error instanceof KubernetesError ? error.cause : "failed");

const ApiStatus = z.object({ kind: z.literal("Status"), code: z.number(), message: z.string().optional() });

const CAUSES: Record<number, Cause> = { 403: "denied", 404: "absent", 410: "expired" };

/** Undefined unless the value is a Status, which is how the API server itself refuses. */
export function fromStatus(value: unknown): KubernetesError | undefined {
  const status = ApiStatus.safeParse(value).data;
  if (!status) return undefined;
  const advice = status.code === 401 ? "The credentials are wrong or have expired." : status.message?.slice(0, 300);
  return new KubernetesError(
    CAUSES[status.code] ?? "failed",
    `The API server answered ${status.code}. ${advice ?? ""}`.trim(),
  );
}

export function fromResponse({ status, headers }: Response, body: string): KubernetesError {
  if (headers.has("X-Fleetlamp-Bridge-Error")) return new KubernetesError("failed", body.slice(0, 300));
  const advice = cloudflareAdvice({ status, headers });
  if (advice) return new KubernetesError("failed", advice);
  if (status >= 300 && status < 400) {
    return new KubernetesError(
      "failed",
      `Redirected (${status}), perhaps to a login page. Credentials never follow a redirect.`,
    );
  }
  // A proxy's page may repeat the request's headers, so none of it is kept.
  return (
    fromStatus(parseJson(body)) ??
    new KubernetesError("failed", `A proxy or tunnel answered ${status} in place of the API server.`)
  );
}

export function fromFailure(error: unknown, timeout: number): KubernetesError {
  if (error instanceof KubernetesError) return error;
  const timedOut = error instanceof Error && error.name === "TimeoutError";
  return new KubernetesError(
    "failed",
    timedOut ? `No answer within ${timeout / 1000} s.` : `The connection failed: ${messageOf(error)}`,
  );
}
