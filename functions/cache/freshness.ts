import type { Context } from "hono";
import { SECOND } from "../../shared/lib/time.ts";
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

export const asksForFresh = (c: Context<AppEnv>): boolean => c.var.bypassCache === true;
