import type { HttpCheck } from "../../shared/config/schema.ts";
import type { CheckResult } from "../../shared/status/observations.ts";
import { withDeadline } from "./deadline.ts";

const MOST_REDIRECTS = 5;

export async function runCheck(check: HttpCheck): Promise<CheckResult> {
  try {
    const status = await withDeadline(check.timeout, (signal) => statusOf(check, signal));
    const up = check.expect ? check.expect.includes(status) : status >= 200 && status < 300;
    return { up, reason: `Answered ${status}`, at: Date.now() };
  } catch (error) {
    // The runtime's own message may hold the URL, and so a secret.
    const timedOut = error instanceof Error && error.name === "TimeoutError";
    const reason = timedOut ? `No answer within ${check.timeout / 1000} s` : "The connection failed";
    return { up: false, reason, timedOut, at: Date.now() };
  }
}

/** Follows redirects within the origin only: another's login page is not this service, and must not get its headers. */
async function statusOf({ http, headers, expect }: HttpCheck, signal: AbortSignal): Promise<number> {
  let url = new URL(http);
  for (let redirects = 0; ; redirects++) {
    const response = await fetch(url, {
      headers: new Headers({ "User-Agent": "fleetlamp", ...headers }),
      redirect: "manual",
      cache: "no-store",
      signal,
    });
    await response.body?.cancel();
    const { status } = response;
    const location = status >= 300 && status < 400 && !expect?.includes(status) && response.headers.get("Location");
    const next = location && URL.canParse(location, url.href) ? new URL(location, url) : undefined;
    if (next?.origin !== url.origin || redirects === MOST_REDIRECTS) return status;
    url = next;
  }
}
