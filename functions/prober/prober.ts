import { DurableObject } from "cloudflare:workers";
import type { NetworkCheck } from "../../shared/config/schema.ts";
import { messageOf } from "../../shared/lib/errors.ts";
import { SECOND } from "../../shared/lib/time.ts";
import { type CheckResult, checkKey, RECHECK_DELAY } from "../../shared/status/checks.ts";
import type { ParalusInventory } from "../../shared/status/observations.ts";
import { configOf, type Env } from "../env.ts";
import { logError } from "../log.ts";
import { journalOf } from "../objects.ts";
import { runCheck } from "../upstream/check.ts";
import { Connections } from "../upstream/connections.ts";
import { listAllClusters } from "../upstream/paralus.ts";

/** Results that arrive within this time of each other go to the Journal in one call. */
const BATCH_TIME = 200;
/** Cloudflare may evict an object that has had no call or alarm for 70 s, even one that is waiting for an answer. */
const KEEP_ALIVE = 45 * SECOND;

/**
 * Does the slow reading that the Journal asks for: a share of the checks, or Paralus's inventory. Each Prober has six
 * connections of its own. Its methods return at once, and it calls the Journal with the results. It stores nothing.
 */
export class Prober extends DurableObject<Env> {
  private readonly connections = new Connections();
  /** What is queued or under way. The next round does not start it again. */
  private readonly running = new Set<string>();
  private unreported: { check: NetworkCheck; result: CheckResult }[] = [];
  private reporting = Promise.resolve();

  /** Runs the checks in the order given. */
  runChecks(checks: NetworkCheck[]): void {
    for (const check of checks) this.start(checkKey(check), () => this.check(check));
  }

  listParalus(): void {
    const { paralus, requestTimeout } = configOf(this.env);
    if (!paralus) return;
    this.start("paralus", async () => {
      const read = await listAllClusters(paralus, requestTimeout).then(
        (listed): ParalusInventory => ({
          asOf: Date.now(),
          clusters: listed.map(({ name, project, connection, labels, location }) => ({
            name,
            project,
            connection,
            labels,
            location,
          })),
        }),
        (error) => ({ error: messageOf(error) }),
      );
      await journalOf(this.env).probing.receiveParalus(read);
    });
  }

  /** Being woken is all that is needed: see `KEEP_ALIVE`. */
  override async alarm(): Promise<void> {}

  private start(key: string, work: () => Promise<void>): void {
    if (this.running.has(key)) return;
    this.running.add(key);
    const keepAlive = setInterval(() => this.ctx.storage.setAlarm(Date.now()), KEEP_ALIVE);
    const finished = work().finally(() => {
      clearInterval(keepAlive);
      this.running.delete(key);
    });
    this.inBackground(finished);
  }

  private async check(check: NetworkCheck): Promise<void> {
    const result = await this.connections.use(() => runCheck(check));
    if (this.unreported.push({ check, result }) > 1) return;
    // One report at a time, so that reports use only the connection that checks leave free.
    this.reporting = this.reporting.then(() => this.report()).catch((error) => logError("report_failed", error));
    this.inBackground(this.reporting);
  }

  /** Results that the Journal does not get are dropped. The next round replaces them. */
  private async report(): Promise<void> {
    await scheduler.wait(BATCH_TIME);
    const batch = this.unreported;
    this.unreported = [];
    const results = batch.map(({ check, result }): [string, CheckResult] => [checkKey(check), result]);
    const newlyFailing = await journalOf(this.env).probing.receive(results);
    const again = batch.map(({ check }) => check).filter((check) => newlyFailing.includes(checkKey(check)));
    if (again.length > 0) this.inBackground(scheduler.wait(RECHECK_DELAY).then(() => this.runChecks(again)));
  }

  private inBackground(work: Promise<void>): void {
    this.ctx.waitUntil(work.catch((error) => logError("probing_failed", error)));
  }
}
