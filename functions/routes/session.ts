import * as z from "zod";
import { Principal } from "../../shared/access/principal.ts";
import { DomainError } from "../../shared/lib/errors.ts";
import { addressOf, principalOf, unauthorized } from "../access/guard.ts";
import { GuessLimiter } from "../access/guesses.ts";
import { closeSession, crossSite, isSameOrigin, openSession } from "../access/sessions.ts";
import { findToken } from "../access/tokens.ts";
import { createRouter, json, jsonBody } from "./router.ts";

const route = { path: "/api/session", tags: ["Sign-in"] };
const attempts = new GuessLimiter(10);

export const sessionRoutes = createRouter();

sessionRoutes.openapi(
  {
    ...route,
    method: "post",
    summary: "Sign in",
    request: { body: jsonBody(z.object({ token: z.string().trim() })) },
    responses: { 200: json(Principal, "Sets an HttpOnly cookie, for twelve hours.") },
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
    return c.json(token.principal);
  },
);

sessionRoutes.openapi(
  {
    ...route,
    method: "get",
    summary: "Who am I?",
    security: [{ token: [] }],
    request: { query: z.object({ optional: z.stringbool().optional().describe("Answer 204 rather than 401.") }) },
    responses: { 200: json(Principal, "The caller's name and scopes."), 204: { description: "Nobody is signed in." } },
  },
  async (c) => {
    const principal = await principalOf(c);
    if (principal) return c.json(principal, 200);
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
