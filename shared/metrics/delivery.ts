import type { DeliveryFigures, DeliveryMetrics } from "../deployments/model.ts";
import { gauge, type MetricSample } from "./prometheus.ts";

export const METRICS_DELIVERY_DAYS = 30;

/** Counts are given for each application and cluster, and add up. Medians do not, so they are given for each cluster. */
export function deliveryGauges({ byCluster, byApplicationAndCluster }: DeliveryMetrics): string {
  type Value = (figures: DeliveryFigures) => MetricSample[1];
  const period = `in the last ${METRICS_DELIVERY_DAYS} days`;
  const count = (name: string, help: string, value: Value) =>
    gauge(
      `fleetlamp_deployments_${name}`,
      `${help} ${period}.`,
      byApplicationAndCluster.map((row) => [{ application: row.application, cluster: row.cluster ?? "" }, value(row)]),
    );
  const ofCluster = (name: string, help: string, value: Value) =>
    gauge(
      `fleetlamp_deployment_${name}`,
      `${help} ${period}.`,
      byCluster.map((row) => [{ cluster: row.cluster ?? "" }, value(row)]),
    );
  return [
    count("finished", "Deployments that finished", ({ failureRate }) => failureRate.sampleSize),
    count("failed", "Deployments that failed, were rolled back or preceded an incident", (f) => f.failureRate.failures),
    ofCluster("frequency_per_day", "Successful deployments a day", ({ frequency }) => frequency.value),
    ofCluster("failure_ratio", "The share of finished deployments that failed", ({ failureRate }) => failureRate.value),
    ofCluster("duration_seconds", "The median time from start to success", ({ duration }) => duration.value),
    ofCluster("lead_time_seconds", "The median time from commit to landing", ({ leadTime }) => leadTime.value),
    ofCluster("recovery_seconds", "The median time from failure to recovery", (f) => f.timeToRecover.value),
  ].join("");
}
