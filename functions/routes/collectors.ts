import type { Context } from "hono";
import { hasDirectAccess } from "../../shared/config/config.ts";
import { configOf, type Env } from "../env.ts";
import { logError } from "../log.ts";
import { collectorOf } from "../objects.ts";

export const hasCollector = (env: Env, name: string): boolean =>
  configOf(env).clusters.some((cluster) => cluster.name === name && hasDirectAccess(cluster));

/** Asks a Collector to refresh soon. The request's answer does not wait for that, and does not fail with it. */
export function promptRefresh(
  c: Pick<Context<{ Bindings: Env }>, "env" | "executionCtx">,
  cluster: string,
  delay?: number,
): void {
  const prompted = collectorOf(c.env, cluster).refreshSoon(delay);
  c.executionCtx.waitUntil(prompted.catch((error) => logError("prompt_failed", error, { cluster })));
}
