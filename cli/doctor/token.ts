import * as z from "zod";
import { DAY, iso, SECOND } from "../../shared/lib/time.ts";
import { type Diagnosis, fault, note, ok } from "./diagnosis.ts";

const RENEW = '"fleetlamp manifest rbac" says how to make a new one.';

/** A service account's token is a JWT. Other tokens do not say when they expire. */
function expiryOf(token: string | undefined): number | undefined {
  try {
    const claims = JSON.parse(Buffer.from(token?.split(".")[1] ?? "", "base64url").toString());
    return z.object({ exp: z.number().max(1e11) }).parse(claims).exp * SECOND;
  } catch {
    return undefined;
  }
}

export function refusedToken(token: string | undefined, now: number): Diagnosis {
  const expiry = expiryOf(token);
  return expiry !== undefined && expiry <= now
    ? fault("Token", `It expired at ${iso(expiry)}. ${RENEW}`)
    : fault(
        "Token",
        `The API server refused the credentials: they are missing, expired, revoked or another cluster's. ${RENEW}`,
      );
}

export function acceptedToken(token: string | undefined, now: number): Diagnosis[] {
  const expiry = expiryOf(token);
  if (expiry === undefined) return [];
  const text = `It expires at ${iso(expiry)}.`;
  return [expiry - now < 30 * DAY ? note("Token", `${text} ${RENEW}`) : ok("Token", text)];
}
