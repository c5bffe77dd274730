import type { Context, Next } from "hono";
import { createMiddleware } from "hono/factory";
import { sha256 } from "hono/utils/crypto";
import { invalidRequest } from "../../shared/lib/errors.ts";
import { digest } from "../../shared/lib/hash.ts";
import type { Env } from "../env.ts";
import type { KeyedRequest, StoredAnswer } from "../journal/access/idempotency.ts";
import { logError } from "../log.ts";
import { journalOf } from "../objects.ts";
import { streamsBody } from "./middleware.ts";

const LONGEST_KEY = 255;
/** A row holds 2 MB. A larger answer is not kept, and a repeat works it out again. */
const LARGEST_ANSWER = 1_000_000;

const keys = new WeakMap<Context, KeyedRequest>();

/** Gives a repeated POST the first one's answer. Mount it after the guard that finds out who the caller is. */
export const idempotent = <E extends { Bindings: Env }>(callerOf: (c: Context<E>) => unknown) =>
  createMiddleware<E>(async (c, next) => {
    const header = c.req.header("Idempotency-Key");
    if (c.req.method !== "POST" || !header) return next();
    if (header.length > LONGEST_KEY)
      throw invalidRequest(`Idempotency-Key is longer than ${LONGEST_KEY} characters. A UUID is enough.`);

    const body = streamsBody(c) ? "" : await sha256(await c.req.arrayBuffer());
    const key = { id: digest([callerOf(c), c.req.path, header], 32), request: digest([c.req.queries(), body], 32) };
    const answering = answerOnce(c, key, next);
    // A caller who hangs up will send the request again, so the first must run to its end.
    c.executionCtx.waitUntil(answering.catch(() => undefined));
    return answering;
  });

async function answerOnce<E extends { Bindings: Env }>(c: Context<E>, key: KeyedRequest, next: Next) {
  const first = await journalOf(c.env).idempotency.begin(key);
  if (first) {
    const headers = { "Content-Type": first.type, "Idempotent-Replayed": "true" };
    return new Response(first.body || null, { status: first.status, headers });
  }
  keys.set(c, key);
  await next();
  // The write is done, so a failure here must not look like a failed write.
  await journalOf(c.env)
    .idempotency.finish(key, await answerToKeep(c.res))
    .catch((error) => logError("answer_not_kept", error));
  return undefined;
}

/** A refusal is not kept, so that the caller can correct the request and send it with the same key. */
async function answerToKeep(response: Response): Promise<StoredAnswer | undefined> {
  if (!response.ok) return undefined;
  const body = await response.clone().blob();
  if (body.size > LARGEST_ANSWER) return undefined;
  return { status: response.status, type: response.headers.get("Content-Type") ?? "", body: await body.text() };
}

type JournalStub = ReturnType<typeof journalOf>;

/**
 * Use this in place of `journalOf` for the one call of a POST that adds something, as in
 * `journalOnce(c).incidents.create(input)`. The call then happens once even if Fleetlamp stops before it can answer.
 */
export function journalOnce<E extends { Bindings: Env }>(c: Context<E>): JournalStub {
  const journal = journalOf(c.env);
  const key = keys.get(c);
  if (!key) return journal;
  const byName = (get: (name: string) => unknown) => new Proxy({}, { get: (_, name: string) => get(name) });
  return byName((part) =>
    byName(
      (method) =>
        (...args: unknown[]) =>
          journal.idempotency.once(key, part, method, args),
    ),
  ) as JournalStub;
}
