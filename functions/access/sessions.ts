import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { DomainError } from "../../shared/lib/errors.ts";
import { digest } from "../../shared/lib/hash.ts";
import { HOUR, SECOND } from "../../shared/lib/time.ts";
import { journalOf } from "../objects.ts";
import type { AppEnv } from "../routes/router.ts";
import { type Token, tokensOf } from "./tokens.ts";

export const SESSION_COOKIE = "fleetlamp_session";
const LIFETIME = 12 * HOUR;

const idOf = (cookie: string) => digest(cookie, 64);

/** Ties a session to its token's secret, so that changing the secret ends it. Useless without the cookie. */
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

export async function sessionToken(c: Context<AppEnv>): Promise<Token | undefined> {
  const cookie = getCookie(c, SESSION_COOKIE);
  if (!cookie) return undefined;
  const proof = await journalOf(c.env).sessions.proofOf(idOf(cookie));
  return tokensOf(c.env).find((token) => proofOf(cookie, token) === proof);
}

export async function closeSession(c: Context<AppEnv>): Promise<void> {
  const cookie = deleteCookie(c, SESSION_COOKIE, { path: "/" });
  if (cookie) await journalOf(c.env).sessions.close(idOf(cookie));
}

/** SameSite lets a sibling subdomain through, so the browser's own word on the origin is asked for too. */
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
