import { RpcTarget } from "cloudflare:workers";
import { Person } from "../../../shared/access/people.ts";
import { decodeCursor, type Page, type PageQuery, toPage } from "../../../shared/lib/paging.ts";
import type { JournalContext } from "../context.ts";

export const SESSIONS_SCHEMA = `
  CREATE TABLE sessions (id TEXT PRIMARY KEY, proof TEXT NOT NULL, expires INTEGER NOT NULL) STRICT, WITHOUT ROWID;
`;

export const SESSION_OWNERS =
  "ALTER TABLE sessions ADD COLUMN token TEXT; ALTER TABLE sessions ADD COLUMN person TEXT;";

/** It has a `token` or a `person`, unless format 1 stored it. */
export interface StoredSession {
  id: string;
  proof: string;
  expires: number;
  /** The token's name. */
  token?: string;
  person?: Person;
}

type Row = { id: string; proof: string; expires: number; token: string | null; person: string | null };

const fromRow = ({ token, person, ...row }: Row): StoredSession => ({
  ...row,
  token: token ?? undefined,
  person: person === null ? undefined : Person.parse(JSON.parse(person)),
});

/** Browser sessions. They are stored so that they can be ended, and hold no cookie or secret. */
export class Sessions extends RpcTarget {
  constructor(private readonly context: JournalContext) {
    super();
  }

  /** Ends the sessions that the same browser had before. */
  open({ id, proof, expires, token, person }: StoredSession, replaces: string[]): void {
    const values = [id, proof, expires, token ?? null, person ? JSON.stringify(person) : null];
    this.context.transaction(() => {
      for (const earlier of replaces) this.close(earlier);
      this.context.sql.exec("INSERT INTO sessions VALUES (?, ?, ?, ?, ?)", ...values);
    });
  }

  get(id: string): StoredSession | undefined {
    return this.query("SELECT * FROM sessions WHERE id = ? AND expires > ?", id, Date.now())[0];
  }

  /** Newest first. */
  list({ limit, cursor }: PageQuery): Page<StoredSession> {
    const [expires = Number.MAX_SAFE_INTEGER, id = ""] = cursor ? decodeCursor(cursor).split(" ") : [];
    const sessions = this.query(
      "SELECT * FROM sessions WHERE expires > ? AND (expires, id) < (?, ?) ORDER BY expires DESC, id DESC LIMIT ?",
      Date.now(),
      Number(expires),
      id,
      limit + 1,
    );
    return toPage(sessions, limit, (session) => `${session.expires} ${session.id}`);
  }

  /** Returns the session, if there was one. */
  close(id: string): StoredSession | undefined {
    return this.query("DELETE FROM sessions WHERE id = ? RETURNING *", id)[0];
  }

  prune(now: number): void {
    this.context.sql.exec("DELETE FROM sessions WHERE expires <= ?", now);
  }

  private query(statement: string, ...values: (string | number)[]): StoredSession[] {
    return this.context.sql
      .exec<Row>(statement, ...values)
      .toArray()
      .map(fromRow);
  }
}
