import { RpcTarget } from "cloudflare:workers";
import { notFound } from "../../shared/lib/errors.ts";
import { digest } from "../../shared/lib/hash.ts";
import { decodeCursor, type Page, toPage } from "../../shared/lib/paging.ts";
import { iso } from "../../shared/lib/time.ts";
import { subscribersCsv } from "../../shared/subscribers/csv.ts";
import type { AcceptedRow } from "../../shared/subscribers/import.ts";
import type {
  Preferences,
  Subscriber,
  SubscriberImportResult,
  SubscriberSearch,
  SubscriberState,
} from "../../shared/subscribers/model.ts";
import { newToken, type SubscribersContext } from "./context.ts";

export type SubscriberRow = {
  position: number;
  id: string;
  email: string;
  token: string;
  components: string;
  language: string | null;
  state: SubscriberState;
  reason: string | null;
  created: number;
};

export const preferencesOf = (row: Pick<SubscriberRow, "components" | "language">): Preferences => ({
  components: JSON.parse(row.components),
  language: row.language ?? undefined,
});

const toSubscriber = (row: SubscriberRow): Subscriber => ({
  id: row.id,
  email: row.email,
  ...preferencesOf(row),
  confirmed: row.state !== "unconfirmed",
  state: row.state,
  createdAt: iso(row.created),
  reason: row.reason ?? undefined,
});

const hashOf = (email: string) => digest(email, 32);

/** Who is subscribed, and to what. */
export class SubscriberList extends RpcTarget {
  constructor(private readonly context: SubscribersContext) {
    super();
  }

  /** Newest first. */
  search({ search = "", state, limit, cursor }: SubscriberSearch): Page<Subscriber> {
    const rows = this.context.sql.exec<SubscriberRow>(
      `SELECT * FROM subscribers WHERE position < ?1 AND instr(email, ?2) AND state = coalesce(?3, state)
       ORDER BY position DESC LIMIT ?4`,
      cursor ? Number(decodeCursor(cursor)) : Number.MAX_SAFE_INTEGER,
      search.toLowerCase(),
      state ?? null,
      limit + 1,
    );
    const { items, page } = toPage(rows.toArray(), limit, ({ position }) => String(position));
    return { items: items.map(toSubscriber), page };
  }

  csv(): string {
    const query = "SELECT * FROM subscribers WHERE state != 'unconfirmed' ORDER BY position";
    return subscribersCsv(Array.from(this.context.sql.exec<SubscriberRow>(query), toSubscriber));
  }

  /** Adds people who have agreed elsewhere. One who has only not confirmed here yet is confirmed by this. */
  import(rows: readonly AcceptedRow[]): SubscriberImportResult {
    const result: SubscriberImportResult = { added: 0, existing: 0, rejected: [] };
    this.context.transaction(() => {
      for (const { row, email, ...preferences } of rows) {
        const known = this.withAddress(email);
        if (known && known.state !== "unconfirmed") result.existing++;
        else if (this.hasLeft(email)) result.rejected.push({ row, reason: "This address has unsubscribed here." });
        else {
          if (known) this.activate(known, preferences);
          else this.add(email, preferences, "active");
          result.added++;
        }
      }
    });
    return result;
  }

  erase(id: string): void {
    const { rowsWritten } = this.context.sql.exec("DELETE FROM subscribers WHERE id = ?", id);
    if (rowsWritten === 0) throw notFound("There is no subscriber with this id.");
  }

  /** For the holder of a link. It gives no address, because a link may have been forwarded. */
  preferences(token: string): Preferences | undefined {
    const row = this.withToken(token);
    return row && preferencesOf(row);
  }

  /** Returns false if the link belongs to nobody. */
  change(token: string, preferences: Preferences): boolean {
    const row = this.withToken(token);
    if (row) this.activate(row, preferences);
    return row !== undefined;
  }

  /** Returns false if the link belongs to nobody. */
  unsubscribe(token: string): boolean {
    const row = this.withToken(token);
    if (!row) return false;
    this.context.sql.exec("INSERT OR IGNORE INTO unsubscribed VALUES (?)", hashOf(row.email));
    this.erase(row.id);
    return true;
  }

  counts(): Record<SubscriberState, number> {
    const query = "SELECT state, count(*) AS count FROM subscribers GROUP BY state";
    const counts = { active: 0, unconfirmed: 0, suspended: 0 };
    for (const { state, count } of this.context.sql.exec<{ state: SubscriberState; count: number }>(query))
      counts[state] = count;
    return counts;
  }

  withAddress(email: string): SubscriberRow | undefined {
    return this.context.sql.exec<SubscriberRow>("SELECT * FROM subscribers WHERE email = ?", email).toArray()[0];
  }

  hasLeft(email: string): boolean {
    return this.context.sql.exec("SELECT 1 FROM unsubscribed WHERE hash = ?", hashOf(email)).toArray().length > 0;
  }

  add(email: string, { components, language }: Preferences, state: SubscriberState): SubscriberRow {
    const query = `INSERT INTO subscribers (id, email, token, components, language, state, created)
      VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING *`;
    const values = [newToken().slice(0, 16), email, newToken(), JSON.stringify(components), language ?? null];
    return this.context.sql.exec<SubscriberRow>(query, ...values, state, Date.now()).one();
  }

  activate({ id, email }: Pick<SubscriberRow, "id" | "email">, { components, language }: Preferences): void {
    const { sql } = this.context;
    const query = "UPDATE subscribers SET state = 'active', reason = NULL, components = ?, language = ? WHERE id = ?";
    sql.exec(query, JSON.stringify(components), language ?? null, id);
    sql.exec("DELETE FROM unsubscribed WHERE hash = ?", hashOf(email));
  }

  suspend(position: number, reason: string): void {
    const query = "UPDATE subscribers SET state = 'suspended', reason = ? WHERE position = ? AND state = 'active'";
    this.context.sql.exec(query, reason, position);
    this.context.sql.exec("DELETE FROM retries WHERE subscriber = ?", position);
  }

  private withToken(token: string): SubscriberRow | undefined {
    return this.context.sql.exec<SubscriberRow>("SELECT * FROM subscribers WHERE token = ?", token).toArray()[0];
  }
}
