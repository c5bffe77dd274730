import type { NotifyConfig } from "../../../shared/config/config.ts";
import { digest } from "../../../shared/lib/hash.ts";
import { iso } from "../../../shared/lib/time.ts";
import type { QueuedMessage, ReceiverReport, Sendable } from "../../../shared/notifications/model.ts";
import {
  type DeliveryFailure,
  MESSAGE_LIFETIME,
  MOST_REJECTIONS,
  retryDelay,
} from "../../../shared/notifications/retry.ts";
import { abridge } from "../../../shared/notifications/webhook.ts";
import { logError } from "../../log.ts";
import type { JournalContext } from "../context.ts";

export const STATE_PREFIX = "receiver:";
const LISTED = 20;

interface State {
  failures: number;
  dropped: number;
  nextAttemptAt: number;
  lastDeliveredAt?: string;
  lastError?: ReceiverReport["lastError"];
}

type Waiting = QueuedMessage & { position: number; rejections: number };

/** What waits for one receiver, in order, and how that receiver has been doing. */
export class Queue {
  /** A hash, since the URL is a secret. A new URL or audience is a new receiver, and inherits no message. */
  readonly key: string;

  constructor(
    private readonly context: JournalContext,
    readonly receiver: NotifyConfig,
    private readonly name: string,
  ) {
    this.key = digest([receiver.type, receiver.url, receiver.audience]);
  }

  get state(): State {
    return this.context.kv.get<State>(STATE_PREFIX + this.key) ?? { failures: 0, dropped: 0, nextAttemptAt: 0 };
  }

  push(notice: Sendable, now: number): void {
    this.context.sql.exec(
      `INSERT INTO outbox (receiver, position, id, at, notice)
       SELECT ?1, coalesce(max(position), 0) + 1, ?2, ?3, ?4 FROM outbox WHERE receiver = ?1`,
      this.key,
      `msg_${crypto.randomUUID()}`,
      now,
      JSON.stringify(abridge(notice)),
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
    // A position is used again once the queue has been empty, and an id never is.
    this.context.sql.exec("DELETE FROM outbox WHERE receiver = ? AND position = ? AND id = ?", this.key, position, id);
  }

  private update(changes: Partial<State>): void {
    this.context.kv.put(STATE_PREFIX + this.key, { ...this.state, ...changes });
  }
}
