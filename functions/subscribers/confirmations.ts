import { RpcTarget } from "cloudflare:workers";
import { CONFIRM_WITHIN, confirmationLimits, type Limit } from "../../shared/subscribers/limits.ts";
import type { Preferences } from "../../shared/subscribers/model.ts";
import { newToken, type SubscribersContext } from "./context.ts";
import { preferencesOf, type SubscriberList, type SubscriberRow } from "./list.ts";

/** A subscriber, with the preferences that one use of the form asked for. */
export type PendingConfirmation = SubscriberRow & { confirmation: string; attempts: number };

const SELECT_PENDING = `
  SELECT position, id, email, subscribers.token, state, reason, created, attempts,
    confirmations.token AS confirmation, confirmations.components, confirmations.language
  FROM confirmations JOIN subscribers ON position = subscriber`;

/** The form's requests. One changes nothing until its link is followed, so nobody can alter another's choice. */
export class Confirmations extends RpcTarget {
  constructor(
    private readonly context: SubscribersContext,
    private readonly list: SubscriberList,
  ) {
    super();
  }

  /**
   * Queues a confirmation email, whether or not the address is known. Returns false if the client or the whole form is
   * over its limit. The address's own limit is kept silently, because saying so would tell who has used the form.
   */
  async request(email: string, preferences: Preferences, client: string): Promise<boolean> {
    const now = Date.now();
    const limits = confirmationLimits(email, client);
    if (!this.allows(limits.client, now) || !this.allows(limits.all, now)) return false;

    this.context.transaction(() => {
      for (const limit of [limits.client, limits.all]) this.count(limit, now);
      if (!this.allows(limits.address, now)) return;
      this.count(limits.address, now);
      const { position } = this.list.withAddress(email) ?? this.list.add(email, preferences, "unconfirmed");
      this.context.sql.exec(
        "INSERT INTO confirmations (token, subscriber, components, language, at, due) VALUES (?1, ?2, ?3, ?4, ?5, ?5)",
        newToken(),
        position,
        JSON.stringify(preferences.components),
        preferences.language ?? null,
        now,
      );
    });
    await this.context.wakeBy(now);
    return true;
  }

  /** What following this link would subscribe to. */
  preferences(token: string): Preferences | undefined {
    const pending = this.withToken(token);
    return pending && preferencesOf(pending);
  }

  /** Returns the subscriber's lasting token. The link stays valid until it expires, so a second click is no error. */
  confirm(token: string): string | undefined {
    const pending = this.withToken(token);
    if (pending) this.list.activate(pending, preferencesOf(pending));
    return pending?.token;
  }

  due(now: number, limit: number): PendingConfirmation[] {
    const query = `${SELECT_PENDING} WHERE due <= ? ORDER BY due LIMIT ?`;
    return this.context.sql.exec<PendingConfirmation>(query, now, limit).toArray();
  }

  /** Without `due`, the email is not tried again. */
  attempted(token: string, due?: number): void {
    const query = "UPDATE confirmations SET attempts = attempts + 1, due = ? WHERE token = ?";
    this.context.sql.exec(query, due ?? null, token);
  }

  queue() {
    const query = "SELECT count(due) AS waiting, min(due) AS due, min(at) AS oldest FROM confirmations";
    const { waiting, due, oldest } = this.context.sql
      .exec<{ waiting: number; due: number | null; oldest: number | null }>(query)
      .one();
    return { waiting, due: due ?? Infinity, expires: (oldest ?? Infinity) + CONFIRM_WITHIN };
  }

  prune(now: number): void {
    const { sql } = this.context;
    sql.exec("DELETE FROM form_uses WHERE expires <= ?", now);
    const query = "DELETE FROM confirmations WHERE at <= ? RETURNING subscriber";
    for (const { subscriber } of sql.exec<{ subscriber: number }>(query, now - CONFIRM_WITHIN).toArray()) {
      sql.exec(
        `DELETE FROM subscribers WHERE position = ?1 AND state = 'unconfirmed'
         AND NOT EXISTS (SELECT 1 FROM confirmations WHERE subscriber = ?1)`,
        subscriber,
      );
    }
  }

  private withToken(token: string): PendingConfirmation | undefined {
    const query = `${SELECT_PENDING} WHERE confirmations.token = ? AND at > ?`;
    return this.context.sql.exec<PendingConfirmation>(query, token, Date.now() - CONFIRM_WITHIN).toArray()[0];
  }

  private allows({ key, most }: Limit, now: number): boolean {
    const query = "SELECT count(*) AS uses FROM form_uses WHERE key = ? AND expires > ?";
    return this.context.sql.exec<{ uses: number }>(query, key, now).one().uses < most;
  }

  private count({ key, period }: Limit, now: number): void {
    this.context.sql.exec("INSERT INTO form_uses VALUES (?, ?)", key, now + period);
  }
}
