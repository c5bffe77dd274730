import { parse as parseYaml } from "yaml";
import type { ParalusConfig } from "../../shared/config/config.ts";
import { cloudflareAdvice } from "../../shared/connections/cloudflare.ts";
import { SECOND } from "../../shared/lib/time.ts";
import { authHeaders } from "../../shared/paralus/auth.ts";
import { type Attempt, explainRefusal, upstreamFault } from "../../shared/paralus/errors.ts";
import { textWithin } from "./body.ts";
import { withDeadline } from "./deadline.ts";

const LARGEST_ANSWER = 16 * 1024 * 1024;

export interface Call extends Attempt {
  suffix?: string;
  body?: object;
}

/** One request to the cluster API, never retried. `body` is undefined when the answer is neither JSON nor YAML. */
export async function callParalus(config: ParalusConfig, call: Call, timeoutMs: number) {
  const { response, text } = await send(config, call, timeoutMs);
  if (text === undefined) throw upstreamFault(call, "Paralus's answer is larger than 16 MiB. Check paralus.url.");
  const advice = cloudflareAdvice(response);
  if (advice) throw upstreamFault(call, `Paralus could not be reached. ${advice}`);
  const { status } = response;
  const type = response.headers.get("Content-Type") ?? "";
  if ((status >= 300 && status < 400) || (type.includes("html") && status < 500)) {
    throw upstreamFault(call, `Something other than Paralus's API answered, with HTTP ${status}. Check paralus.url.`);
  }
  if (response.ok) return { text, body: parse(text, type) };

  throw explainRefusal(call, { status, body: parse(text, type) }, Object.values(authHeaders(config)));
}

function send(config: ParalusConfig, call: Call, timeoutMs: number) {
  const { method, project, name, suffix = "", body } = call;
  const path = ["project", project, "cluster", ...(name === undefined ? [] : [name])].map(encodeURIComponent).join("/");
  const headers = {
    ...authHeaders(config),
    Accept: "application/json",
    ...(body && { "Content-Type": "application/json" }),
  };

  return withDeadline(timeoutMs, async (signal) => {
    // A redirect would carry the key along to wherever it points.
    const init = { method, headers, body: body && JSON.stringify(body), redirect: "manual", signal } as const;
    const response = await fetch(`${config.url}/infra/v3/${path}${suffix}`, init);
    return { response, text: await textWithin(response, LARGEST_ANSWER) };
  }).catch((error: Error) => {
    if (error.name === "TimeoutError")
      throw upstreamFault(call, `Paralus did not answer within ${timeoutMs / SECOND}s.`, "upstream_timeout");
    throw upstreamFault(call, "Paralus could not be reached. Check paralus.url and its certificate.");
  });
}

function parse(text: string, type: string): unknown {
  try {
    return type.includes("yaml") ? parseYaml(text, { logLevel: "error" }) : JSON.parse(text);
  } catch {
    return undefined;
  }
}
