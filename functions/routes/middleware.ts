import type { Context } from "hono";
import { bodyLimit } from "hono/body-limit";
import { createMiddleware } from "hono/factory";
import { LARGEST_BODY, tooLarge } from "./errors.ts";

export const noStore = createMiddleware(async (c, next) => {
  await next();
  c.header("Cache-Control", "no-store");
  c.header("X-Content-Type-Options", "nosniff");
});

/** A backup has no size limit, so its route reads it as a stream, and no middleware may read it first. */
export const streamsBody = (c: Context): boolean =>
  c.req.path === "/api/import" || (c.req.method === "PUT" && /^\/api\/imports\/[^/]+\/parts\/[^/]+$/.test(c.req.path));

export const limitBody = bodyLimit({
  maxSize: LARGEST_BODY,
  onError() {
    throw tooLarge();
  },
});

/** workerd drops a connection whose request body went unread, and with it the client's next request. */
export const drainBody = createMiddleware(async (c, next) => {
  await next();
  const { body, bodyUsed, headers } = c.req.raw;
  if (!body || bodyUsed || body.locked) return;
  if (Number(headers.get("Content-Length") ?? Number.NaN) <= LARGEST_BODY) await c.req.raw.arrayBuffer();
  else c.header("Connection", "close");
});
