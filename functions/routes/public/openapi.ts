import type { OpenAPIHono } from "@hono/zod-openapi";
import * as z from "zod";
import { description, version } from "../../../package.json";
import { ErrorBody } from "../../../shared/lib/errors.ts";
import { isOpenPath } from "../../access/members.ts";
import { SESSION_COOKIE } from "../../access/sessions.ts";
import { configOf } from "../../env.ts";
import { type AppEnv, createRouter, json } from "../router.ts";
import { asJson, type Rendering, servePublic } from "./serve.ts";

const RetryHeaders = z.object({
  "Idempotency-Key": z.string().optional().describe("A repeat within a day gets the first answer, and stores nothing."),
});

/** Serves the OpenAPI document of `app`, which this router is itself part of. */
export function openApiRoutes(app: OpenAPIHono<AppEnv>) {
  let document: Rendering | undefined;
  const routes = createRouter();
  routes.openapi(
    {
      method: "get",
      path: "/api/openapi.json",
      tags: ["Status"],
      summary: "This document",
      responses: { 200: json(z.looseObject({ openapi: z.string() }), "OpenAPI 3.1.") },
    },
    (c) => {
      document ??= asJson(describeApi(app, configOf(c.env).visibility === "members"));
      const rendering = document;
      return servePublic(c, () => rendering);
    },
  );
  return routes;
}

/** @public site/api-types.mjs calls this too, to type the pages' client. */
export function describeApi(app: OpenAPIHono<AppEnv>, isMembersOnly = false) {
  const registry = app.openAPIRegistry;
  registry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
  registry.registerComponent("securitySchemes", "webhookSecret", { type: "http", scheme: "bearer" });
  registry.registerComponent("securitySchemes", "session", { type: "apiKey", in: "cookie", name: SESSION_COOKIE });
  for (const definition of registry.definitions) {
    if (definition.type !== "route") continue;
    const { route } = definition;
    route.operationId ??= route.method + route.path.replace(/[^a-z\d]+(.?)/gi, (_, next: string) => next.toUpperCase());
    if (route.method === "post" && route.path !== "/api/session")
      route.request = { ...route.request, headers: RetryHeaders };
    route.responses = { ...route.responses, default: json(ErrorBody, "What is wrong, and what to do.") };
    if (isMembersOnly && !isOpenPath(route.path)) route.security ??= [{ token: ["status"] }];
    route.security = route.security?.flatMap((way) => (way.token ? [way, { session: way.token }] : [way])) ?? [];
  }
  return app.getOpenAPI31Document({
    openapi: "3.1.0",
    info: { title: "Fleetlamp", version, description },
    servers: [{ url: "/" }],
  });
}
