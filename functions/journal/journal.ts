import { DurableObject } from "cloudflare:workers";
import type { StateUpdate } from "../../shared/applications/updates.ts";
import type { DeploymentEvent } from "../../shared/deployments/event.ts";
import { clustersToRecheck } from "../../shared/incidents/evaluate.ts";
import { DAY, SECOND } from "../../shared/lib/time.ts";
import type { PublicModel } from "../../shared/public/model.ts";
import type { ClusterReport } from "../../shared/status/observations.ts";
import type { CapacitySample } from "../collector/planning.ts";
import { configOf, type Env, fingerprintOf } from "../env.ts";
import { logError } from "../log.ts";
import { migrate } from "../migrate.ts";
import { collectorOf } from "../objects.ts";
import type { JournalContext } from "./context.ts";
import { JOURNAL_MIGRATIONS } from "./migrations.ts";
import { assemble } from "./parts.ts";

interface Delivery {
  report: ClusterReport;
  sample?: CapacitySample;
  events: DeploymentEvent[];
  states?: StateUpdate;
}

interface Rounds {
  fingerprint: string;
  polledAt: number;
  prunedAt: number;
}

/** Stores the fleet's history, incidents and messages. This class schedules the work, and its parts do it. */
export class Journal extends DurableObject<Env> {
  private readonly context: JournalContext;
  private readonly parts: ReturnType<typeof assemble>;
  private generation = 0;
  private hasChanges = false;
  private stepScheduled = false;
  private steppedAt = 0;

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    migrate(ctx.storage, JOURNAL_MIGRATIONS);
    this.context = {
      env,
      config: configOf(env),
      sql: ctx.storage.sql,
      kv: ctx.storage.kv,
      transaction: (run) => this.transaction(run),
      generation: () => this.generation,
      changed: () => this.changed(),
      wakeBy: (time) => this.wakeBy(time),
    };
    this.parts = assemble(this.context, () => {
      this.generation++;
      this.changed();
    });
  }

  get status() {
    return this.parts.status;
  }
  get probing() {
    return this.parts.probing;
  }
  get heartbeats() {
    return this.parts.heartbeats;
  }
  get responseTimes() {
    return this.parts.responseTimes;
  }
  get attention() {
    return this.parts.attention;
  }
  get incidents() {
    return this.parts.incidents;
  }
  get maintenance() {
    return this.parts.maintenance;
  }
  get deployments() {
    return this.parts.deployments;
  }
  get applications() {
    return this.parts.applications;
  }
  get capacityHistory() {
    return this.parts.capacityHistory;
  }
  get outbox() {
    return this.parts.outbox;
  }
  get audit() {
    return this.parts.audit;
  }
  get idempotency() {
    return this.parts.idempotency;
  }
  get sessions() {
    return this.parts.sessions;
  }
  get backup() {
    return this.parts.backup;
  }

  /** Sets the alarm if it is not set. The alarm does the rest. */
  ensureRunning(): Promise<void> {
    return this.wakeBy(Math.max(Date.now(), this.rounds().polledAt + this.context.config.refresh));
  }

  /** For a reader that found no current model in KV. */
  async publicModel(): Promise<PublicModel> {
    await this.ensureRunning();
    await this.parts.evaluator.warmUp();
    return this.parts.publisher.model(Date.now());
  }

  /** Takes the step that pending changes are waiting for. Returns the number of the public model that shows them. */
  async publish(): Promise<number> {
    await this.parts.evaluator.warmUp();
    if (this.hasChanges) this.step(Date.now());
    return this.parts.publisher.number;
  }

  /** Stores a refresh. The answer acknowledges its events, and names the workloads to include in the next report. */
  receive(cluster: string, { report, sample, events, states }: Delivery) {
    const { roster, capacityHistory, deployments, workloads } = this.parts;
    const last = roster.reports().get(cluster);
    const destinations = roster.newDestinations(cluster, report);
    const stored = this.transaction(() => {
      roster.receive(cluster, report);
      if (sample) capacityHistory.record(cluster, sample);
      const { receipt, events: changes, affected } = workloads.receive(cluster, states, report, last);
      deployments.recordPolled({ home: cluster, events: [...events, ...changes] }, affected, report.at);
      return receipt;
    });
    for (const name of destinations)
      this.inBackground("prompt", () => collectorOf(this.context.env, name).refreshSoon());
    this.changed();
    return { lastReportAt: last?.at, states: stored, managed: roster.managedOn(cluster) };
  }

  /** Nothing slow is awaited here: a call that hangs must not delay the next round. */
  override async alarm(): Promise<void> {
    const now = Date.now();
    const { polledAt, prunedAt } = this.rounds();
    const shouldPrune = now - prunedAt >= DAY;
    if (now - polledAt >= this.context.config.refresh) {
      this.parts.heartbeats.reconcile(now, this.ctx.storage.kv.get<Rounds>("rounds")?.polledAt);
      this.ctx.storage.kv.put("rounds", {
        fingerprint: fingerprintOf(this.env),
        polledAt: now,
        prunedAt: shouldPrune ? now : prunedAt,
      } satisfies Rounds);
      this.inBackground("probe", () => this.parts.probing.startRound(now));
      this.inBackground("roster", () => this.parts.roster.reconcile(now));
      this.inBackground("fold", async () => this.parts.deployments.tick());
      if (shouldPrune) this.prune(now);
    }
    await this.ensureRunning();
    this.changed();
  }

  /** A new config starts a round at once, and so does a clock that was set back. */
  private rounds(): Rounds {
    const fingerprint = fingerprintOf(this.env);
    const stored = this.ctx.storage.kv.get<Rounds>("rounds");
    const holds = stored?.fingerprint === fingerprint && stored.polledAt <= Date.now();
    return holds ? stored : { fingerprint, polledAt: 0, prunedAt: stored?.prunedAt ?? 0 };
  }

  private changed(): void {
    this.parts.evaluator.forget();
    this.hasChanges = true;
    if (this.stepScheduled) return;
    this.stepScheduled = true;
    this.inBackground("step", () => this.stepSoon());
  }

  /** However many clusters report, their changes cause at most one step a second. */
  private async stepSoon(): Promise<void> {
    await scheduler.wait(Math.max(0, this.steppedAt + SECOND - Date.now()));
    await this.parts.evaluator.warmUp();
    this.stepScheduled = false;
    if (this.hasChanges) this.step(Date.now());
  }

  private step(now: number): void {
    const { evaluator, publisher, outbox, probing } = this.parts;
    this.steppedAt = now;
    probing.save();
    const step = evaluator.commit(now);
    this.hasChanges = false;
    this.inBackground("notify", () => outbox.deliver(now));
    this.inBackground("publish", () => publisher.publish(step));
    this.inBackground("wake", () => this.wakeBy(step.nextChange));
    this.inBackground("recheck", () => this.parts.roster.recheck(clustersToRecheck(step.components)));
  }

  /** Each part is pruned separately, so that one which fails does not let the others' tables grow. */
  private prune(now: number): void {
    for (const part of Object.values(this.parts))
      if ("prune" in part) this.inBackground("prune", async () => part.prune(now));
  }

  private async wakeBy(time: number): Promise<void> {
    const alarm = await this.ctx.storage.getAlarm();
    if (alarm === null || alarm > time) await this.ctx.storage.setAlarm(time);
  }

  private transaction<T>(run: () => T): T {
    try {
      return this.ctx.storage.transactionSync(run);
    } catch (error) {
      this.generation++;
      throw error;
    }
  }

  private inBackground(task: string, run: () => Promise<void>): void {
    this.ctx.waitUntil(run().catch((error) => logError(`${task}_failed`, error)));
  }
}
