import { RpcTarget } from "cloudflare:workers";
import type { NotifyEvent } from "../../../shared/config/sections/notify.ts";
import { groupBy } from "../../../shared/lib/collections.ts";
import { conflict } from "../../../shared/lib/errors.ts";
import type { ReceiverReport } from "../../../shared/notifications/model.ts";
import type { Announcement } from "../../../shared/notifications/notice.ts";
import { MESSAGE_LIFETIME } from "../../../shared/notifications/retry.ts";
import { receiverKey } from "../../../shared/notifications/routing.ts";
import { sendToReceiver } from "../../upstream/receiver.ts";
import type { JournalContext } from "../context.ts";
import { PROBLEM_PREFIX, Queue, STATE_PREFIX } from "./queue.ts";
import { SubscriberFeed } from "./subscriber-feed.ts";

export const OUTBOX_SCHEMA = `
  CREATE TABLE outbox (
    receiver TEXT NOT NULL,
    position INTEGER NOT NULL,
    id TEXT NOT NULL,
    at INTEGER NOT NULL,
    notice TEXT NOT NULL,
    rejections INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (receiver, position)
  ) STRICT, WITHOUT ROWID;`;

/** Delivers each notice at least once, in order for each receiver. */
export class Outbox extends RpcTarget {
  private readonly queues: Queue[];
  private readonly subscribers: SubscriberFeed;
  private readonly sending = new Set<Queue>();

  constructor(private readonly context: JournalContext) {
    super();
    this.subscribers = new SubscriberFeed(context);
    const { notify } = context.config;
    this.queues = [...groupBy(notify, receiverKey)].flatMap(([key, [first, ...others]]) =>
      first ? new Queue(context, key, [first, ...others], `notify[${notify.indexOf(first)}]`) : [],
    );
  }

  /** Call this in the transaction that stores the change, so that either both are stored or neither is. */
  enqueue(announcement: Announcement, now: number): void {
    for (const queue of this.queues) {
      const notice = announcement[queue.receiver.audience];
      if (notice) queue.offer(notice, now);
    }
    if (announcement.public) this.subscribers.offer(announcement.public, now);
  }

  /**
   * A problem can end without a message: an incident is deleted, or resolved with `notify: false`. This resolves
   * what pagers were sent about such problems. `open` has the keys of all of the event's problems that are still open.
   */
  closeProblems(event: NotifyEvent, open: readonly string[], now: number): void {
    for (const queue of this.queues) queue.closeProblems(`${event}/`, new Set(open), now);
  }

  /** Called after each evaluation and each alarm, never awaited, and perhaps while an earlier call still runs. */
  async deliver(now: number): Promise<void> {
    const skew = now - Date.now();
    const idle = this.queues.filter((queue) => !this.sending.has(queue));
    await Promise.all([...idle.map((queue) => this.drain(queue, () => Date.now() + skew)), this.subscribers.deliver()]);
  }

  report(): ReceiverReport[] {
    return this.queues.map((queue) => queue.report());
  }

  /** Also ends every back-off, so it doubles as "try again now". */
  sendTest(): ReceiverReport[] {
    if (this.queues.length === 0) throw conflict("There is no receiver to test. Add one under notify in the config.");
    for (const queue of this.queues) {
      queue.offer({ type: "test" }, Date.now());
      queue.closeProblems("test", new Set(), Date.now());
      queue.retryNow();
    }
    this.context.changed();
    return this.report();
  }

  /** A receiver that has left the config keeps its messages until they expire, in case it comes back. */
  prune(now: number): void {
    const { sql, kv } = this.context;
    for (const queue of this.queues) queue.expire(now);
    sql.exec("DELETE FROM outbox WHERE at < ?", now - MESSAGE_LIFETIME);
    const current = this.queues.map(({ key }) => STATE_PREFIX + key);
    for (const [key] of [...kv.list({ prefix: STATE_PREFIX })]) if (!current.includes(key)) kv.delete(key);
    for (const [key] of [...kv.list({ prefix: PROBLEM_PREFIX })]) {
      if (!this.queues.some((queue) => key.startsWith(PROBLEM_PREFIX + queue.key))) kv.delete(key);
    }
  }

  /** Sends until the queue is empty or has to wait. */
  private async drain(queue: Queue, clock: () => number): Promise<void> {
    this.sending.add(queue);
    try {
      queue.expire(clock());
      for (let [message] = queue.first(); message; [message] = queue.first()) {
        const { nextAttemptAt } = queue.state;
        if (nextAttemptAt > clock()) return await this.context.wakeBy(nextAttemptAt);
        const failure = await sendToReceiver(queue.receiver, message, this.context.config);
        if (failure) queue.failed(message, failure, clock());
        else queue.delivered(message, clock());
      }
    } finally {
      this.sending.delete(queue);
    }
  }
}
