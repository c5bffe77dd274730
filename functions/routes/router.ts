import { OpenAPIHono } from "@hono/zod-openapi";
import * as z from "zod";
import { DomainError, describeIssues, invalidRequest } from "../../shared/lib/errors.ts";
import type { Token } from "../access/tokens.ts";
import type { Env } from "../env.ts";

export interface AppEnv {
  Bindings: Env;
  /** `token` is set on operator routes. */
  Variables: { token: Token };
}

export const createRouter = () =>
  new OpenAPIHono<AppEnv>({
    defaultHook(result, c) {
      if (result.success) return;
      if (result.target === "json" && !c.req.header("Content-Type")?.includes("json")) {
        throw new DomainError(
          "unsupported_media_type",
          "Send the body as JSON, with `Content-Type: application/json`.",
        );
      }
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

/** Lets a ready-made response pass for any documented one. A test holds the bytes against the document instead. */
export const raw = (response: Response) => response as never;
