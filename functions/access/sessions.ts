import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import type { Principal } from "../../shared/access/principal.ts";
import { DomainError } from "../../shared/lib/errors.ts";
import { digest } from "../../shared/lib/hash.ts";
import { HOUR, SECOND } from "../../shared/lib/time.ts";
import { journalOf } from "../objects.ts";
import type { AppEnv } from "../routes/router.ts";
import { type Token, tokensOf } from "./tokens.ts";

export const SESSION_COOKIE = "fleetlamp_session";
const LIFETIME = 12 * HOUR;

const idOf = (cookie: string) => digest(cookie, 64);

/** A hash of the cookie and the token's secret. Changing the secret ends the session, and the hash alone opens nothing. */
const proofOf = (cookie: string, token: Token) => digest([cookie, token.secret], 64);

export async function openSession(c: Context<AppEnv>, token: Token): Promise<void> {
  const cookie = crypto.randomUUID();
  await journalOf(c.env).sessions.open(idOf(cookie), proofOf(cookie, token), Date.now() + LIFETIME);
  const secure = c.req.url.startsWith("https:") || c.req.header("Origin")?.startsWith("https:");
  setCookie(c, SESSION_COOKIE, cookie, {
    httpOnly: true,
    sameSite: "Strict",
    secure,
    path: "/",
    maxAge: LIFETIME / SECOND,
  });
}

export async function sessionPrincipal(c: Context<AppEnv>): Promise<Principal | undefined> {
  const cookie = getCookie(c, SESSION_COOKIE);
  if (!cookie) return undefined;
  const proof = await journalOf(c.env).sessions.proofOf(idOf(cookie));
  return tokensOf(c.env).find((token) => proofOf(cookie, token) === proof)?.principal;
}

export async function closeSession(c: Context<AppEnv>): Promise<void> {
  const cookie = deleteCookie(c, SESSION_COOKIE, { path: "/" });
  if (cookie) await journalOf(c.env).sessions.close(idOf(cookie));
}

/** Undefined when the request names no origin. The cookie's SameSite is not enough, as it allows sibling subdomains. */
export function isSameOrigin(c: Context): boolean | undefined {
  const site = c.req.header("Sec-Fetch-Site");
  const origin = c.req.header("Origin");
  if (site) return site === "same-origin";
  return origin === undefined ? undefined : URL.canParse(origin) && new URL(origin).host === new URL(c.req.url).host;
}

export const crossSite = () =>
  new DomainError(
    "cross_site",
    "A signed-in browser may write only from Fleetlamp's own pages. Elsewhere, send a bearer token.",
  );
