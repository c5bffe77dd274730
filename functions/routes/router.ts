import { OpenAPIHono } from "@hono/zod-openapi";
import * as z from "zod";
import type { Principal } from "../../shared/access/principal.ts";
import { describeIssues, invalidRequest } from "../../shared/lib/errors.ts";
import type { Env } from "../env.ts";
import { notJson } from "./errors.ts";

export interface AppEnv {
  Bindings: Env;
  Variables: {
    /** Set on operator routes, and on every closed route of a members-only instance. */
    principal: Principal;
    /** Set once the caller is known to have the route's scope. */
    authorized?: boolean;
    /** Whether the caller asked for an answer that is not from KV, and may have one. */
    bypassCache?: boolean;
    /** During single sign-on: where the person was going, for another try after a refusal. */
    next?: string;
  };
}

export const createRouter = () =>
  new OpenAPIHono<AppEnv>({
    defaultHook(result, c) {
      if (result.success) return;
      if (result.target === "json" && !c.req.header("Content-Type")?.includes("json")) throw notJson();
      throw invalidRequest(describeIssues(result.error));
    },
  });

/** A JSON response, for a route's `responses`. Errors need no entry: the OpenAPI document adds them to every route. */
export const json = <Schema extends z.ZodType>(schema: Schema, description: string) => ({
  description,
  content: { "application/json": { schema } },
});

/** A body that is not JSON. */
export const textOf = (type: string, description: string) => ({
  description,
  content: { [type]: { schema: z.string() } },
});

export const jsonBody = <Schema extends z.ZodType>(schema: Schema) => ({
  required: true,
  content: { "application/json": { schema } },
});

/** Exempts a ready-made response from the route's types. A test checks it against the OpenAPI document instead. */
export const raw = (response: Response) => response as never;
