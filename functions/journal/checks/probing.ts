import { RpcTarget } from "cloudflare:workers";
import type { NetworkCheck } from "../../../shared/config/schema.ts";
import { sortBy } from "../../../shared/lib/collections.ts";
import {
  type CheckResult,
  CONNECTIONS,
  checkKey,
  checksOf,
  divideChecks,
  isNewlyFailing,
} from "../../../shared/status/checks.ts";
import type { ParalusInventory } from "../../../shared/status/observations.ts";
import { fingerprintOf } from "../../env.ts";
import { logError } from "../../log.ts";
import { deleteLong, getLong, putLong } from "../../long-values.ts";
import { proberOf } from "../../objects.ts";
import { Connections } from "../../upstream/connections.ts";
import type { JournalContext } from "../context.ts";
import type { ResponseTimes } from "./response-times.ts";

interface StoredInventory extends ParalusInventory {
  /** When a Prober last reported on Paralus, whether or not it could read it. */
  reportedAt?: number;
}

/** Hands the checks and Paralus to the Probers once a refresh, and keeps the latest results that they send back. */
export class Probing extends RpcTarget {
  private readonly checks: Map<string, NetworkCheck>;
  private hasUnsavedResults = false;
  /** By `checkKey`. */
  readonly results: Record<string, CheckResult>;

  constructor(
    private readonly context: JournalContext,
    private readonly responseTimes: ResponseTimes,
  ) {
    super();
    this.checks = checksOf(context.config);
    const stored = Object.entries(getLong<Record<string, CheckResult>>(context.kv, "checks") ?? {});
    this.results = Object.fromEntries(stored.filter(([key]) => this.checks.has(key)));
  }

  /** Resolves once every Prober has been asked, which is before any has a result. */
  async startRound(now: number): Promise<void> {
    const { env, config, kv } = this.context;
    if (this.startedAt() === undefined) kv.put("probing", { fingerprint: fingerprintOf(env), startedAt: now });
    this.responseTimes.closeEndedHours(now);

    const connections = new Connections();
    const ask = (prober: string, call: (stub: ReturnType<typeof proberOf>) => Promise<void>) =>
      connections
        .use(() => call(proberOf(env, prober)))
        .catch((error) => logError("prober_unreachable", error, { prober }));
    // Checks that hung last time go last, so that healthy ones do not wait for them.
    const inOrder = (share: NetworkCheck[]) =>
      sortBy(share, (check) => Number(this.results[checkKey(check)]?.timedOut ?? false));
    await Promise.all([
      config.paralus && ask("paralus", (prober) => prober.listParalus()),
      ...divideChecks(this.checks.values(), config.refresh).map((share, index) =>
        ask(`checks/${index}`, (prober) => prober.runChecks(inOrder(share))),
      ),
    ]);
  }

  /** Takes a Prober's results. Returns the keys of the checks that have just begun to fail, to be run again. */
  receive(results: [key: string, result: CheckResult][]): string[] {
    const newlyFailing: string[] = [];
    // A Prober may still be finishing the checks of the config before this one.
    for (const [key, result] of results.filter(([each]) => this.checks.has(each))) {
      const unconfirmed = isNewlyFailing(result, this.results[key]);
      if (unconfirmed) newlyFailing.push(key);
      this.results[key] = unconfirmed ? { ...result, unconfirmed } : result;
      this.responseTimes.record(key, result);
    }
    this.hasUnsavedResults = true;
    this.context.changed();
    return newlyFailing;
  }

  /** Called once a step and not for each report, because all results are one stored value. */
  save(): void {
    if (!this.hasUnsavedResults) return;
    putLong(this.context.kv, "checks", this.results);
    this.responseTimes.save();
    this.hasUnsavedResults = false;
  }

  paralus(): StoredInventory {
    const projects = this.context.config.paralus?.projects;
    const stored = projects && getLong<StoredInventory>(this.context.kv, "paralus");
    return stored
      ? { ...stored, clusters: stored.clusters.filter(({ project }) => projects.includes(project)) }
      : { clusters: [] };
  }

  /** A failure keeps the last inventory, which then goes stale. */
  receiveParalus(read: ParalusInventory | { error: string }): void {
    const inventory = "clusters" in read ? read : { ...this.paralus(), ...read };
    putLong(this.context.kv, "paralus", { ...inventory, reportedAt: Date.now() } satisfies StoredInventory);
    this.context.changed();
  }

  /** When /healthz starts to fail. A target that is down still gives a result, so silence means that probing is behind. */
  collectingUntil(now: number): number {
    const { staleAfter, requestTimeout, paralus } = this.context.config;
    const startedAt = this.startedAt() ?? now;
    const due = [...this.checks].map(([key, { timeout }]) => (this.results[key]?.at ?? startedAt) + timeout);
    if (paralus) {
      const longestRead = requestTimeout * Math.ceil(paralus.projects.length / CONNECTIONS);
      due.push((this.paralus().reportedAt ?? startedAt) + longestRead);
    }
    return Math.min(now, ...due) + staleAfter;
  }

  /** What is no longer read is not rewritten either, so it must be deleted. */
  prune(): void {
    const { config, kv } = this.context;
    if (!config.paralus) deleteLong(kv, "paralus");
    if (this.checks.size === 0) deleteLong(kv, "checks");
  }

  /** When the first round of this config began. */
  private startedAt(): number | undefined {
    const stored = this.context.kv.get<{ fingerprint: string; startedAt: number }>("probing");
    return stored?.fingerprint === fingerprintOf(this.context.env) ? stored.startedAt : undefined;
  }
}
