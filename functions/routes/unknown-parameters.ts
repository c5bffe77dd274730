import type { OpenAPIHono, RouteConfig } from "@hono/zod-openapi";
import { createMiddleware } from "hono/factory";
import * as z from "zod";
import { invalidRequest } from "../../shared/lib/errors.ts";
import { LENIENT_ROUTES } from "./lenient-routes.ts";
import type { AppEnv } from "./router.ts";

const MOST_NAMED = 10;

interface RouteParameters {
  method: string;
  pattern: RegExp;
  known: string[];
  isLenient: boolean;
}

/**
 * A mistyped filter would otherwise return everything, as if it had matched. A route's OpenAPI definition says which
 * query parameters it knows, so this covers every route of `app` with no code in the route.
 */
export function checkParameters(app: OpenAPIHono<AppEnv>) {
  let routes: RouteParameters[] | undefined;
  return createMiddleware<AppEnv>(async (c, next) => {
    if (!c.req.url.includes("?")) return next();
    routes ??= app.openAPIRegistry.definitions.flatMap((each) =>
      each.type === "route" ? parametersOf(each.route) : [],
    );
    const method = c.req.method === "HEAD" ? "GET" : c.req.method;
    const route = routes.find((each) => each.method === method && each.pattern.test(c.req.path));
    const unknown = Object.keys(c.req.queries()).filter((name) => !route?.known.includes(name));
    if (!route || unknown.length === 0) return next();

    // Percent-encoded, because a name may hold anything and a header may not.
    const names = unknown
      .slice(0, MOST_NAMED)
      .map((name) => encodeURIComponent([...name].slice(0, 100).join("")))
      .join(", ");
    if (!route.isLenient) {
      throw invalidRequest(`Unknown query parameter: ${names}. This route takes ${route.known.join(", ") || "none"}.`);
    }
    await next();
    c.header("Fleetlamp-Ignored", names);
    if (c.res.headers.has("Access-Control-Allow-Origin"))
      c.header("Access-Control-Expose-Headers", "Fleetlamp-Ignored", { append: true });
  });
}

function parametersOf({ method, path, request }: RouteConfig): RouteParameters {
  const query = request?.query instanceof z.ZodPipe ? request.query.in : request?.query;
  return {
    method: method.toUpperCase(),
    pattern: new RegExp(`^${path.replaceAll(".", "\\.").replace(/{\w+}/g, "[^/]+")}$`),
    known: query instanceof z.ZodObject ? Object.keys(query.shape) : [],
    isLenient: LENIENT_ROUTES.has(`${method.toUpperCase()} ${path}`),
  };
}
