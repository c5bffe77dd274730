import { createMiddleware } from "hono/factory";
import { hasScope } from "../../../shared/access/principal.ts";
import type { Scope } from "../../../shared/config/schema.ts";
import { DomainError } from "../../../shared/lib/errors.ts";
import { publishWrite } from "../../cache/own-writes.ts";
import type { AppEnv } from "../router.ts";
import { runAudited } from "./audit-trail.ts";

/** Their pages poll them, which would fill the audit list. */
const UNAUDITED_LISTS = ["/api/audit", "/api/sessions", "/api/subscribers/search"];

/** Every request that `read` does not allow is audited. */
const requireScope = (scopes: Scope[]) =>
  createMiddleware<AppEnv>(async (c, next) => {
    const { principal } = c.var;
    if (!scopes.some((scope) => hasScope(principal, scope)))
      throw new DomainError("forbidden", `"${principal.name}" lacks the scope "${scopes.join('" or "')}".`);
    c.set("authorized", true);
    if (scopes.includes("read") || UNAUDITED_LISTS.includes(c.req.path)) return next();
    await runAudited(c, next);
    if (c.req.method !== "GET") await publishWrite(c);
  });

/** Spread into a route, it both enforces and documents that the caller needs one of these scopes. */
export const needs = (...scopes: [Scope, ...Scope[]]) => ({
  middleware: requireScope(scopes),
  security: scopes.map((scope) => ({ token: [scope] })),
});
