import type { Context } from "hono";
import { createMiddleware } from "hono/factory";
import { configOf } from "../env.ts";
import { wantsPage } from "../routes/errors.ts";
import type { AppEnv } from "../routes/router.ts";
import { principalOf, unauthorized } from "./guard.ts";

/**
 * All that a members-only instance answers without a token or a session. Every other path is closed, so a route that
 * is added later is closed too. Add a path only if it says nothing of the page, or checks a secret of its own.
 */
const OPEN_PATHS = [
  /^\/auth\/(login|callback)$/,
  /^\/api\/session$/,
  // Static, and the same on every instance. They show the sign-in form.
  /^\/ops(\/|$)/,
  /^\/favicon\.svg$/,
  /^\/hooks\//,
  /^\/healthz$/,
  /^\/unsubscribe$/,
];

export const isOpenPath = (path: string): boolean => OPEN_PATHS.some((open) => open.test(path));

const isMembersOnly = (c: Context<AppEnv>) => configOf(c.env).visibility === "members";

/** Mounted before every route. */
export const membersOnly = createMiddleware<AppEnv>((c, next) =>
  isOpenPath(c.req.path) ? next() : admitMembers(c, next),
);

/** On a members-only instance, sends a visitor's browser to the sign-in page, and refuses any other visitor. */
export const admitMembers = createMiddleware<AppEnv>(async (c, next) => {
  if (!isMembersOnly(c)) return next();

  const principal = await principalOf(c);
  if (principal) {
    c.set("principal", principal);
    await next();
  } else if (wantsPage(c)) {
    const { pathname, search } = new URL(c.req.url);
    c.res = c.redirect(`/ops/sign-in?${new URLSearchParams({ next: pathname + search })}`);
  } else {
    throw unauthorized(c);
  }
  // Whatever the route said, no shared cache may keep the answer and no other site may read it.
  c.header("Cache-Control", "private, no-store");
  c.header("Access-Control-Allow-Origin", undefined);
});

/** A second check, where the public model is rendered, in case a route on an open path ever leads there. */
export function requireMember(c: Context<AppEnv>): void {
  if (isMembersOnly(c) && !c.var.principal) throw unauthorized(c);
}
