import { createMiddleware } from "hono/factory";
import { hasScope } from "../../../shared/access/principal.ts";
import type { Scope } from "../../../shared/config/schema.ts";
import { DomainError } from "../../../shared/lib/errors.ts";
import { publishWrite } from "../../cache/own-writes.ts";
import type { AppEnv } from "../router.ts";
import { runAudited } from "./audit-trail.ts";

/** Every request that needs more than `read` is audited, except reading the audit list itself. */
const requireScope = (scope: Scope) =>
  createMiddleware<AppEnv>(async (c, next) => {
    const { principal } = c.var;
    if (!hasScope(principal, scope))
      throw new DomainError("forbidden", `The token "${principal.name}" lacks the scope "${scope}".`);
    c.set("authorized", true);
    if (scope === "read" || c.req.path === "/api/audit") return next();
    await runAudited(c, next);
    if (c.req.method !== "GET") await publishWrite(c);
  });

/** Spread into a route, it both enforces the scope and documents it. */
export const needs = (scope: Scope) => ({ middleware: requireScope(scope), security: [{ token: [scope] }] });
