import * as z from "zod";
import type { ComponentConfig, WebhookConfig } from "../config/config.ts";
import { slug } from "../config/values.ts";
import { hasLabels, Labels, labelOf } from "../kubernetes/selectors.ts";
import { groupBy, sortBy, unique } from "../lib/collections.ts";
import { digest } from "../lib/hash.ts";
import { Status } from "../lib/status.ts";
import { HOUR, iso, parseTime } from "../lib/time.ts";
import type { AlertReport } from "./model.ts";
import type { Alert } from "./observations.ts";
import type { FleetSnapshot } from "./targets.ts";

export const AlertmanagerBody = z.object({
  alerts: z
    .array(
      z.object({
        status: z.enum(["firing", "resolved"]),
        labels: Labels,
        startsAt: z.string().optional().catch(undefined),
      }),
    )
    .max(5000),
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
const MOST_LABELS = 30;
const LONGEST_TEXT = 200;

type Matchers = readonly Pick<ComponentConfig, "id" | "alerts">[];

/** Makes a function that gives the ids of the components whose `alerts` setting matches an alert's labels. */
function matcherOf(components: Matchers): (labels?: Labels) => string[] {
  // Indexed by their first label, because a storm has thousands of alerts and a fleet hundreds of matchers.
  const byFirstLabel = groupBy(
    components.flatMap(({ id, alerts }) => alerts.map((wanted) => ({ id, wanted }))),
    ({ wanted }) => Object.entries(wanted)[0]?.join("="),
  );
  return (labels = {}) =>
    Object.entries(labels)
      .flatMap((label) => byFirstLabel.get(label.join("=")) ?? [])
      .flatMap(({ id, wanted }) => (hasLabels(labels, wanted) ? [id] : []));
}

/** The alerts of a delivery that concern a component. Their annotations are never kept. */
export function readAlerts(
  { alerts }: z.infer<typeof AlertmanagerBody>,
  webhook: WebhookConfig,
  components: Matchers,
  now: number,
) {
  const severities = Object.fromEntries(
    Object.entries({ ...DEFAULT_SEVERITIES, ...webhook.severities }).map(([name, status]) => [
      name.toLowerCase(),
      status,
    ]),
  );
  const matching = matcherOf(components);
  const matchedOn = new Set(components.flatMap((component) => component.alerts.flatMap(Object.keys)));
  const firing: Alert[] = [];
  const resolved: string[] = [];
  for (const { status, labels, startsAt } of alerts) {
    const component = labels.fleetlamp_component?.trim().slice(0, LONGEST_TEXT) || undefined;
    if (!component && matching(labels).length === 0) continue;
    // An alert is identified by its labels, because senders other than Alertmanager leave its fingerprint out.
    const id = digest([webhook.name, Object.entries(labels).sort()]);
    if (status === "resolved") resolved.push(id);
    else
      firing.push({
        id,
        component,
        name: (labels.alertname ?? "without a name").slice(0, LONGEST_TEXT),
        status: Status.catch("degraded_performance").parse(labelOf(severities, labels.severity?.toLowerCase() ?? "")),
        labels: labelsToKeep(labels, matchedOn),
        cluster: webhook.cluster ?? labels.cluster?.slice(0, 253),
        startedAt: parseTime(startsAt),
        expiresAt: now + (webhook.expireAfter ?? DEFAULT_EXPIRY),
      });
  }
  return { firing, resolved };
}
export type AlertChanges = ReturnType<typeof readAlerts>;

/** The labels that the config matches on are always kept. The others only help a person to recognise the alert. */
function labelsToKeep(labels: Labels, matchedOn: ReadonlySet<string>): Labels {
  const kept = sortBy(Object.entries(labels), ([name]) => (matchedOn.has(name) ? 0 : 1)).filter(
    ([name], index) => matchedOn.has(name) || index < MOST_LABELS,
  );
  return Object.fromEntries(kept.map((label) => label.map((text) => text.slice(0, LONGEST_TEXT))));
}

const firingAlerts = ({ alerts, now }: FleetSnapshot) => alerts.filter(({ expiresAt }) => expiresAt > now);

type Named = { id: string; name: string };

/** Makes a function that gives a component's firing alerts. Matching is done anew, so a changed config holds at once. */
export function alertFinder(fleet: FleetSnapshot): (component: Named) => Alert[] {
  const firing = firingAlerts(fleet);
  if (firing.length === 0) return () => [];
  const matching = matcherOf(fleet.config.components);
  const byId = groupBy(
    firing.flatMap((alert) => [alert.component, ...matching(alert.labels)].map((id) => ({ id, alert }))),
    ({ id }) => id,
  );
  const bySlug = groupBy(firing, ({ component }) => component && slug(component));
  return ({ id, name }) =>
    unique([
      ...(byId.get(id) ?? []).map(({ alert }) => alert),
      ...[id, slug(name)].flatMap((key) => bySlug.get(key) ?? []),
    ]);
}

export function alertReports(fleet: FleetSnapshot, components: readonly Named[]): AlertReport[] {
  const alertsOn = alertFinder(fleet);
  const affected = groupBy(
    components.flatMap((component) => alertsOn(component).map((alert) => ({ alert, id: component.id }))),
    ({ alert }) => alert,
  );
  return firingAlerts(fleet).map((alert) => ({
    ...alert,
    components: (affected.get(alert) ?? []).map(({ id }) => id),
    labels: alert.labels ?? {},
    startedAt: iso(alert.startedAt),
    expiresAt: iso(alert.expiresAt),
  }));
}
