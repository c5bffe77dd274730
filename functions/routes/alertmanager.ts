import type { WebhookConfig } from "../../shared/config/config.ts";
import { describeIssues, invalidRequest } from "../../shared/lib/errors.ts";
import { AlertmanagerBody, readAlerts } from "../../shared/status/alerts.ts";
import { configOf, type Env } from "../env.ts";
import { journalOf } from "../objects.ts";

/** Stores an authenticated Alertmanager delivery. Returns how many of its alerts concern a component. */
export async function receiveAlerts(env: Env, webhook: WebhookConfig, body: unknown): Promise<number> {
  const parsed = AlertmanagerBody.safeParse(body);
  if (!parsed.success) throw invalidRequest(describeIssues(parsed.error));
  const changes = readAlerts(parsed.data, webhook, configOf(env).components, Date.now());
  await journalOf(env).status.receiveAlerts(changes);
  return changes.firing.length + changes.resolved.length;
}
