import type { Context } from "hono";
import { createMiddleware } from "hono/factory";
import type { Principal } from "../../shared/access/principal.ts";
import { DomainError } from "../../shared/lib/errors.ts";
import { digest } from "../../shared/lib/hash.ts";
import { configOf } from "../env.ts";
import type { AppEnv } from "../routes/router.ts";
import { GuessLimiter } from "./guesses.ts";
import { crossSite, isSameOrigin, sessionPrincipal } from "./sessions.ts";
import { bearerOf, findToken, tokensOf } from "./tokens.ts";

// Only distinct wrong tokens count, so a script that keeps sending one old token does not lock out its address.
const guesses = new GuessLimiter(50);

export const addressOf = (c: Context): string => c.req.header("CF-Connecting-IP") ?? "local";

export const isRead = (c: Context) => c.req.method === "GET" || c.req.method === "HEAD";

const asksForNoCache = (c: Context) => c.req.header("Cache-Control")?.includes("no-cache");

function bearerPrincipal(c: Context<AppEnv>, secret: string): Principal | undefined {
  guesses.check(addressOf(c), Date.now());
  const token = findToken(c.env, secret);
  if (!token) guesses.add(addressOf(c), digest(secret));
  return token?.principal;
}

/** Who is calling, by the Authorization header or else by the session cookie. */
export async function principalOf(c: Context<AppEnv>): Promise<Principal | undefined> {
  const secret = bearerOf(c.req.header("Authorization"));
  if (secret !== undefined) return bearerPrincipal(c, secret);
  const principal = await sessionPrincipal(c);
  if (!principal || isRead(c) || isSameOrigin(c)) return principal;
  // The audit list names whose session the refused write carried.
  c.set("principal", principal);
  throw crossSite();
}

export function unauthorized(c: Context<AppEnv>): DomainError {
  const advice =
    tokensOf(c.env).length > 0
      ? "Send a valid token as `Authorization: Bearer TOKEN`."
      : "No token is configured. Set FLEETLAMP_ADMIN_TOKEN.";
  const forPeople = configOf(c.env).signIn ? " People sign in at /auth/login." : "";
  return new DomainError("unauthorized", advice + forPeople);
}

/** Runs before every route that is not public, so a route that forgets to name a scope is still closed to visitors. */
export const authenticate = createMiddleware<AppEnv>(async (c, next) => {
  const principal = c.var.principal ?? (await principalOf(c));
  if (!principal) throw unauthorized(c);
  c.set("principal", principal);
  c.set("bypassCache", asksForNoCache(c));
  await next();
});

/**
 * Honours `Cache-Control: no-cache` from a caller with a token, also on public routes. Visitors cannot bypass the cache.
 * An address that has guessed too often is served as a visitor, because public routes must keep answering it.
 */
export const allowCacheBypass = createMiddleware<AppEnv>((c, next) => {
  if (asksForNoCache(c)) {
    const secret = bearerOf(c.req.header("Authorization"));
    const mayGuess = !guesses.isBlocked(addressOf(c), Date.now());
    if (secret !== undefined && mayGuess && bearerPrincipal(c, secret)) c.set("bypassCache", true);
  }
  return next();
});
