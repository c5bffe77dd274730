import type { ConfigPath, Fault } from "../faults.ts";
import type { ConfigFile, HttpCheck, NetworkCheck } from "../schema.ts";
import { suggest } from "../suggest.ts";

/** The Workers runtime drops these headers, or writes its own in their place. */
const RUNTIME_HEADERS =
  /^(connection|content-length|keep-alive|te|trailer|transfer-encoding|cf-connecting-ip|cf-worker)$/;

/** A request is sent as it is configured, so a setting that cannot be sent, or can have no effect, is refused. */
export function* checkRequests(file: ConfigFile): Generator<Fault> {
  for (const [index, { url, headers, token, probe }] of file.clusters.entries()) {
    const path = ["clusters", index];
    if (url) yield* checkHeaders(headers, url, path, token ? ["accept", "authorization"] : ["accept"]);
    if (probe) yield* checkRequest(probe, [...path, "probe"]);
  }
  for (const [index, { targets, showLatency }] of file.components.entries()) {
    if (showLatency && !targets.some((target) => "http" in target || "tcp" in target)) {
      const message = "has no response times to show. Add an http or a tcp target, or remove this.";
      yield { path: ["components", index, "showLatency"], message };
    }
    for (const [place, target] of targets.entries()) {
      const path = ["components", index, "targets", place];
      if ("heartbeat" in target) yield* checkHeartbeat(target.heartbeat, [...path, "heartbeat"], file);
      if ("http" in target || "tcp" in target) yield* checkRequest(target, path);
    }
  }
}

function* checkRequest(check: NetworkCheck, path: ConfigPath): Generator<Fault> {
  if (check.slowAbove !== undefined && check.slowAbove >= check.timeout) {
    const message = `must be shorter than timeout, which is ${check.timeout / 1000}s. Lower it, or raise timeout.`;
    yield { path: [...path, "slowAbove"], message };
  }
  if ("http" in check) {
    yield* checkHeaders(check.headers, check.http, path);
    yield* checkBodies(check, path);
  }
}

function* checkBodies(check: HttpCheck, path: ConfigPath): Generator<Fault> {
  const { method = "GET", body } = check;
  if (body !== undefined && (method === "GET" || method === "HEAD"))
    yield {
      path: [...path, "body"],
      message: `cannot be sent with ${method}. Write method: POST, or remove the body.`,
    };
  for (const key of ["contains", "json"] as const) {
    if (method === "HEAD" && check[key] !== undefined)
      yield { path: [...path, key], message: "needs a body, and an answer to HEAD has none. Write method: GET." };
  }
}

/** `reserved` are the headers that Fleetlamp sets on this request itself. */
function* checkHeaders(
  headers: Record<string, string>,
  url: string,
  path: ConfigPath,
  reserved: string[] = [],
): Generator<Fault> {
  const seen = new Set<string>();
  for (const [written, value] of Object.entries(headers)) {
    const name = written.toLowerCase();
    const fault = (message: string) => ({ path: [...path, "headers", written], message });
    if (seen.has(name)) yield fault("is there twice, since header names ignore case. Keep one of them.");
    else if (name === "host" && value.toLowerCase() !== new URL(url).host)
      yield fault("cannot be sent: a Worker always sends the URL's host. Put that name in the URL, and remove this.");
    else if (name === "upgrade") yield fault("cannot be sent. Check a plain HTTP path, or the port with tcp.");
    else if (RUNTIME_HEADERS.test(name)) yield fault("cannot be sent: the Workers runtime decides it. Remove it.");
    else if (reserved.includes(name)) yield fault("would be replaced by the one that Fleetlamp sends. Remove it.");
    seen.add(name);
  }
}

function* checkHeartbeat(name: string, path: ConfigPath, { webhooks }: ConfigFile): Generator<Fault> {
  const known = webhooks.filter(({ type }) => type === "heartbeat").map((webhook) => webhook.name);
  if (known.includes(name)) return;
  const remedy =
    known.length > 0 ? suggest(name, known) : `Under webhooks, add { name: ${name}, type: heartbeat, secret: … }.`;
  yield { path, message: `is not a webhook of the type heartbeat. ${remedy}` };
}
