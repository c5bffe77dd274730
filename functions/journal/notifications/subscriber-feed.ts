import { SECOND } from "../../../shared/lib/time.ts";
import type { Notice } from "../../../shared/notifications/notice.ts";
import { mailEventOf } from "../../../shared/subscribers/mailings.ts";
import { logError } from "../../log.ts";
import { subscribersOf } from "../../objects.ts";
import type { JournalContext } from "../context.ts";

/** Its rows in the outbox table. A configured receiver's key is a hash, so the two cannot clash. */
const RECEIVER = "subscribers";
const RETRY_AFTER = 5 * SECOND;

/** Hands public notices to the Subscribers object, in order: one call for each, however many people it will mail. */
export class SubscriberFeed {
  private isDelivering = false;

  constructor(private readonly context: JournalContext) {}

  offer(notice: Notice, now: number): void {
    const event = this.context.config.email && mailEventOf(notice);
    if (!event) return;
    this.context.sql.exec(
      `INSERT INTO outbox (receiver, position, id, at, notice)
       SELECT ?1, coalesce(max(position), 0) + 1, ?2, ?3, ?4 FROM outbox WHERE receiver = ?1`,
      RECEIVER,
      crypto.randomUUID(),
      now,
      JSON.stringify(event),
    );
  }

  async deliver(): Promise<void> {
    const { config, env, sql } = this.context;
    if (!config.email || this.isDelivering) return;
    this.isDelivering = true;
    try {
      for (let next = this.first(); next; next = this.first()) {
        await subscribersOf(env).mailings.add(next.id, next.at, JSON.parse(next.notice));
        sql.exec("DELETE FROM outbox WHERE receiver = ? AND id = ?", RECEIVER, next.id);
      }
    } catch (error) {
      logError("subscribers_unreachable", error);
      await this.context.wakeBy(Date.now() + RETRY_AFTER);
    } finally {
      this.isDelivering = false;
    }
  }

  private first() {
    const query = "SELECT id, at, notice FROM outbox WHERE receiver = ? ORDER BY position LIMIT 1";
    return this.context.sql.exec<{ id: string; at: number; notice: string }>(query, RECEIVER).toArray()[0];
  }
}
