import * as z from "zod";
import { Session } from "../../shared/access/model.ts";
import { DomainError } from "../../shared/lib/errors.ts";
import { addressOf, callerOf, unauthorized } from "../access/guard.ts";
import { Guesses } from "../access/guesses.ts";
import { closeSession, crossSite, isSameOrigin, openSession } from "../access/sessions.ts";
import { findToken } from "../access/tokens.ts";
import { createRouter, json, jsonBody } from "./router.ts";

const route = { path: "/api/session", tags: ["Sign-in"] };
const attempts = new Guesses(10);

export const sessionRoutes = createRouter();

sessionRoutes.openapi(
  {
    ...route,
    method: "post",
    summary: "Sign in",
    request: { body: jsonBody(z.object({ token: z.string().trim() })) },
    responses: { 200: json(Session, "Sets an HttpOnly cookie, for twelve hours.") },
  },
  async (c) => {
    if (isSameOrigin(c) === false) throw crossSite();
    attempts.check(addressOf(c), Date.now());
    const token = findToken(c.env, c.req.valid("json").token);
    if (!token) {
      attempts.add(addressOf(c), crypto.randomUUID());
      throw new DomainError("unauthorized", "That is not a token of this Fleetlamp.");
    }
    await openSession(c, token);
    return c.json({ name: token.name, scopes: token.scopes });
  },
);

sessionRoutes.openapi(
  {
    ...route,
    method: "get",
    summary: "Who am I?",
    security: [{ token: [] }],
    request: { query: z.object({ optional: z.stringbool().optional().describe("Answer 204 rather than 401.") }) },
    responses: { 200: json(Session, "The caller's token."), 204: { description: "Nobody is signed in." } },
  },
  async (c) => {
    const token = await callerOf(c);
    if (token) return c.json({ name: token.name, scopes: token.scopes }, 200);
    if (c.req.valid("query").optional) return c.body(null, 204);
    throw unauthorized(c);
  },
);

sessionRoutes.openapi(
  { ...route, method: "delete", summary: "Sign out", responses: { 204: { description: "The session has ended." } } },
  async (c) => {
    if (isSameOrigin(c) === false) throw crossSite();
    await closeSession(c);
    return c.body(null, 204);
  },
);
