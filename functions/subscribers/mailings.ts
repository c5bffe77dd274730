import { RpcTarget } from "cloudflare:workers";
import { sumBy } from "../../shared/lib/collections.ts";
import { DAY, iso } from "../../shared/lib/time.ts";
import { MESSAGE_LIFETIME } from "../../shared/notifications/retry.ts";
import {
  audienceOf,
  type MailEvent,
  type RowRange,
  STALE_AFTER,
  startingAfter,
  threadOf,
} from "../../shared/subscribers/mailings.ts";
import type { MailingReport } from "../../shared/subscribers/model.ts";
import type { SubscribersContext } from "./context.ts";
import type { SubscriberRow } from "./list.ts";

/** A finished mailing is kept so that its thread's later messages know who got it. */
const KEPT_FOR = 180 * DAY;

type MailingRow = Record<"id" | "thread" | "event" | "audience" | "remaining", string> &
  Record<"number" | "first" | "at" | "sent" | "suspended" | "dropped", number>;

export type Mailing = Omit<MailingRow, "event" | "remaining"> & { event: MailEvent; remaining: RowRange[] };

/** A subscriber whose message is to be tried again. */
export type Retry = SubscriberRow & { mailing: number; attempts: number };

/** A condition on `subscribers`, whose audience is parameter 1. An empty list on either side means all components. */
const IS_ADDRESSED = `state = 'active' AND (?1 = '[]' OR components = '[]'
  OR EXISTS (SELECT 1 FROM json_each(components) WHERE value IN (SELECT value FROM json_each(?1))))`;

/** A condition on `retries`. One subscriber's messages go out in order, so that "Resolved" never comes first. */
const IS_NEXT_IN_LINE = `NOT EXISTS (
  SELECT 1 FROM retries AS earlier WHERE earlier.subscriber = retries.subscriber AND earlier.mailing < retries.mailing)`;

/**
 * The queue. A mailing is one row and a position in the list of subscribers, however long that is. Only a message that
 * the server did not accept gets a row of its own.
 */
export class Mailings extends RpcTarget {
  constructor(private readonly context: SubscribersContext) {
    super();
  }

  /** The Journal sends an event until this returns, so a repeated `id` adds nothing. */
  async add(id: string, at: number, event: MailEvent): Promise<void> {
    const { sql } = this.context;
    const thread = threadOf(event);
    const earlier = this.audienceSoFar(thread);
    const { last } = sql.exec<{ last: number | null }>("SELECT max(position) AS last FROM subscribers").one();
    sql.exec(
      "INSERT OR IGNORE INTO mailings (id, thread, first, at, event, audience, remaining) VALUES (?, ?, ?, ?, ?, ?, ?)",
      id,
      thread,
      Number(earlier === undefined),
      at,
      ...[event, audienceOf(event.components, earlier), last ? [[0, last]] : []].map((each) => JSON.stringify(each)),
    );
    await this.context.wakeBy(Date.now());
  }

  /** How many people a message about these components would go to. */
  recipients(components: string[], thread?: string): number {
    const audience = JSON.stringify(audienceOf(components, thread ? this.audienceSoFar(thread) : undefined));
    return this.countIn(audience, [0, Number.MAX_SAFE_INTEGER]);
  }

  get(number: number): Mailing | undefined {
    return this.select("WHERE number = ?", number)[0];
  }

  newest(): number {
    return this.context.sql.exec<{ last: number | null }>("SELECT max(number) AS last FROM mailings").one().last ?? 0;
  }

  /** The mailing to go on with. An incident does not wait behind an announcement of maintenance. */
  current(): Mailing | undefined {
    const unfinished = this.select("WHERE remaining != '[]' ORDER BY number");
    return unfinished.find(({ event }) => "incident" in event) ?? unfinished[0];
  }

  /** The next subscribers, and what will remain after them. Those who are `behind` have an earlier message waiting. */
  next({ audience, remaining: [range = [0, 0], ...later] }: Mailing, limit: number) {
    const subscribers = this.context.sql
      .exec<SubscriberRow & { behind: number }>(
        `SELECT *, EXISTS (SELECT 1 FROM retries WHERE subscriber = position) AS behind FROM subscribers
         WHERE position > ?2 AND position <= ?3 AND ${IS_ADDRESSED} ORDER BY position LIMIT ?4`,
        audience,
        ...range,
        limit,
      )
      .toArray();
    const last = subscribers[limit - 1];
    const remaining: RowRange[] = last ? [[last.position, range[1]], ...later] : later;
    return { subscribers, remaining };
  }

  setRemaining(number: number, remaining: RowRange[]): void {
    this.context.sql.exec("UPDATE mailings SET remaining = ? WHERE number = ?", JSON.stringify(remaining), number);
  }

  tally(number: number, column: "sent" | "suspended" | "dropped", count: number): void {
    this.context.sql.exec(`UPDATE mailings SET ${column} = ${column} + ? WHERE number = ?`, count, number);
  }

  dueRetries(now: number, limit: number): Retry[] {
    const query = `SELECT subscribers.*, mailing, attempts FROM retries JOIN subscribers ON position = subscriber
      WHERE due <= ? AND ${IS_NEXT_IN_LINE} ORDER BY due LIMIT ?`;
    return this.context.sql.exec<Retry>(query, now, limit).toArray();
  }

  /** Does nothing for a subscriber who left while the message was being tried. */
  retry({ position, mailing, attempts }: Retry, due: number): void {
    const query = `INSERT OR REPLACE INTO retries
      SELECT position, ?2, ?3, ?4 FROM subscribers WHERE position = ?1 AND state = 'active'`;
    this.context.sql.exec(query, position, mailing, attempts, due);
  }

  forgetRetry({ position, mailing }: Retry): void {
    this.context.sql.exec("DELETE FROM retries WHERE subscriber = ? AND mailing = ?", position, mailing);
  }

  /** When there is next something to send. */
  nextDue(): number {
    if (this.current()) return 0;
    const query = `SELECT min(due) AS due FROM retries WHERE ${IS_NEXT_IN_LINE}`;
    return this.context.sql.exec<{ due: number | null }>(query).one().due ?? Infinity;
  }

  /** Gives up the mailing's unsent messages. */
  drop(mailing: Mailing): void {
    this.tally(mailing.number, "dropped", this.waitingFor(mailing));
    this.setRemaining(mailing.number, []);
    this.context.sql.exec("DELETE FROM retries WHERE mailing = ?", mailing.number);
  }

  /** Drops what has waited long and has a successor in its thread, and what has waited too long in any case. */
  dropStale(now: number): void {
    for (const { number, at, thread } of this.unsent()) {
      if (now - at < STALE_AFTER) continue;
      // Read again, because dropping an earlier one may have moved its start.
      const [mailing, successor] = this.select(
        "WHERE thread = ? AND number >= ? ORDER BY number LIMIT 2",
        thread,
        number,
      );
      if (!mailing || (!successor && now - at < MESSAGE_LIFETIME)) continue;
      this.drop(mailing);
      const [position] = mailing.remaining[0] ?? [];
      if (successor && position) this.setRemaining(successor.number, startingAfter(position, successor.remaining));
    }
  }

  prune(now: number): void {
    this.context.sql.exec("DELETE FROM mailings WHERE at < ?", now - KEPT_FOR);
  }

  report(): { waiting: number; mailings: MailingReport[] } {
    const waiting = new Map(this.unsent().map((mailing) => [mailing.id, this.waitingFor(mailing)]));
    const mailings = this.select("ORDER BY number DESC LIMIT 20").map(({ id, at, event, sent, suspended, dropped }) => {
      const { type, title } = event;
      return { id, type, title, at: iso(at), sent, waiting: waiting.get(id) ?? 0, suspended, dropped };
    });
    return { waiting: sumBy(waiting.values(), (count) => count), mailings };
  }

  private unsent(): Mailing[] {
    const numbers = "SELECT number FROM mailings WHERE remaining != '[]' UNION SELECT mailing FROM retries";
    return this.select(`WHERE number IN (${numbers}) ORDER BY number`);
  }

  private waitingFor({ number, audience, remaining }: Mailing): number {
    const query = "SELECT count(*) AS count FROM retries WHERE mailing = ?";
    const { count } = this.context.sql.exec<{ count: number }>(query, number).one();
    return count + sumBy(remaining, (range) => this.countIn(audience, range));
  }

  private countIn(audience: string, range: RowRange): number {
    const query = `SELECT count(*) AS count FROM subscribers WHERE position > ?2 AND position <= ?3 AND ${IS_ADDRESSED}`;
    return this.context.sql.exec<{ count: number }>(query, audience, ...range).one().count;
  }

  private audienceSoFar(thread: string): string[] | undefined {
    const [latest] = this.select("WHERE thread = ? ORDER BY number DESC LIMIT 1", thread);
    return latest && JSON.parse(latest.audience);
  }

  private select(clauses: string, ...values: (string | number)[]): Mailing[] {
    return Array.from(this.context.sql.exec<MailingRow>(`SELECT * FROM mailings ${clauses}`, ...values), (row) => ({
      ...row,
      event: JSON.parse(row.event),
      remaining: JSON.parse(row.remaining),
    }));
  }
}
