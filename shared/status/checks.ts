import { type Config, hasDirectAccess, type Target } from "../config/config.ts";
import type { NetworkCheck } from "../config/schema.ts";
import type { CheckOutcome } from "../connections/http-check.ts";
import { isDefined, sortBy } from "../lib/collections.ts";
import { digest } from "../lib/hash.ts";
import { memoize } from "../lib/memoize.ts";
import { duration, type Interval, SECOND } from "../lib/time.ts";
import { isDownOrDegraded, type TargetState } from "./model.ts";

/** The requests that one object has waiting at once. Cloudflare allows six, and one is kept for its other work. */
export const CONNECTIONS = 5;
/** How soon a target that has just begun to fail is checked again. */
export const RECHECK_DELAY = 3 * SECOND;

/** With their redirects and rechecks, these stay far below an invocation's 10,000 subrequests. */
const MOST_CHECKS_PER_PROBER = 100;
const LONGEST_ROUND = 30 * SECOND;

export interface CheckResult extends CheckOutcome {
  at: number;
  /** The response time. Only a check that passed has one. */
  ms?: number;
  slow?: boolean;
  timedOut?: boolean;
  /** It is slow or down, and worse than the result before it. */
  unconfirmed?: boolean;
}

export const stateOfCheck = ({ up, slow }: CheckResult): TargetState =>
  up === undefined ? "unknown" : !up ? "down" : slow ? "degraded" : "up";

/** Whether a result is the first sign of a problem, which a second check should confirm. */
export function isNewlyFailing(result: CheckResult, previous: CheckResult | undefined): boolean {
  const [state, before] = [stateOfCheck(result), previous && stateOfCheck(previous)];
  return isDownOrDegraded(state) && before !== state && before !== "down";
}

export const isCheck = (target: Target): target is Target & NetworkCheck => "http" in target || "tcp" in target;

/** What operators see a check as. A URL's path and query are left out, because they may hold a secret. */
export const checkName = (check: NetworkCheck): string => ("http" in check ? new URL(check.http).origin : check.tcp);

/** The same for checks that would give the same result. It is a hash, because a URL and headers may hold secrets. */
export const checkKey = memoize((check: NetworkCheck): string => digest(settingsOf(check)));

function settingsOf(check: NetworkCheck): unknown[] {
  if ("tcp" in check) return [check.tcp, check.timeout, check.slowAbove];
  const { http, expect, headers, timeout, method, body, contains, json, slowAbove } = check;
  const optional = [method, body, contains, json, slowAbove];
  // A check without these keeps the key under which format 1 stored its last result.
  return [http, expect, headers, timeout, ...(optional.some(isDefined) ? optional : [])];
}

/** The checks that Probers run, by key. A cluster that has a Collector is probed by that Collector instead. */
export function checksOf({ components, clusters }: Config): Map<string, NetworkCheck> {
  const targets = components.flatMap((component) => component.targets.filter(isCheck));
  const probes = clusters.flatMap((cluster) => (cluster.probe && !hasDirectAccess(cluster) ? [cluster.probe] : []));
  return new Map([...targets, ...probes].map((check) => [checkKey(check), check]));
}

/**
 * Divides checks between Probers. Each gets no more than it can finish in half a refresh if every one of them hangs,
 * which leaves the other half for checking them again. A check whose timeout is longer has a connection to itself.
 */
export function divideChecks(checks: Iterable<NetworkCheck>, refresh: number): NetworkCheck[][] {
  const waiting = sortBy(checks, ({ timeout }) => -timeout);
  const round = Math.min(refresh / 2, LONGEST_ROUND);
  const shares: NetworkCheck[][] = [];
  for (let slowest = waiting[0]; slowest; slowest = waiting[0]) {
    const turns = Math.max(1, Math.floor(round / slowest.timeout));
    shares.push(waiting.splice(0, Math.min(CONNECTIONS * turns, MOST_CHECKS_PER_PROBER)));
  }
  return shares;
}

/** An outcome with its response time. A failure's is left out, since a quick error is not a quick service. */
export function timedResult({ up, reason }: CheckOutcome, { slowAbove }: NetworkCheck, taken: Interval): CheckResult {
  const [at, ms] = [taken.end, duration(taken)];
  if (!up) return { up, reason, at };
  if (slowAbove === undefined || ms <= slowAbove) return { up, reason, at, ms };
  return { up, reason: `${reason} after ${ms} ms, which is slower than ${slowAbove} ms`, at, ms, slow: true };
}
