import { hexToBytes } from "@noble/hashes/utils.js";
import { createMiddleware } from "hono/factory";
import type { WebhookConfig } from "../../shared/config/config.ts";
import { DomainError, notFound } from "../../shared/lib/errors.ts";
import { iso, SECOND } from "../../shared/lib/time.ts";
import { bearerOf, sameSecret } from "../access/tokens.ts";
import { configOf, type Env } from "../env.ts";
import { logError } from "../log.ts";
import { journalOf } from "../objects.ts";
import { throttle } from "../throttle.ts";
import { explainError } from "./errors.ts";

export interface HookEnv {
  Bindings: Env;
  Variables: { webhook: WebhookConfig };
}

const unauthorized = (message: string) => new DomainError("unauthorized", message);

export const findWebhook = createMiddleware<HookEnv>(async (c, next) => {
  const webhook = configOf(c.env).webhooks.find(({ name }) => name === c.req.param("name"));
  if (!webhook) throw notFound("There is no webhook of that name. Add it under `webhooks` in fleetlamp.yaml.");
  c.set("webhook", webhook);
  await next();
});

// Anyone can cause a refusal, so the Journal records at most one in five seconds for each webhook and status.
const throttles = new Map<string, ReturnType<typeof throttle>>();

export const noteRefusals = createMiddleware<HookEnv>(async (c, next) => {
  await next();
  const { name } = c.var.webhook;
  if (!c.error) {
    // The next refusal must be recorded, or the webhook would look healthy while its latest request had failed.
    throttles.delete(name);
    return;
  }
  const now = Date.now();
  const mayNote = throttles.get(name) ?? throttle(5 * SECOND);
  throttles.set(name, mayNote);
  if (!mayNote(String(c.res.status), now)) return;
  const { code, message } = explainError(c.error);
  await journalOf(c.env)
    .deployments.noteRefusal(name, { at: iso(now), status: c.res.status, code, error: message.slice(0, 1000) })
    .catch((error) => logError("refusal_not_noted", error, { webhook: name }));
});

export const requirePost = createMiddleware<HookEnv>(async (c, next) => {
  if (c.req.method === "POST") return next();
  c.header("Allow", "POST");
  const hint = "Argo sends a GET unless its template has `method: POST`, and so does a redirect such as http to https.";
  throw new DomainError("method_not_allowed", `A webhook takes only POST. ${hint}`);
});

/** Runs before the body is read, so an unauthenticated caller's body never is. */
export const requireBearer = createMiddleware<HookEnv>(async (c, next) => {
  const { type, secret } = c.var.webhook;
  if (type === "flux") return next();
  const given = bearerOf(c.req.header("Authorization"));
  if (given === undefined) throw unauthorized("Send the webhook's secret as `Authorization: Bearer SECRET`.");
  if (sameSecret(given, secret)) return next();
  throw unauthorized(
    /^\$[\w-]+$/.test(given)
      ? "The token is an unexpanded $key. Argo sends that when its notifications Secret lacks the key."
      : "The bearer token is not this webhook's secret.",
  );
});

/** The signature covers the raw bytes. Parsing and serializing again would not reproduce Go's escaping. */
export const requireSignature = createMiddleware<HookEnv>(async (c, next) => {
  const { type, secret } = c.var.webhook;
  if (type !== "flux") return next();
  const given = /^sha256=([\da-f]{64})$/i.exec(c.req.header("X-Signature") ?? "")?.[1];
  if (!given) throw unauthorized("Send `X-Signature: sha256=…`. Flux does so for a Provider of type generic-hmac.");

  const algorithm = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", new TextEncoder().encode(secret), algorithm, false, ["verify"]);
  if (await crypto.subtle.verify("HMAC", key, hexToBytes(given), await c.req.arrayBuffer())) return next();
  throw unauthorized(
    "X-Signature does not match the body. The Provider's Secret must hold this webhook's secret as `token`.",
  );
});
