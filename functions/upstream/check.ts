import { connect } from "cloudflare:sockets";
import type { NetworkCheck, TcpCheck } from "../../shared/config/schema.ts";
import { type CheckOutcome, requestCheck } from "../../shared/connections/http-check.ts";
import type { Send } from "../../shared/connections/source.ts";
import { messageOf } from "../../shared/lib/errors.ts";
import { SECOND } from "../../shared/lib/time.ts";
import { type CheckResult, timedResult } from "../../shared/status/checks.ts";
import { withDeadline } from "./deadline.ts";
import { skipInterim } from "./interim.ts";

/** How Cloudflare words its refusals to send a request. They say nothing about the target. */
const NOT_SENT = /too many subrequests|subrequest depth limit|tcp loop detected|port 25 are prohibited/i;

const sendUncached: Send = async (url, options) =>
  skipInterim(await fetch(url, { ...options, redirect: "manual", cache: "no-store" }), options.method);

/** Runs a check now, so the caller must have a connection free. Never throws. */
export async function runCheck(check: NetworkCheck): Promise<CheckResult> {
  const sentAt = Date.now();
  try {
    const outcome = await withDeadline<CheckOutcome>(check.timeout, (signal) =>
      "http" in check ? requestCheck(check, sendUncached, signal) : openSocket(check, signal),
    );
    return timedResult(outcome, check, { start: sentAt, end: Date.now() });
  } catch (error) {
    // The runtime's own message is not passed on, because it may quote the URL, which may hold a secret.
    const at = Date.now();
    if (NOT_SENT.test(messageOf(error))) return { reason: "Cloudflare did not let Fleetlamp send the check", at };
    const timedOut = error instanceof Error && error.name === "TimeoutError";
    const reason = timedOut ? `No answer within ${check.timeout / SECOND} s` : "The connection failed";
    return { up: false, reason, timedOut, at };
  }
}

async function openSocket({ tcp }: TcpCheck, signal: AbortSignal): Promise<CheckOutcome> {
  const socket = connect(tcp);
  // A failure rejects both promises, and is reported through `opened`.
  socket.closed.catch(() => undefined);
  try {
    await Promise.race([socket.opened, new Promise((_, reject) => signal.addEventListener("abort", reject))]);
    return { up: true, reason: "Accepted a connection" };
  } finally {
    // Not awaited, because closing waits for a connection that is still being made.
    socket.close().catch(() => undefined);
  }
}
