import { parseQuantity, subtract, toNumber, ZERO } from "../../kubernetes/quantity.ts";
import { groupBy, sortBy } from "../../lib/collections.ts";
import type { ResourceQuota } from "../core/resource-quota.ts";
import type { Health } from "../health.ts";
import { healthOf, type Kind, type ResourceRecord } from "../kind.ts";
import { type Pod, pod } from "../pod.ts";
import type { ResourceOverview } from "./model.ts";

const MOST_ERRORS = 50;

function tally<State extends string>(zeros: Record<State, number>, states: NoInfer<State>[]): Record<State, number> {
  for (const state of states) zeros[state]++;
  return zeros;
}

export function workloadStats<R extends ResourceRecord>(kind: Kind<R>, records: readonly R[]) {
  const stateOf = (record: R) => {
    const { desired = 0, available = 0 } = kind.replicas?.(record) ?? {};
    if (desired === 0) return "stopped";
    return available < desired || healthOf(kind, record).health === "Progressing" ? "pending" : "ready";
  };
  return tally({ ready: 0, pending: 0, stopped: 0 }, records.map(stateOf));
}

const APPLICATION_STATES = {
  Healthy: "running",
  Suspended: "stopped",
  Progressing: "pending",
  Missing: "pending",
  Unknown: "pending",
  Degraded: "failed",
} as const;

/** Alauda's `state` adds two values that health has no word for: PartialRunning and Empty. */
export function applicationStats(applications: { health: Health; state?: string }[]): ResourceOverview["application"] {
  const states = applications.map(({ health, state }) => {
    if (state === "PartialRunning") return "partialRunning";
    return state === "Empty" ? "empty" : APPLICATION_STATES[health];
  });
  const counts = tally({ running: 0, partialRunning: 0, pending: 0, failed: 0, empty: 0, stopped: 0 }, states);
  return { total: applications.length, ...counts };
}

export function podStats(pods: readonly Pod[]): ResourceOverview["pod"] {
  const errors = pods.filter((record) => podState(record) === "error").slice(0, MOST_ERRORS);
  return {
    stats: tally({ running: 0, pending: 0, error: 0, succeeded: 0, evicted: 0 }, pods.map(podState)),
    errors: errors.map((record) => ({
      name: record.name,
      status: record.stuck?.reason ?? (record.stuckInit ? `Init:${record.stuckInit.reason}` : "Error"),
      reason: pod.health(record).message ?? "",
    })),
  };
}

function podState(record: Pod) {
  const { phase, evicted, stuck, stuckInit } = record;
  if (evicted) return "evicted";
  if (phase === "Succeeded") return "succeeded";
  if (stuck || stuckInit || phase === "Unknown" || pod.health(record).health === "Degraded") return "error";
  return phase === "Running" ? "running" : "pending";
}

/** Every quota applies at once, so for each resource the one with the least room decides. */
export function quotaStats(quotas: readonly ResourceQuota[]): ResourceOverview["resourceQuota"] {
  const limits = quotas.filter(({ scopes }) => scopes.length === 0).flatMap(({ usage }) => usage);
  const roomOf = ({ hard, used = "0" }: { hard: string; used?: string }) =>
    toNumber(subtract(parseQuantity(hard) ?? ZERO, parseQuantity(used) ?? ZERO));
  const tightest = [...groupBy(limits, ({ resource }) => resource).values()].flatMap((candidates) =>
    sortBy(candidates, roomOf).slice(0, 1),
  );
  return {
    hard: Object.fromEntries(tightest.map(({ resource, hard }) => [resource, hard])),
    used: Object.fromEntries(tightest.flatMap(({ resource, used }) => (used === undefined ? [] : [[resource, used]]))),
    quotas: quotas.map(({ name, scopes, usage }) => ({ name, scopes, usage })),
  };
}
