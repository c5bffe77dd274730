import { createMiddleware } from "hono/factory";
import { hasScope } from "../../../shared/access/principal.ts";
import type { Scope } from "../../../shared/config/schema.ts";
import { DomainError } from "../../../shared/lib/errors.ts";
import { publishWrite } from "../../cache/own-writes.ts";
import { logError } from "../../log.ts";
import { journalOf } from "../../objects.ts";
import type { AppEnv } from "../router.ts";

/** Every request that needs more than `read` is audited, except reading the audit list itself. */
const requireScope = (scope: Scope) =>
  createMiddleware<AppEnv>(async (c, next) => {
    const { principal } = c.var;
    if (!hasScope(principal, scope))
      throw new DomainError("forbidden", `The token "${principal.name}" lacks the scope "${scope}".`);
    if (scope === "read" || c.req.path === "/api/audit") return next();

    const entry = await journalOf(c.env).audit.begin({ actor: principal.name, method: c.req.method, path: c.req.path });
    await next();
    if (c.req.method !== "GET") await publishWrite(c);
    // The write is done, so a failure here must not make the caller repeat it.
    await journalOf(c.env)
      .audit.finish(entry, c.res.status)
      .catch((error) => logError("audit_failed", error));
  });

/** Spread into a route, it both enforces the scope and documents it. */
export const needs = (scope: Scope) => ({ middleware: requireScope(scope), security: [{ token: [scope] }] });
