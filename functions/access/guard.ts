import type { Context } from "hono";
import { createMiddleware } from "hono/factory";
import type { Scope } from "../../shared/config/schema.ts";
import { DomainError } from "../../shared/lib/errors.ts";
import { digest } from "../../shared/lib/hash.ts";
import { noteWrite } from "../cache/freshness.ts";
import { logError } from "../log.ts";
import { journalOf } from "../objects.ts";
import type { AppEnv } from "../routes/router.ts";
import { Guesses } from "./guesses.ts";
import { crossSite, isSameOrigin, sessionToken } from "./sessions.ts";
import { allows, bearerOf, findToken, type Token, tokensOf } from "./tokens.ts";

// Distinct guesses, so that a script stuck on an old token does not lock out its neighbours.
const guesses = new Guesses(50);

export const addressOf = (c: Context): string => c.req.header("CF-Connecting-IP") ?? "local";

const isRead = (c: Context) => c.req.method === "GET" || c.req.method === "HEAD";

/** The caller's token, from the Authorization header or else the session cookie. */
export async function callerOf(c: Context<AppEnv>): Promise<Token | undefined> {
  const secret = bearerOf(c.req.header("Authorization"));
  if (secret === undefined) {
    const token = await sessionToken(c);
    if (token && !isRead(c) && !isSameOrigin(c)) throw crossSite();
    return token;
  }
  guesses.check(addressOf(c), Date.now());
  const token = findToken(c.env, secret);
  if (!token) guesses.add(addressOf(c), digest(secret));
  return token;
}

export function unauthorized(c: Context<AppEnv>): DomainError {
  const advice =
    tokensOf(c.env).length > 0
      ? "Send a valid token as `Authorization: Bearer TOKEN`."
      : "No token is configured. Set FLEETLAMP_ADMIN_TOKEN.";
  return new DomainError("unauthorized", advice);
}

/** Stands before every route that is not public, so that a route which forgets its scope is still closed. */
export const authenticate = createMiddleware<AppEnv>(async (c, next) => {
  const token = await callerOf(c);
  if (!token) throw unauthorized(c);
  c.set("token", token);
  await next();
});

/** Everything beyond `read` is audited, but for reading the audit list. */
export const requireScope = (scope: Scope) =>
  createMiddleware<AppEnv>(async (c, next) => {
    const { token } = c.var;
    if (!allows(token, scope))
      throw new DomainError("forbidden", `The token "${token.name}" lacks the scope "${scope}".`);
    if (scope === "read" || c.req.path === "/api/audit") return next();

    const entry = await journalOf(c.env).audit.begin({ actor: token.name, method: c.req.method, path: c.req.path });
    await next();
    noteWrite(Date.now());
    // The write is done, so a failure here must not make the caller repeat it.
    await journalOf(c.env)
      .audit.finish(entry, c.res.status)
      .catch((error) => logError("audit_failed", error));
  });
