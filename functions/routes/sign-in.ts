import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import * as z from "zod";
import { noRole, principalFor } from "../../shared/access/people.ts";
import { returnPath } from "../../shared/access/return-path.ts";
import { DomainError, notFound } from "../../shared/lib/errors.ts";
import { digest } from "../../shared/lib/hash.ts";
import { parseJson } from "../../shared/lib/json.ts";
import { MINUTE } from "../../shared/lib/time.ts";
import { CALLBACK_PATH, cookieOptions, openSession } from "../access/sessions.ts";
import { configOf } from "../env.ts";
import { authorizationUrl, newChallenge, redeemCode } from "../upstream/identity-provider.ts";
import { explainError, wantsPage } from "./errors.ts";
import { noStore } from "./middleware.ts";
import { operatorPage } from "./public/shells.ts";
import { type AppEnv, createRouter } from "./router.ts";

const TIME_TO_SIGN_IN = 15 * MINUTE;

/** What the browser keeps while it is at the provider. An anonymous request stores nothing on the server. */
const PendingSignIn = z.object({ state: z.string(), nonce: z.string(), verifier: z.string(), next: z.string() });

/** Each sign-in has a cookie of its own, so that two tabs do not spoil each other's. */
const cookieFor = (state: string) => `fleetlamp_login_${digest(state)}`;

function settingsOf(c: Context<AppEnv>) {
  const { signIn, url = c.req.url } = configOf(c.env);
  if (!signIn) throw notFound("Single sign-on is not configured. Add a signIn section to the config.");
  return { signIn, callback: new URL(CALLBACK_PATH, url) };
}

/** Single sign-on. These are pages that a browser passes through, so the OpenAPI document leaves them out. */
export const signInRoutes = createRouter();

// A person reads a refusal on the sign-in page, where they can try again.
signInRoutes.use("/auth/*", noStore, async (c, next) => {
  await next();
  if (!c.error || !wantsPage(c)) return;
  const notes = { refusal: explainError(c.error).message, next: c.var.next ?? returnPath(undefined) };
  const page = await operatorPage(c.env, "/ops/sign-in", notes);
  if (!page) return;
  c.header("Content-Type", undefined);
  c.res = new Response(page.body, { status: c.res.status, headers: page.headers });
});

signInRoutes.get("/auth/login", async (c) => {
  const pending = { ...newChallenge(), next: returnPath(c.req.query("next")) };
  c.set("next", pending.next);
  const { signIn, callback } = settingsOf(c);
  const url = await authorizationUrl(signIn, callback, pending);
  setCookie(c, cookieFor(pending.state), JSON.stringify(pending), {
    ...cookieOptions(c, TIME_TO_SIGN_IN),
    path: CALLBACK_PATH,
    // The provider is another site, and a Strict cookie would not come back from it.
    sameSite: "Lax",
  });
  return c.redirect(url.href);
});

signInRoutes.get(CALLBACK_PATH, async (c) => {
  const { signIn, callback } = settingsOf(c);
  const cookie = cookieFor(c.req.query("state") ?? "");
  const pending = PendingSignIn.safeParse(parseJson(getCookie(c, cookie) ?? "")).data;
  if (!pending) {
    throw new DomainError(
      "unauthorized",
      "This sign-in was already used, has expired, or was started in another browser or at another address. Sign in again.",
    );
  }
  deleteCookie(c, cookie, { path: CALLBACK_PATH });
  const next = returnPath(pending.next);
  c.set("next", next);

  callback.search = new URL(c.req.url).search;
  const person = await redeemCode(signIn, callback, pending);
  if (!principalFor(person, signIn.roles)) throw noRole(person);
  await openSession(c, person);
  return c.redirect(next);
});
