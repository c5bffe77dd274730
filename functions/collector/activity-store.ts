import type { ActivityRecord } from "../../shared/capacity/activity/entry.ts";
import { ACTIVITY_RETENTION, type ActivityLog } from "../../shared/capacity/activity/listing.ts";
import { digest } from "../../shared/lib/hash.ts";

export const ACTIVITY_SCHEMA = `
  CREATE TABLE activity (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    logged_at INTEGER NOT NULL,
    entry TEXT NOT NULL
  ) STRICT;
  CREATE TABLE activity_epoch (epoch TEXT NOT NULL, started_at INTEGER NOT NULL) STRICT;
  CREATE TABLE activity_gaps (at INTEGER PRIMARY KEY) STRICT;
`;

const MOST_GAPS = 20;

/** The numbered log of one cluster's pools, claims and their nodes. */
export class ActivityStore {
  constructor(private readonly sql: SqlStorage) {}

  /** `interrupted` means that changes since the last call may have been missed. With nothing to add or expire, it writes no row. */
  append(entries: readonly ActivityRecord[], interrupted: boolean, now: number): void {
    const { sql } = this;
    if (!this.epoch()) sql.exec("INSERT INTO activity_epoch VALUES (?, ?)", digest(crypto.randomUUID()), now);
    else if (interrupted) sql.exec("INSERT OR IGNORE INTO activity_gaps VALUES (?)", now);

    for (const entry of entries.slice(-ACTIVITY_RETENTION.entries)) {
      sql.exec(
        `INSERT INTO activity (key, logged_at, entry)
         SELECT ?1, ?2, ?3 WHERE NOT EXISTS (SELECT 1 FROM activity WHERE key = ?1)`,
        entry.key,
        now,
        JSON.stringify(entry),
      );
    }
    this.prune(now);
  }

  read(now: number): ActivityLog {
    const { epoch, started_at } = this.epoch() ?? { epoch: digest("not started"), started_at: now };
    const rows = this.sql.exec<{ sequence: number; entry: string }>("SELECT sequence, entry FROM activity ORDER BY 1");
    const gaps = this.sql.exec<{ at: number }>("SELECT at FROM activity_gaps ORDER BY at");
    return {
      epoch,
      startedAt: started_at,
      entries: Array.from(rows, ({ sequence, entry }) => ({ ...JSON.parse(entry), sequence })),
      gaps: Array.from(gaps, ({ at }) => at),
    };
  }

  private epoch() {
    return this.sql.exec<{ epoch: string; started_at: number }>("SELECT * FROM activity_epoch").toArray()[0];
  }

  prune(now: number): void {
    const { sql } = this;
    const cutoff = now - ACTIVITY_RETENTION.age;
    // Entries expire in the order of their sequence, so this reads only as far as the first one that stays.
    const evicted = sql.exec<{ logged_at: number }>(
      `WITH newest AS (SELECT max(sequence) AS last FROM activity)
       DELETE FROM activity WHERE sequence < max(
         (SELECT last + 1 - ?1 FROM newest),
         coalesce(
           (SELECT sequence FROM activity WHERE logged_at >= ?2 ORDER BY sequence LIMIT 1),
           (SELECT last + 1 FROM newest)))
       RETURNING logged_at`,
      ACTIVITY_RETENTION.entries,
      cutoff,
    );
    const lostUntil = evicted.toArray().reduce((latest, row) => Math.max(latest, row.logged_at), 0);
    if (lostUntil > 0) sql.exec("UPDATE activity_epoch SET started_at = ?", lostUntil);
    sql.exec(
      "DELETE FROM activity_gaps WHERE at < ? OR at NOT IN (SELECT at FROM activity_gaps ORDER BY at DESC LIMIT ?)",
      cutoff,
      MOST_GAPS,
    );
  }
}
