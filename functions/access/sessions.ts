import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { type Person, principalFor } from "../../shared/access/people.ts";
import type { Principal } from "../../shared/access/principal.ts";
import type { OpenSession } from "../../shared/access/sessions.ts";
import { DomainError } from "../../shared/lib/errors.ts";
import { digest } from "../../shared/lib/hash.ts";
import { HOUR, iso, SECOND } from "../../shared/lib/time.ts";
import { configOf, type Env } from "../env.ts";
import type { StoredSession } from "../journal/access/sessions.ts";
import { journalOf } from "../objects.ts";
import type { AppEnv } from "../routes/router.ts";
import { type Token, tokensOf } from "./tokens.ts";

export const SESSION_COOKIE = "fleetlamp_session";
/** The session's id. The way back from the provider carries no Strict cookie, but must end the session it replaces. */
const REPLACED_COOKIE = "fleetlamp_replaces";
export const CALLBACK_PATH = "/auth/callback";
const LIFETIME = 12 * HOUR;

const idOf = (cookie: string) => digest(cookie, 64);

function currentId(c: Context): string | undefined {
  const cookie = getCookie(c, SESSION_COOKIE);
  return cookie ? idOf(cookie) : undefined;
}

/** A hash of the cookie and the token's secret. Changing the secret ends the session, and the hash alone opens nothing. */
const tokenProof = (cookie: string, token: Token) => digest([cookie, token.secret], 64);

/** Changing the provider ends a person's session, because another provider's groups mean something else. */
function providerProof(env: Env): string {
  const { issuer, clientId } = configOf(env).signIn ?? {};
  return digest([issuer, clientId], 64);
}

/** Behind a proxy that is not trusted, the request's own URL is http even when the browser's is https. */
export function cookieOptions(c: Context<AppEnv>, lifetime: number) {
  const { protocol, host } = new URL(c.req.url);
  const secure =
    protocol === "https:" ||
    Boolean(c.req.header("Origin")?.startsWith("https:")) ||
    URL.parse(configOf(c.env).url ?? "")?.origin === `https://${host}`;
  return { httpOnly: true, secure, maxAge: lifetime / SECOND };
}

/** Signs the browser in, and ends the session that it had before. */
export async function openSession(c: Context<AppEnv>, owner: Token | Person): Promise<void> {
  const { visibility, signIn } = configOf(c.env);
  const cookie = crypto.randomUUID();
  const id = idOf(cookie);
  const identity =
    "secret" in owner
      ? { proof: tokenProof(cookie, owner), token: owner.principal.name }
      : { proof: providerProof(c.env), person: owner };
  const replaces = [currentId(c), getCookie(c, REPLACED_COOKIE)].filter((each) => each !== undefined);
  await journalOf(c.env).sessions.open({ id, expires: Date.now() + LIFETIME, ...identity }, replaces);

  const options = cookieOptions(c, LIFETIME);
  // A members-only page must open from a link in a chat message, and that request carries no Strict cookie.
  setCookie(c, SESSION_COOKIE, cookie, {
    ...options,
    path: "/",
    sameSite: visibility === "members" ? "Lax" : "Strict",
  });
  if (signIn) setCookie(c, REPLACED_COOKIE, id, { ...options, path: CALLBACK_PATH, sameSite: "Lax" });
}

const personPrincipal = (env: Env, person: Person, proof: string) =>
  proof === providerProof(env) ? principalFor(person, configOf(env).signIn?.roles ?? []) : undefined;

/** Scopes come from the present config, not from the time of signing in. */
export async function sessionPrincipal(c: Context<AppEnv>): Promise<Principal | undefined> {
  const cookie = getCookie(c, SESSION_COOKIE);
  if (!cookie) return undefined;
  const session = await journalOf(c.env).sessions.get(idOf(cookie));
  if (session?.person) return personPrincipal(c.env, session.person, session.proof);
  return tokensOf(c.env).find((token) => tokenProof(cookie, token) === session?.proof)?.principal;
}

export async function closeSession(c: Context<AppEnv>): Promise<void> {
  const cookie = deleteCookie(c, SESSION_COOKIE, { path: "/" });
  if (cookie) await journalOf(c.env).sessions.close(idOf(cookie));
}

/** A token's proof cannot be checked without the cookie, so its session is described by the token's name. */
export function describeSession(c: Context<AppEnv>, { id, proof, expires, token, person }: StoredSession): OpenSession {
  const principal = person
    ? personPrincipal(c.env, person, proof)
    : tokensOf(c.env).find((each) => each.principal.name === token)?.principal;
  return {
    id,
    name: person?.name ?? token ?? "A token, from before the upgrade",
    kind: person ? "person" : "token",
    scopes: principal?.scopes ?? [],
    startedAt: iso(expires - LIFETIME),
    expiresAt: iso(expires),
    current: id === currentId(c),
  };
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
