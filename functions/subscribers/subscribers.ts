import { DurableObject } from "cloudflare:workers";
import { DAY, iso } from "../../shared/lib/time.ts";
import type { SubscriberSummary } from "../../shared/subscribers/model.ts";
import { configOf, type Env } from "../env.ts";
import { migrate } from "../migrate.ts";
import { SubscribersBackup } from "./backup.ts";
import { Confirmations } from "./confirmations.ts";
import type { SubscribersContext } from "./context.ts";
import { SubscriberList } from "./list.ts";
import { Mailings } from "./mailings.ts";
import { SUBSCRIBERS_MIGRATIONS } from "./migrations.ts";
import { MailSender } from "./sender.ts";

function assembleParts(context: SubscribersContext) {
  const list = new SubscriberList(context);
  const confirmations = new Confirmations(context, list);
  const mailings = new Mailings(context);
  const sender = new MailSender(context, list, confirmations, mailings);
  return { list, confirmations, mailings, sender, backup: new SubscribersBackup(context, list) };
}

/** Stores the email subscribers and mails them. It is apart from the Journal, so that a long mailing delays nothing. */
export class Subscribers extends DurableObject<Env> {
  private readonly parts: ReturnType<typeof assembleParts>;
  private isSending = false;

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    migrate(ctx.storage, SUBSCRIBERS_MIGRATIONS);
    this.parts = assembleParts({
      env,
      config: configOf(env),
      sql: ctx.storage.sql,
      kv: ctx.storage.kv,
      transaction: (run) => ctx.storage.transactionSync(run),
      wakeBy: (time) => this.wakeBy(time),
    });
  }

  get list() {
    return this.parts.list;
  }
  get confirmations() {
    return this.parts.confirmations;
  }
  get mailings() {
    return this.parts.mailings;
  }
  get backup() {
    return this.parts.backup;
  }

  summary(): SubscriberSummary {
    const { list, confirmations, mailings, sender } = this.parts;
    const { failures, lastSentAt, lastError } = sender.state;
    const report = mailings.report();
    const nextRun = sender.nextRun();
    return {
      enabled: configOf(this.env).email !== undefined,
      ...list.counts(),
      waiting: report.waiting + confirmations.queue().waiting,
      failures,
      nextAttemptAt: nextRun > Date.now() && nextRun < Infinity ? iso(nextRun) : undefined,
      lastSentAt,
      lastError,
      mailings: report.mailings,
    };
  }

  /** Sets the alarm for what is next due. The cron trigger calls it too, in case the alarm was lost. */
  ensureRunning(): Promise<void> {
    const { sender, confirmations } = this.parts;
    return this.wakeBy(Math.min(sender.nextRun(), confirmations.queue().expires, Date.now() + DAY));
  }

  override async alarm(): Promise<void> {
    if (this.isSending) return;
    const { confirmations, mailings, sender } = this.parts;
    confirmations.prune(Date.now());
    mailings.prune(Date.now());
    this.isSending = true;
    try {
      await sender.run();
    } finally {
      this.isSending = false;
    }
    await this.ensureRunning();
  }

  /** A running alarm sets the next one when it ends, from all that has been queued by then. */
  private async wakeBy(time: number): Promise<void> {
    if (this.isSending) return;
    const alarm = await this.ctx.storage.getAlarm();
    if (alarm === null || alarm > time) await this.ctx.storage.setAlarm(Math.max(time, Date.now()));
  }
}
