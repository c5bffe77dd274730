import type { HttpCheck } from "../../shared/config/schema.ts";
import { requestCheck } from "../../shared/connections/http-check.ts";
import type { Send } from "../../shared/connections/source.ts";
import type { CheckResult } from "../../shared/status/observations.ts";
import { withDeadline } from "./deadline.ts";

const sendUncached: Send = (url, options) => fetch(url, { ...options, redirect: "manual", cache: "no-store" });

export async function runCheck(check: HttpCheck): Promise<CheckResult> {
  try {
    const { up, status } = await withDeadline(check.timeout, (signal) => requestCheck(check, sendUncached, signal));
    return { up, reason: `Answered ${status}`, at: Date.now() };
  } catch (error) {
    // The runtime's own message is not used, because it may quote the URL, which may hold a secret.
    const timedOut = error instanceof Error && error.name === "TimeoutError";
    const reason = timedOut ? `No answer within ${check.timeout / 1000} s` : "The connection failed";
    return { up: false, reason, timedOut, at: Date.now() };
  }
}
