import { RpcTarget } from "cloudflare:workers";
import { type AuditEntry, outcomeOfStatus } from "../../../shared/access/audit.ts";
import { decodeCursor, type Page, type PageQuery, toPage } from "../../../shared/lib/paging.ts";
import { iso } from "../../../shared/lib/time.ts";
import type { JournalContext } from "../context.ts";

export const AUDIT_SCHEMA = `
  CREATE TABLE audit (
    id INTEGER PRIMARY KEY, actor TEXT NOT NULL, method TEXT NOT NULL, path TEXT NOT NULL, status INTEGER NOT NULL
  ) STRICT;
`;

export const AUDIT_DETAILS = "ALTER TABLE audit ADD COLUMN subject TEXT; ALTER TABLE audit ADD COLUMN error TEXT;";

type Call = Pick<AuditEntry, "actor" | "method" | "path">;
type Outcome = Pick<AuditEntry, "status" | "subject" | "error">;
type Row = Call & { id: number; status: number; subject: string | null; error: string | null };

/** An id is a time in microseconds, so that a backup's entries and this instance's sort into one order. */
const idAt = (time: number) => time * 1000;

const shortened = (text?: string) => text?.slice(0, 1000) ?? null;

export class Audit extends RpcTarget {
  constructor(private readonly context: JournalContext) {
    super();
  }

  /** Returns the entry's id, for `finish`. The status stays 0 if the outcome is never learnt. */
  begin({ actor, method, path, status = 0, subject, error }: Call & Partial<Outcome>): number {
    return this.context.sql
      .exec<{ id: number }>(
        "INSERT INTO audit SELECT max(?, coalesce(max(id), 0) + 1), ?, ?, ?, ?, ?, ? FROM audit RETURNING id",
        idAt(Date.now()),
        actor,
        method,
        shortened(path),
        status,
        shortened(subject),
        shortened(error),
      )
      .one().id;
  }

  finish(id: number, { status, subject, error }: Outcome): void {
    const values = [status, shortened(subject), shortened(error), id];
    this.context.sql.exec(
      "UPDATE audit SET status = ?, subject = coalesce(?, subject), error = ? WHERE id = ?",
      ...values,
    );
  }

  list({ limit, cursor }: PageQuery): Page<AuditEntry> {
    const before = cursor ? Number(decodeCursor(cursor)) : Number.MAX_SAFE_INTEGER;
    const rows = this.context.sql.exec<Row>(
      "SELECT * FROM audit WHERE id < ? ORDER BY id DESC LIMIT ?",
      before,
      limit + 1,
    );
    const entries = rows.toArray().map((row) => ({
      ...row,
      at: iso(Math.floor(row.id / 1000)),
      outcome: outcomeOfStatus(row.status),
      subject: row.subject ?? undefined,
      error: row.error ?? undefined,
    }));
    return toPage(entries, limit, ({ id }) => String(id));
  }

  prune(now: number): void {
    this.context.sql.exec("DELETE FROM audit WHERE id < ?", idAt(now - this.context.config.retention));
  }
}
