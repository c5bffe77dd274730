import { CHANNELS } from "../../../shared/channels/registry.ts";
import type { NotifyConfig } from "../../../shared/config/config.ts";
import { iso } from "../../../shared/lib/time.ts";
import { abridge } from "../../../shared/notifications/events/incident.ts";
import type { QueuedMessage, ReceiverReport } from "../../../shared/notifications/model.ts";
import { describeNotice, type Notice } from "../../../shared/notifications/notice.ts";
import {
  type DeliveryFailure,
  MESSAGE_LIFETIME,
  MOST_REJECTIONS,
  retryDelay,
} from "../../../shared/notifications/retry.ts";
import { shouldSend } from "../../../shared/notifications/routing.ts";
import { logError } from "../../log.ts";
import type { JournalContext } from "../context.ts";

export const STATE_PREFIX = "receiver:";
export const PROBLEM_PREFIX = "problem:";
const LISTED = 20;

interface State {
  failures: number;
  dropped: number;
  nextAttemptAt: number;
  lastDeliveredAt?: string;
  lastError?: ReceiverReport["lastError"];
}

type Waiting = QueuedMessage & { position: number; rejections: number };

/** One receiver's undelivered messages, in order, and the outcome of its recent attempts. */
export class Queue {
  readonly receiver: NotifyConfig;

  /** `entries` are the config's entries for this receiver. They differ only in which messages they ask for. */
  constructor(
    private readonly context: JournalContext,
    readonly key: string,
    private readonly entries: readonly [NotifyConfig, ...NotifyConfig[]],
    private readonly name: string,
  ) {
    this.receiver = entries[0];
  }

  get state(): State {
    return this.context.kv.get<State>(STATE_PREFIX + this.key) ?? { failures: 0, dropped: 0, nextAttemptAt: 0 };
  }

  /** Queues the notice if this receiver should get it, and remembers which open problems it has been told of. */
  offer(notice: Notice, now: number): void {
    const { kv, config } = this.context;
    const description = describeNotice(notice, config);
    const { problem } = description;
    const knowsProblem = problem !== undefined && kv.get(this.problemKey(problem.key)) !== undefined;
    if (!this.entries.some((entry) => shouldSend(entry, notice.type, description, knowsProblem))) return;

    this.push(notice, now);
    if (problem?.open && !knowsProblem) kv.put(this.problemKey(problem.key), now);
    if (problem?.open === false) kv.delete(this.problemKey(problem.key));
  }

  /** Forgets every problem whose key starts with `prefix` and is not in `open`. A pager is told to resolve them. */
  closeProblems(prefix: string, open: ReadonlySet<string>, now: number): void {
    const { kv } = this.context;
    for (const [stored] of [...kv.list({ prefix: this.problemKey(prefix) })]) {
      const key = stored.slice(this.problemKey("").length);
      if (open.has(key)) continue;
      kv.delete(stored);
      if (CHANNELS[this.receiver.type].isPager) this.push({ type: "problem.closed", key }, now);
    }
  }

  private problemKey(key: string): string {
    return `${PROBLEM_PREFIX}${this.key}:${key}`;
  }

  private push(notice: Notice, now: number): void {
    this.context.sql.exec(
      `INSERT INTO outbox (receiver, position, id, at, notice)
       SELECT ?1, coalesce(max(position), 0) + 1, ?2, ?3, ?4 FROM outbox WHERE receiver = ?1`,
      this.key,
      `msg_${crypto.randomUUID()}`,
      now,
      JSON.stringify("incident" in notice ? abridge(notice) : notice),
    );
  }

  first(count = 1): Waiting[] {
    return this.context.sql
      .exec<Omit<Waiting, "notice"> & { notice: string }>(
        "SELECT position, id, at, notice, rejections FROM outbox WHERE receiver = ? ORDER BY position LIMIT ?",
        this.key,
        count,
      )
      .toArray()
      .map((row) => ({ ...row, notice: JSON.parse(row.notice) }));
  }

  delivered(message: Waiting, now: number): void {
    this.remove(message);
    this.update({ failures: 0, nextAttemptAt: 0, lastDeliveredAt: iso(now) });
  }

  failed(message: Waiting, failure: DeliveryFailure, now: number): void {
    const failures = this.state.failures + 1;
    const nextAttemptAt = now + retryDelay(failures, failure, Math.random());
    this.update({ failures, nextAttemptAt, lastError: { at: iso(now), message: failure.message } });
    logError("notification_failed", failure.message, { receiver: this.name, failures });
    if (!failure.rejected) return;

    if (message.rejections + 1 >= MOST_REJECTIONS) {
      this.drop(message, `The receiver rejected it ${MOST_REJECTIONS} times.`);
      this.retryNow();
    } else {
      const query = "UPDATE outbox SET rejections = rejections + 1 WHERE receiver = ? AND position = ?";
      this.context.sql.exec(query, this.key, message.position);
    }
  }

  expire(now: number): void {
    for (let [oldest] = this.first(); oldest && oldest.at < now - MESSAGE_LIFETIME; [oldest] = this.first()) {
      this.drop(oldest, "It waited too long.");
    }
  }

  retryNow(): void {
    this.update({ nextAttemptAt: 0 });
  }

  report(): ReceiverReport {
    const { nextAttemptAt, ...state } = this.state;
    const query = "SELECT count(*) AS waiting FROM outbox WHERE receiver = ?";
    const { waiting } = this.context.sql.exec<{ waiting: number }>(query, this.key).one();
    return {
      name: this.name,
      type: this.receiver.type,
      audience: this.receiver.audience,
      waiting,
      next: this.first(LISTED).map(({ id, at, notice }) => ({ id, type: notice.type, at: iso(at) })),
      nextAttemptAt: waiting > 0 && nextAttemptAt > 0 ? iso(nextAttemptAt) : undefined,
      ...state,
    };
  }

  private drop(message: Waiting, reason: string): void {
    this.remove(message);
    this.update({ dropped: this.state.dropped + 1 });
    logError("notification_dropped", reason, { receiver: this.name, type: message.notice.type });
  }

  private remove({ position, id }: Waiting): void {
    // The id is compared too, because positions start again at 1 once the queue has been empty.
    this.context.sql.exec("DELETE FROM outbox WHERE receiver = ? AND position = ? AND id = ?", this.key, position, id);
  }

  private update(changes: Partial<State>): void {
    this.context.kv.put(STATE_PREFIX + this.key, { ...this.state, ...changes });
  }
}
