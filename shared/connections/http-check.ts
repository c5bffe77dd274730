import type { HttpCheck } from "../config/schema.ts";
import type { Send } from "./source.ts";

const MOST_REDIRECTS = 5;

/** Requests a check's URL and judges the answer. Throws if there is none. The caller sets the time limit. */
export async function requestCheck(check: HttpCheck, send: Send, signal: AbortSignal) {
  const status = await finalStatus(check, send, signal);
  return { status, up: check.expect ? check.expect.includes(status) : status >= 200 && status < 300 };
}

/**
 * Follows redirects only within the origin. A login page on another origin says nothing about this service, and must
 * not receive the check's headers.
 */
async function finalStatus({ http, headers, expect }: HttpCheck, send: Send, signal: AbortSignal): Promise<number> {
  let url = new URL(http);
  for (let redirects = 0; ; redirects++) {
    const response = await send(url.href, { headers: new Headers({ "User-Agent": "fleetlamp", ...headers }), signal });
    await response.body?.cancel();
    const { status } = response;
    const target = status >= 300 && status < 400 && !expect?.includes(status) && response.headers.get("Location");
    const next = target && URL.canParse(target, url.href) ? new URL(target, url) : undefined;
    if (next?.origin !== url.origin || redirects === MOST_REDIRECTS) return status;
    url = next;
  }
}
