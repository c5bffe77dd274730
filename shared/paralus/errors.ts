import { conflict, DomainError, invalidRequest, notFound } from "../lib/errors.ts";
import { WireError } from "./wire.ts";

export interface Attempt {
  method: string;
  project: string;
  /** Absent when the project itself is addressed, by a list or a create. */
  name?: string;
}

// gRPC status codes. Paralus answers most errors with HTTP 500, and puts one of these in the body.
const UNKNOWN = 2;
const INTERNAL = 13;

const SERVER_FAULT = /\b(sql|pq|SQLSTATE|dial tcp|panic|runtime error|deadline exceeded|connection (refused|reset))\b/i;

export const notInParalus = ({ project, name }: Omit<Attempt, "method">): DomainError =>
  notFound(
    name === undefined
      ? `Paralus has no project "${project}". Check paralus.projects.`
      : `Paralus has no cluster "${name}" in project "${project}".`,
  );

/** A write that got no clear answer may still have happened, so writes are never retried. */
export const upstreamFault = (
  { method }: Attempt,
  message: string,
  code: "upstream_error" | "upstream_timeout" = "upstream_error",
): DomainError =>
  new DomainError(
    code,
    method === "GET" ? message : `${message} The change may have been made: read the cluster before you try again.`,
  );

/** What a refusal from Paralus means. Its own words are passed on only when they say what is wrong with a manifest. */
export function explainRefusal(
  attempt: Attempt,
  { status, body }: { status: number; body: unknown },
  secrets: string[],
): DomainError {
  const { code, message = "" } = WireError.safeParse(body).data ?? {};
  const sentManifest = attempt.method === "POST" || attempt.method === "PUT";

  if (status === 401 || (code === INTERNAL && message === "Internal")) {
    const advice =
      "Paralus did not accept the credentials: check the API key and its secret. It answers the same when its database is down.";
    return new DomainError("upstream_unauthorized", advice);
  }
  if (status === 403) {
    const permission = attempt.method === "GET" ? "cluster.read" : "cluster.write";
    return new DomainError(
      "upstream_denied",
      `Paralus denied this. The API key's user needs ${permission} in project "${attempt.project}".`,
    );
  }
  if (status === 404 || message.includes("no rows in result set")) return notInParalus(attempt);
  if (status === 409 || message.includes("already taken")) {
    return conflict("That cluster name is taken. Names are unique across all the projects of a Paralus organization.");
  }
  if (sentManifest && (status === 400 || (code === UNKNOWN && !SERVER_FAULT.test(message)))) {
    const reason = secrets.reduce((text, secret) => text.replaceAll(secret, "…"), message);
    return invalidRequest(`Paralus refused the cluster: ${reason.slice(0, 300) || "it gave no reason."}`);
  }
  return upstreamFault(attempt, `Paralus answered with HTTP ${status}. Its log has the cause.`);
}
