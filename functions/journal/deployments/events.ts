import * as z from "zod";
import { DeploymentEvent, fingerprint, subjectOf } from "../../../shared/deployments/event.ts";
import type { Delivery } from "../../../shared/deployments/model.ts";
import { effectOf } from "../../../shared/deployments/receive.ts";
import { spentEvents } from "../../../shared/deployments/retention.ts";
import type { BackupRow } from "../../../shared/lib/backup-format.ts";
import { isObject } from "../../../shared/lib/collections.ts";
import { digest } from "../../../shared/lib/hash.ts";
import { parseJson } from "../../../shared/lib/json.ts";
import { RETENTION } from "../../../shared/lib/time.ts";

// The trigger also serves an import, which writes events and knows nothing of the backlog.
export const EVENTS_SCHEMA = `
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

const IS_GENERIC = "event ->> 'source' = 'generic'";
const RUN = "event ->> 'operation'";

/** Format 1 knew no attempts. Its events are all put in the first, so that their deployments keep their ids and phases. */
export const ATTEMPTS_MIGRATION = `
  UPDATE deployment_events SET event = json_set(event, '$.attempt', 1) WHERE event ->> 'source' IN ('generic', 'rollouts');
  UPDATE deployments SET own = json_set(own, '$.attempt', 1), record = json_set(record, '$.attempt', 1);
  CREATE INDEX deployment_events_by_run ON deployment_events (subject, cluster, ${RUN}) WHERE ${IS_GENERIC};`;

/** The same change, for a row of a format 1 backup. */
export function inFirstAttempt(row: BackupRow["row"]): BackupRow["row"] {
  const event = parseJson(String(row.event));
  const hasAttempts = isObject(event) && (event.source === "generic" || event.source === "rollouts");
  return hasAttempts ? { ...row, event: JSON.stringify({ ...event, attempt: 1 }) } : row;
}

const UNPLACED = "";

export const EventRow = z
  .object({
    subject: z.string(),
    cluster: z.string(),
    event: z.string().transform(parseJson).pipe(DeploymentEvent),
  })
  .refine(
    ({ subject, cluster, event }) => subject === subjectOf(event) && cluster === (event.cluster ?? UNPLACED),
    "its event is about something else",
  );

/** The events that are folded together: one subject's, in one cluster or in all. */
export interface FoldScope {
  subject: string;
  cluster?: string;
}

/** Every distinct event that was acknowledged, and which of them have yet to be folded. */
export class DeploymentEvents {
  constructor(private readonly sql: SqlStorage) {}

  /** False for an event that is already here. */
  add(event: DeploymentEvent, now: number, key = fingerprint(event)): boolean {
    const row = [subjectOf(event), event.cluster ?? UNPLACED, key, now, JSON.stringify(event)];
    const insert = "INSERT INTO deployment_events VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING";
    return this.sql.exec(insert, ...row).rowsWritten > 0;
  }

  /** As `add`, but an event without a time may be stored again: in "running, paused, running" the last is news. */
  addFromRun(sent: DeploymentEvent, now: number): Delivery["outcome"] {
    const { event, changes } = effectOf(sent, this.bearingOn(sent));
    if (this.add(event, now)) return changes ? "stored" : "ignored";
    return changes && event.undated && this.add(event, now, digest(event, 24)) ? "stored" : "duplicate";
  }

  /** The events of the same run. If it repeats a phase, the successes of other runs since then matter too. */
  private bearingOn(event: DeploymentEvent): DeploymentEvent[] {
    const select = (table: string, condition: string, ...bindings: unknown[]): DeploymentEvent[] => {
      const query = `SELECT event FROM ${table} WHERE subject = ? AND cluster = ? AND ${condition}`;
      const rows = this.sql.exec<{ event: string }>(query, subjectOf(event), event.cluster ?? UNPLACED, ...bindings);
      return rows.toArray().map((row) => JSON.parse(row.event));
    };
    const ofRun = select(
      "deployment_events INDEXED BY deployment_events_by_run",
      `${IS_GENERIC} AND ${RUN} = ?`,
      event.operation,
    );
    const repeated = ofRun.filter(({ phase }) => phase === event.phase);
    if (repeated.length === 0) return ofRun;
    const since = Math.min(...repeated.map(({ at }) => at));
    const laterSuccess = `${RUN} != ? AND event ->> 'phase' = 'succeeded' AND event ->> 'at' > ?`;
    return [...ofRun, ...select("deployment_events", laterSuccess, event.operation, since)];
  }

  /** Takes one scope off the backlog. Fold it in the same transaction. */
  takeBacklog(): FoldScope | undefined {
    const [next] = this.sql
      .exec<{ subject: string; cluster: string }>("SELECT * FROM deployment_backlog LIMIT 1")
      .toArray();
    if (!next) return undefined;
    // An event without a cluster may belong with those of any cluster.
    const unplaced = "SELECT 1 FROM deployment_events WHERE subject = ? AND cluster = ? LIMIT 1";
    const scope =
      this.sql.exec(unplaced, next.subject, UNPLACED).toArray().length > 0 ? { subject: next.subject } : next;
    this.sql.exec(...within(scope, "DELETE FROM deployment_backlog"));
    return scope;
  }

  /** A scope's events, after deleting those that need not be kept. */
  tidy(scope: FoldScope, now: number): DeploymentEvent[] {
    const rows = this.sql.exec<{ cluster: string; fingerprint: string; received_at: number; event: string }>(
      ...within(scope, "SELECT cluster, fingerprint, received_at, event FROM deployment_events"),
    );
    const stored = new Map(
      rows.toArray().map(({ event, ...row }): [DeploymentEvent, typeof row] => [JSON.parse(event), row]),
    );
    for (const event of spentEvents([...stored.keys()], (each) => stored.get(each)?.received_at ?? now, now)) {
      const { cluster, fingerprint } = stored.get(event) ?? {};
      const remove = "DELETE FROM deployment_events WHERE subject = ? AND cluster = ? AND fingerprint = ?";
      this.sql.exec(remove, scope.subject, cluster, fingerprint);
      stored.delete(event);
    }
    return [...stored.keys()];
  }

  /** Puts on the backlog whatever has an event old enough to go. */
  sweep(now: number): void {
    this.sql.exec(
      `INSERT INTO deployment_backlog SELECT DISTINCT subject, cluster FROM deployment_events WHERE received_at < ?
       ON CONFLICT DO NOTHING`,
      now - RETENTION,
    );
  }
}

/** A statement and its bindings, limited to a scope. */
export const within = ({ subject, cluster }: FoldScope, statement: string): [string, ...string[]] =>
  cluster === undefined
    ? [`${statement} WHERE subject = ?`, subject]
    : [`${statement} WHERE subject = ? AND cluster = ?`, subject, cluster];
