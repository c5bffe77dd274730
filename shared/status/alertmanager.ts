import * as z from "zod";
import type { WebhookConfig } from "../config/config.ts";
import { Labels, labelOf } from "../kubernetes/selectors.ts";
import { digest } from "../lib/hash.ts";
import { Status } from "../lib/status.ts";
import { HOUR } from "../lib/time.ts";
import type { Alert } from "./observations.ts";

export const AlertmanagerBody = z.object({
  alerts: z.array(z.object({ status: z.enum(["firing", "resolved"]), labels: Labels })).max(5000),
});

const DEFAULT_SEVERITIES: Record<string, Status> = {
  critical: "major_outage",
  error: "partial_outage",
  warning: "degraded_performance",
  info: "operational",
  none: "operational",
};

/** Alertmanager repeats a firing alert every four hours by default. */
const DEFAULT_EXPIRY = 5 * HOUR;

/** The alerts that name a component. Nothing of their text is kept but the name, for operators. */
export function readAlerts({ alerts }: z.infer<typeof AlertmanagerBody>, webhook: WebhookConfig, now: number) {
  const severities = Object.fromEntries(
    Object.entries({ ...DEFAULT_SEVERITIES, ...webhook.severities }).map(([name, status]) => [
      name.toLowerCase(),
      status,
    ]),
  );
  const firing: Alert[] = [];
  const resolved: string[] = [];
  for (const { status, labels } of alerts) {
    const component = labels.fleetlamp_component?.trim();
    if (!component) continue;
    // An alert is its labels, and senders other than Alertmanager leave its fingerprint out.
    const id = digest([webhook.name, Object.entries(labels).sort()]);
    if (status === "resolved") resolved.push(id);
    else
      firing.push({
        id,
        component: component.slice(0, 200),
        name: (labels.alertname ?? "without a name").slice(0, 200),
        status: Status.catch("degraded_performance").parse(labelOf(severities, labels.severity?.toLowerCase() ?? "")),
        expiresAt: now + (webhook.expireAfter ?? DEFAULT_EXPIRY),
      });
  }
  return { firing, resolved };
}
export type AlertChanges = ReturnType<typeof readAlerts>;
