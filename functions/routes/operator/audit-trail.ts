import type { Context, Next } from "hono";
import { createMiddleware } from "hono/factory";
import { auditSubject } from "../../../shared/access/audit.ts";
import { isDomainError } from "../../../shared/lib/errors.ts";
import { isRead } from "../../access/guard.ts";
import { logError } from "../../log.ts";
import { journalOf } from "../../objects.ts";
import { explainError } from "../errors.ts";
import { streamsBody } from "../middleware.ts";
import type { AppEnv } from "../router.ts";

const requestOf = (c: Context<AppEnv>) => ({ actor: c.var.principal.name, method: c.req.method, path: c.req.path });

/** What the request says that it writes. It is noted first, because a write that fails has no answer to name it. */
const subjectAsked = async (c: Context<AppEnv>) =>
  isRead(c) || streamsBody(c) ? undefined : auditSubject(new Uint8Array(await c.req.arrayBuffer()));

async function outcomeOf({ res, error }: Context<AppEnv>) {
  if (error) return { status: res.status, error: explainError(error).message };
  const isJson = res.headers.get("Content-Type")?.startsWith("application/json");
  return { status: res.status, subject: isJson ? auditSubject(await res.clone().bytes()) : undefined };
}

/** Enters the request in the audit list before it runs, so that nothing is written unrecorded, and its outcome after. */
export async function runAudited(c: Context<AppEnv>, next: Next): Promise<void> {
  const entry = await journalOf(c.env).audit.begin({ ...requestOf(c), subject: await subjectAsked(c) });
  await next();
  // The write is done, so a failure here must not make the caller repeat it.
  await journalOf(c.env)
    .audit.finish(entry, await outcomeOf(c))
    .catch((error) => logError("audit_failed", error));
}

/** Enters a known caller's write that was refused before it reached its route: for its scope, origin, size or key. */
export const auditRefusals = createMiddleware<AppEnv>(async (c, next) => {
  await next();
  const { status } = c.res;
  if (isRead(c) || !c.var.principal || c.var.authorized || status < 400 || status >= 500) return;
  // After any other refusal the body may not have passed the size limit, so it stays unread.
  const isForbidden = isDomainError(c.error) && c.error.code === "forbidden";
  const subject = isForbidden ? await subjectAsked(c) : undefined;
  await journalOf(c.env)
    .audit.begin({ ...requestOf(c), ...(await outcomeOf(c)), subject })
    .catch((error) => logError("audit_failed", error));
});
