import type { EmailConfig } from "../../shared/config/sections/email.ts";
import { groupBy } from "../../shared/lib/collections.ts";
import { messageOf } from "../../shared/lib/errors.ts";
import { iso, SECOND } from "../../shared/lib/time.ts";
import { retryDelay } from "../../shared/notifications/retry.ts";
import type { Email } from "../../shared/subscribers/emails.tsx";
import { deferralDelay, doubtingMassBounce, type SendOutcome } from "../../shared/subscribers/failures.ts";
import type { SubscriberSummary } from "../../shared/subscribers/model.ts";
import { logError } from "../log.ts";
import { SmtpSession } from "../upstream/smtp.ts";
import { Composer } from "./composer.ts";
import type { Confirmations } from "./confirmations.ts";
import type { SubscribersContext } from "./context.ts";
import type { SubscriberList } from "./list.ts";
import type { Mailings, Retry } from "./mailings.ts";

/** Progress is stored after each batch, so a restart repeats at most this many messages. */
const BATCH_SIZE = 100;
/** Under a low rate, a batch holds only what can be sent in this time. */
const BATCH_TIME = 5 * SECOND;
/** An alarm starts no batch after this time, and leaves the rest to the next alarm. */
const RUN_TIME = 20 * SECOND;

interface State extends Pick<SubscriberSummary, "failures" | "lastSentAt" | "lastError"> {
  /** Until then, after a failure of the server. */
  pausedUntil: number;
  /** Until then, for the configured rate. */
  nextSlot: number;
}

/** One email of a batch. `settle` stores its outcome, and is given the time of the next attempt if one is needed. */
interface Job {
  email: Email;
  attempts: number;
  mailing?: number;
  settle(outcome: SendOutcome, retryAt: number | undefined): void;
}

/** Empties the queue in batches: confirmations first, then retries, then the current mailing. */
export class MailSender {
  constructor(
    private readonly context: SubscribersContext,
    private readonly list: SubscriberList,
    private readonly confirmations: Confirmations,
    private readonly mailings: Mailings,
  ) {}

  get state(): State {
    return this.context.kv.get<State>("sender") ?? { failures: 0, pausedUntil: 0, nextSlot: 0 };
  }

  /** When `run` next has something to do. */
  nextRun(): number {
    if (!this.context.config.email) return Infinity;
    const { pausedUntil, nextSlot } = this.state;
    return Math.max(pausedUntil, nextSlot, Math.min(this.confirmations.queue().due, this.mailings.nextDue()));
  }

  async run(): Promise<void> {
    const { config } = this.context;
    if (!config.email || !config.url) return;
    const site = { hostname: new URL(config.url).hostname, timeout: config.requestTimeout };
    const session = new SmtpSession(config.email, site, this.state.nextSlot);
    const composer = new Composer(this.context, this.mailings, config.url);
    const until = Date.now() + RUN_TIME;
    try {
      while (Date.now() < until && this.nextRun() <= Date.now())
        await this.sendBatch(session, composer, batchSize(config.email));
    } catch (error) {
      this.pause(messageOf(error));
    } finally {
      session.close();
    }
  }

  private async sendBatch(session: SmtpSession, composer: Composer, size: number): Promise<void> {
    const { mailings } = this;
    const now = Date.now();
    await composer.readPublicPage(now);
    mailings.dropStale(now);

    const jobs = this.confirmationJobs(composer, now, size);
    const retries = mailings.dueRetries(now, size - jobs.length);
    jobs.push(...retries.flatMap((retry) => this.updateJob(composer, retry, true)));
    const fresh = this.freshJobs(composer, size - jobs.length);
    jobs.push(...(fresh?.jobs ?? []));

    const outcomes = doubtingMassBounce(await session.send(jobs));
    this.context.transaction(() => {
      fresh?.advance();
      this.record(jobs, outcomes);
      this.update({ nextSlot: Math.floor(session.nextSlot) });
    });
  }

  private confirmationJobs(composer: Composer, now: number, limit: number): Job[] {
    return this.confirmations.due(now, limit).map((pending) => ({
      email: composer.confirmation(pending),
      attempts: pending.attempts,
      settle: (_, retryAt) => this.confirmations.attempted(pending.confirmation, retryAt),
    }));
  }

  /** The current mailing's next messages. `advance` moves it past them. */
  private freshJobs(composer: Composer, limit: number) {
    const { mailings } = this;
    const mailing = mailings.current();
    if (!mailing || limit === 0) return undefined;
    if (!composer.hasContent(mailing)) return void mailings.drop(mailing);

    const { subscribers, remaining } = mailings.next(mailing, limit);
    const firstTries = subscribers.map((subscriber) => ({ ...subscriber, mailing: mailing.number, attempts: 0 }));
    return {
      jobs: firstTries.flatMap((each) => (each.behind ? [] : this.updateJob(composer, each, false))),
      advance() {
        mailings.setRemaining(mailing.number, remaining);
        for (const each of firstTries) if (each.behind) mailings.retry(each, Date.now());
      },
    };
  }

  private updateJob(composer: Composer, target: Retry, isStored: boolean): Job[] {
    const { mailings } = this;
    const mailing = mailings.get(target.mailing);
    const email = mailing && composer.update(mailing, target);
    if (mailing && !email) mailings.drop(mailing);
    if (!email) return [];

    const settle: Job["settle"] = (outcome, retryAt) => {
      const attempts = target.attempts + Number(outcome.kind !== "untried");
      if (outcome.kind === "bounced") this.list.suspend(target.position, outcome.message);
      else if (retryAt !== undefined) mailings.retry({ ...target, attempts }, retryAt);
      else if (isStored) mailings.forgetRetry(target);
    };
    return [{ email, attempts: target.attempts, mailing: mailing.number, settle }];
  }

  private record(jobs: Job[], outcomes: SendOutcome[]): void {
    const now = Date.now();
    const results = jobs.map((job, index) => ({ ...job, outcome: outcomes[index] ?? { kind: "untried" as const } }));
    for (const { outcome, attempts, settle } of results) settle(outcome, retryTime(outcome, attempts + 1, now));

    const count = (kind: SendOutcome["kind"], among = results) =>
      among.filter(({ outcome }) => outcome.kind === kind).length;
    for (const [mailing, own] of groupBy(results, (job) => job.mailing)) {
      if (mailing === undefined) continue;
      this.mailings.tally(mailing, "sent", count("sent", own));
      if (count("bounced", own) > 0) this.mailings.tally(mailing, "suspended", count("bounced", own));
    }

    if (count("sent") > 0) this.update({ failures: 0, lastSentAt: iso(now) });
    const failures = outcomes.filter((outcome) => "message" in outcome).filter(({ kind }) => kind !== "bounced");
    const failure = failures.find(({ kind }) => kind === "server") ?? failures.at(-1);
    if (!failure) return;
    if (count("server") + count("untried") > 0) this.pause(failure.message);
    else this.update({ lastError: { at: iso(now), message: failure.message } });
  }

  private pause(message: string): void {
    const failures = this.state.failures + 1;
    const now = Date.now();
    const pausedUntil = now + retryDelay(failures, { message }, Math.random());
    this.update({ failures, pausedUntil, lastError: { at: iso(now), message } });
    logError("email_failed", message, { failures });
  }

  private update(changes: Partial<State>): void {
    this.context.kv.put("sender", { ...this.state, ...changes });
  }
}

const batchSize = ({ rate }: EmailConfig) =>
  Math.min(BATCH_SIZE, rate ? Math.ceil(BATCH_TIME / rate.interval) : Infinity);

/** After a failure of the server, the pause does the waiting. The message goes last, in case it was the cause. */
function retryTime({ kind }: SendOutcome, attempts: number, now: number): number | undefined {
  if (kind === "deferred") return now + deferralDelay(attempts);
  if (kind === "server") return now + 1;
  return kind === "untried" ? now : undefined;
}
