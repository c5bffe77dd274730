import { RpcTarget } from "cloudflare:workers";
import type { BackupRow, ImportResult } from "../../shared/lib/backup-format.ts";
import { SUBSCRIBERS_BACKUP } from "../../shared/subscribers/backup.ts";
import type { SubscribersContext } from "./context.ts";
import type { SubscriberList } from "./list.ts";

const ROWS_A_CALL = 1000;
const COLUMNS = Object.keys(SUBSCRIBERS_BACKUP.subscribers.shape).join();

const EXPORTS = {
  subscribers: { key: "id", query: `SELECT ${COLUMNS} FROM subscribers WHERE state != 'unconfirmed' AND id > ?` },
  unsubscribed: { key: "hash", query: "SELECT hash FROM unsubscribed WHERE hash > ?" },
};

/** This object's share of a backup. The Journal writes and reads the file, and calls these for the rows. */
export class SubscribersBackup extends RpcTarget {
  constructor(
    private readonly context: SubscribersContext,
    private readonly list: SubscriberList,
  ) {
    super();
  }

  rowsAfter(table: keyof typeof EXPORTS, after = "") {
    const { key, query } = EXPORTS[table];
    const rows = this.context.sql
      .exec<BackupRow["row"]>(`${query} ORDER BY ${key} LIMIT ${ROWS_A_CALL}`, after)
      .toArray();
    return { rows, key: [rows.at(-1)?.[key] ?? null] };
  }

  /** Overwrites nothing, and does not bring back someone who has unsubscribed since. */
  restore(rows: readonly BackupRow[]): ImportResult {
    const imported = this.context.transaction(() => rows.filter((row) => this.insert(row)).length);
    return { imported, skipped: rows.length - imported };
  }

  private insert({ table, row }: BackupRow): boolean {
    const { sql } = this.context;
    if (table === "unsubscribed")
      return sql.exec("INSERT OR IGNORE INTO unsubscribed VALUES (?)", row.hash).rowsWritten > 0;

    const subscriber = SUBSCRIBERS_BACKUP.subscribers.parse(row);
    if (this.list.hasLeft(subscriber.email)) return false;
    // Using the form before the restore must not cost a confirmed subscription.
    sql.exec("DELETE FROM subscribers WHERE email = ? AND state = 'unconfirmed'", subscriber.email);
    const values = Object.values(subscriber);
    const insert = `INSERT OR IGNORE INTO subscribers (${Object.keys(subscriber)}) VALUES (${values.map(() => "?")}) RETURNING 1`;
    return sql.exec(insert, ...values).toArray().length > 0;
  }
}
