import { RpcTarget } from "cloudflare:workers";
import type { JournalContext } from "../context.ts";

export const SESSIONS_SCHEMA = `
  CREATE TABLE sessions (id TEXT PRIMARY KEY, proof TEXT NOT NULL, expires INTEGER NOT NULL) STRICT, WITHOUT ROWID;
`;

/** Browser sessions. They are stored so that signing out ends one, and hold only hashes. */
export class Sessions extends RpcTarget {
  constructor(private readonly context: JournalContext) {
    super();
  }

  open(id: string, proof: string, expires: number): void {
    this.context.sql.exec("INSERT INTO sessions VALUES (?, ?, ?)", id, proof, expires);
  }

  proofOf(id: string): string | undefined {
    const rows = this.context.sql.exec<{ proof: string }>(
      "SELECT proof FROM sessions WHERE id = ? AND expires > ?",
      id,
      Date.now(),
    );
    return rows.toArray()[0]?.proof;
  }

  close(id: string): void {
    this.context.sql.exec("DELETE FROM sessions WHERE id = ?", id);
  }

  prune(now: number): void {
    this.context.sql.exec("DELETE FROM sessions WHERE expires <= ?", now);
  }
}
