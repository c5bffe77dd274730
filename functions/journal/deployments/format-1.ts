import type { BackupRow } from "../../../shared/lib/backup-format.ts";
import { isObject } from "../../../shared/lib/collections.ts";
import { parseJson } from "../../../shared/lib/json.ts";
import type { SlicedWork } from "../slices.ts";

/** The deployment tables as they were released. This is part of the first migration, and stays as it is. */
export const DEPLOYMENT_EVENTS_FORMAT_1 = `
  CREATE TABLE deployment_events (
    subject TEXT NOT NULL,
    cluster TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    received_at INTEGER NOT NULL,
    event TEXT NOT NULL,
    PRIMARY KEY (subject, cluster, fingerprint)
  ) STRICT, WITHOUT ROWID;
  CREATE TABLE deployment_backlog (
    subject TEXT NOT NULL,
    cluster TEXT NOT NULL,
    PRIMARY KEY (subject, cluster)
  ) STRICT, WITHOUT ROWID;
  CREATE TRIGGER deployment_news AFTER INSERT ON deployment_events BEGIN
    INSERT INTO deployment_backlog VALUES (NEW.subject, NEW.cluster) ON CONFLICT DO NOTHING;
  END;`;

export const DEPLOYMENT_RECORDS_FORMAT_1 = `
  CREATE TABLE deployments (
    id TEXT PRIMARY KEY,
    subject TEXT NOT NULL,
    cluster TEXT,
    application TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    own TEXT NOT NULL,
    record TEXT NOT NULL
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX deployments_by_subject ON deployments (subject, cluster, started_at);
  CREATE INDEX deployments_by_time ON deployments (started_at, id);`;

/** Renaming takes no time however large the tables are. `Format1Tables` then empties them in the background. */
export const SET_FORMAT_1_ASIDE = `
  DROP TRIGGER deployment_news;
  ALTER TABLE deployment_events RENAME TO format_1_events;
  ALTER TABLE deployments RENAME TO format_1_records;`;

/** Format 1 knew no attempts. Its events are all put in the first, so that their deployments keep their ids and phases. */
const IN_FIRST_ATTEMPT = "iif(event ->> 'source' IN ('generic', 'rollouts'), json_set(event, '$.attempt', 1), event)";

/** The same change, for a row of a format 1 backup. */
export function inFirstAttempt(row: BackupRow["row"]): BackupRow["row"] {
  const event = parseJson(String(row.event));
  const hasAttempts = isObject(event) && (event.source === "generic" || event.source === "rollouts");
  return hasAttempts ? { ...row, event: JSON.stringify({ ...event, attempt: 1 }) } : row;
}

const ROWS_A_SLICE = 300;
const KEY = "subject, cluster, fingerprint";

/** Moves format 1's events to the present table, where they are folded afresh, and deletes its records. */
export class Format1Tables {
  hasEvents: boolean;
  private readonly hasRecords: boolean;

  constructor(private readonly sql: SqlStorage) {
    this.hasEvents = this.keepUnlessEmpty("format_1_events");
    this.hasRecords = this.keepUnlessEmpty("format_1_records");
  }

  /** Moves these events ahead of their turn, because a new event has to be compared with them. */
  moveNow(subject: string, cluster: string, fingerprint?: string): void {
    if (!this.hasEvents) return;
    if (fingerprint === undefined) this.move("subject = ? AND cluster = ?", subject, cluster);
    else this.move(`(${KEY}) = (?, ?, ?)`, subject, cluster, fingerprint);
  }

  *moveEvents(): SlicedWork {
    if (!this.hasEvents) return;
    const next = `(${KEY}) IN (SELECT ${KEY} FROM format_1_events ORDER BY ${KEY} LIMIT ${ROWS_A_SLICE})`;
    while (this.move(next)) yield;
    // The last move has to be committed before it is relied on.
    yield;
    this.hasEvents = false;
  }

  /** Dropping the table whole would take seconds. */
  *deleteRecords(): SlicedWork {
    if (!this.hasRecords) return;
    const remove = `DELETE FROM format_1_records WHERE id IN (SELECT id FROM format_1_records LIMIT ${ROWS_A_SLICE})`;
    while (this.sql.exec(remove).rowsWritten > 0) yield;
  }

  private move(condition: string, ...bindings: string[]): boolean {
    this.sql.exec(
      `INSERT INTO deployment_events SELECT ${KEY}, received_at, ${IN_FIRST_ATTEMPT} FROM format_1_events
       WHERE ${condition} ON CONFLICT DO NOTHING`,
      ...bindings,
    );
    return this.sql.exec(`DELETE FROM format_1_events WHERE ${condition}`, ...bindings).rowsWritten > 0;
  }

  /** An emptied table is dropped at the next start, because SQLite drops none while any query is open. */
  private keepUnlessEmpty(table: string): boolean {
    const finds = (query: string) => this.sql.exec(query).toArray().length > 0;
    if (!finds(`SELECT 1 FROM sqlite_master WHERE name = '${table}'`)) return false;
    if (finds(`SELECT 1 FROM ${table} LIMIT 1`)) return true;
    this.sql.exec(`DROP TABLE ${table}`);
    return false;
  }
}
