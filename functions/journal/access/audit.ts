import { RpcTarget } from "cloudflare:workers";
import type { AuditEntry } from "../../../shared/access/model.ts";
import { decodeCursor, type Page, type PageQuery, toPage } from "../../../shared/lib/paging.ts";
import { iso, RETENTION } from "../../../shared/lib/time.ts";
import type { JournalContext } from "../context.ts";

export const AUDIT_SCHEMA = `
  CREATE TABLE audit (
    id INTEGER PRIMARY KEY, actor TEXT NOT NULL, method TEXT NOT NULL, path TEXT NOT NULL, status INTEGER NOT NULL
  ) STRICT;
`;

/** An id is a time in microseconds, so that a backup's entries and this instance's interleave. */
const idAt = (time: number) => time * 1000;

export class Audit extends RpcTarget {
  constructor(private readonly context: JournalContext) {
    super();
  }

  /** Before the write, so that none can happen unrecorded. Status 0 stays if its outcome is never learnt. */
  begin({ actor, method, path }: Pick<AuditEntry, "actor" | "method" | "path">): number {
    return this.context.sql
      .exec<{ id: number }>(
        "INSERT INTO audit SELECT max(?, coalesce(max(id), 0) + 1), ?, ?, ?, 0 FROM audit RETURNING id",
        idAt(Date.now()),
        actor,
        method,
        path.slice(0, 1000),
      )
      .one().id;
  }

  finish(id: number, status: number): void {
    this.context.sql.exec("UPDATE audit SET status = ? WHERE id = ?", status, id);
  }

  list({ limit, cursor }: PageQuery): Page<AuditEntry> {
    const before = cursor ? Number(decodeCursor(cursor)) : Number.MAX_SAFE_INTEGER;
    const rows = this.context.sql.exec<Omit<AuditEntry, "at">>(
      "SELECT * FROM audit WHERE id < ? ORDER BY id DESC LIMIT ?",
      before,
      limit + 1,
    );
    const entries = rows.toArray().map((row) => ({ ...row, at: iso(Math.floor(row.id / 1000)) }));
    return toPage(entries, limit, ({ id }) => String(id));
  }

  prune(now: number): void {
    this.context.sql.exec("DELETE FROM audit WHERE id < ?", idAt(now - RETENTION));
  }
}
