import { isBotChallenge } from "../../shared/connections/cloudflare.ts";
import { type Diagnosis, fault, note, ok } from "./diagnosis.ts";
import { replyOf, unanswered } from "./reply.ts";
import { TRUST_IT } from "./targets.ts";
import { sendFromNode } from "./transport.ts";

/** Calls Fleetlamp's public address as a webhook's sender or Prometheus would: as a program, not as a browser. */
export async function checkOwnAddress(url: string, timeout: number): Promise<Diagnosis> {
  const { host } = new URL(url);
  try {
    const request = { headers: new Headers(), signal: AbortSignal.timeout(timeout) };
    const { status, headers } = await replyOf(await sendFromNode(`${url}/healthz`, request), { skipBody: true });
    if (!isBotChallenge(headers))
      return ok(host, `It answers a program with HTTP ${status}, and with no bot challenge.`);
    const remedy = "Turn off Bot Fight Mode for the zone, or let this host skip the rule that challenges it.";
    return fault(host, `Cloudflare answers with a bot challenge, so webhooks and metrics scrapes will fail. ${remedy}`);
  } catch (error) {
    return note(host, `${unanswered(error, url, TRUST_IT).text} That is normal before the first deployment.`);
  }
}
