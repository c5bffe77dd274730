import type { Context } from "hono";
import { SECOND } from "../../shared/lib/time.ts";
import { bearerOf, findToken } from "../access/tokens.ts";
import type { AppEnv } from "../routes/router.ts";

/** How long a change may take to reach KV: a second until it is evaluated, and one until the key may be written. */
const PUBLISH_DELAY = 2.5 * SECOND;

let writes = 0;
let lastWriteAt = 0;

/** Whoever has just written expects to read it back, at least from the isolate that took the write. */
export function noteWrite(now: number): void {
  writes++;
  lastWriteAt = now;
}

export const writesSoFar = (): number => writes;

export const kvMayLag = (now: number): boolean => now - lastWriteAt < PUBLISH_DELAY;

/** `Cache-Control: no-cache` counts only with a token: visitors never get past the cache by asking. */
export function asksForFresh(c: Context<AppEnv>): boolean {
  if (!c.req.header("Cache-Control")?.includes("no-cache")) return false;
  const secret = bearerOf(c.req.header("Authorization"));
  return c.var.token !== undefined || (secret !== undefined && findToken(c.env, secret) !== undefined);
}
