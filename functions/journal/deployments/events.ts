import * as z from "zod";
import { DeploymentEvent, fingerprint, subjectOf } from "../../../shared/deployments/event.ts";
import type { Delivery } from "../../../shared/deployments/model.ts";
import { effectOf } from "../../../shared/deployments/receive.ts";
import { digest } from "../../../shared/lib/hash.ts";
import { parseJson } from "../../../shared/lib/json.ts";
import { RETENTION } from "../../../shared/lib/time.ts";
import type { CountedWork } from "../slices.ts";
import type { Format1Tables } from "./format-1.ts";
import { clustersInScope, type FoldScope } from "./scope.ts";

const IS_GENERIC = "event ->> 'source' = 'generic'";
const RUN = "event ->> 'operation'";
const AT = "event ->> 'at'";

// The trigger also serves an import, which writes events and knows nothing of the backlog.
export const EVENTS_SCHEMA = `
  CREATE TABLE deployment_events (
    subject TEXT NOT NULL,
    cluster TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    received_at INTEGER NOT NULL,
    event TEXT NOT NULL,
    PRIMARY KEY (subject, cluster, fingerprint)
  ) STRICT;
  CREATE INDEX deployment_events_by_time ON deployment_events (subject, cluster, ${AT});
  CREATE INDEX deployment_events_by_run ON deployment_events (subject, cluster, ${RUN}) WHERE ${IS_GENERIC};
  CREATE TRIGGER deployment_news AFTER INSERT ON deployment_events BEGIN
    INSERT INTO deployment_backlog VALUES (NEW.subject, NEW.cluster) ON CONFLICT DO NOTHING;
  END;`;

const EVENTS_A_READ = 500;
const EVENTS_A_SWEEP = 5000;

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

/** Every distinct event that was acknowledged, and which of them have yet to be folded. */
export class DeploymentEvents {
  constructor(
    private readonly sql: SqlStorage,
    readonly format1: Format1Tables,
  ) {}

  /** False for an event that is already here. */
  add(event: DeploymentEvent, now: number, key = fingerprint(event)): boolean {
    this.format1.moveNow(subjectOf(event), event.cluster ?? UNPLACED, key);
    const row = [subjectOf(event), event.cluster ?? UNPLACED, key, now, JSON.stringify(event)];
    const insert = "INSERT INTO deployment_events VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING";
    return this.sql.exec(insert, ...row).rowsWritten > 0;
  }

  /** As `add`, but an event without a time may be stored again: in "running, paused, running" the last is news. */
  addFromRun(sent: DeploymentEvent, now: number): Delivery["outcome"] {
    this.format1.moveNow(subjectOf(sent), sent.cluster ?? UNPLACED);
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
    const laterSuccess = `${RUN} != ? AND event ->> 'phase' = 'succeeded' AND ${AT} > ?`;
    return [
      ...ofRun,
      ...select("deployment_events INDEXED BY deployment_events_by_time", laterSuccess, event.operation, since),
    ];
  }

  /** Takes one scope off the backlog. */
  takeBacklog(): FoldScope | undefined {
    const [next] = this.sql.exec<Required<FoldScope>>("SELECT * FROM deployment_backlog LIMIT 1").toArray();
    if (!next) return undefined;
    // An event without a cluster may belong with those of any cluster.
    const unplaced = "SELECT 1 FROM deployment_events WHERE subject = ? AND cluster = ? LIMIT 1";
    const isWhole = next.cluster === UNPLACED || this.sql.exec(unplaced, next.subject, UNPLACED).toArray().length > 0;
    const scope = isWhole ? { subject: next.subject } : next;
    this.sql.exec(...within(scope, "DELETE FROM deployment_backlog"));
    return scope;
  }

  hasBacklog({ subject }: FoldScope): boolean {
    return this.sql.exec("SELECT 1 FROM deployment_backlog WHERE subject = ? LIMIT 1", subject).toArray().length > 0;
  }

  requeue({ subject, cluster = UNPLACED }: FoldScope): void {
    this.sql.exec("INSERT INTO deployment_backlog VALUES (?, ?) ON CONFLICT DO NOTHING", subject, cluster);
  }

  /** A scope's events from a time on, each with its row. */
  *read(scope: FoldScope, since = 0): CountedWork<Map<DeploymentEvent, { rowid: number; receivedAt: number }>> {
    const list = `SELECT rowid FROM deployment_events INDEXED BY deployment_events_by_time
      WHERE subject = ? AND cluster = ? AND ${AT} >= ?`;
    const rowids = clustersInScope(this.sql, "deployment_events", scope).flatMap((cluster) =>
      [...this.sql.exec(list, scope.subject, cluster, since).raw()].flat(),
    );
    const query = `SELECT rowid, received_at AS receivedAt, event FROM deployment_events
      WHERE rowid IN (SELECT value FROM json_each(?))`;
    const events = new Map<DeploymentEvent, { rowid: number; receivedAt: number }>();
    while (rowids.length > 0) {
      const some = rowids.splice(0, EVENTS_A_READ);
      const rows = this.sql.exec<{ rowid: number; receivedAt: number; event: string }>(query, JSON.stringify(some));
      for (const { event, ...row } of rows) events.set(JSON.parse(event), row);
      yield some.length;
    }
    return events;
  }

  delete(rowids: readonly number[]): void {
    const remove = "DELETE FROM deployment_events WHERE rowid IN (SELECT value FROM json_each(?))";
    if (rowids.length > 0) this.sql.exec(remove, JSON.stringify(rowids));
  }

  /** The scopes that have an event old enough to go, for one stretch of the table after another. */
  *expiring(now: number): Generator<FoldScope[]> {
    const { last } = this.sql.exec<{ last: number | null }>("SELECT max(rowid) AS last FROM deployment_events").one();
    const query = `SELECT DISTINCT subject, cluster FROM deployment_events NOT INDEXED
      WHERE rowid > ? AND rowid <= ? AND received_at < ?`;
    for (let after = 0; after < (last ?? 0); after += EVENTS_A_SWEEP)
      yield this.sql.exec<Required<FoldScope>>(query, after, after + EVENTS_A_SWEEP, now - RETENTION).toArray();
  }
}

/** A statement and its bindings, limited to a scope. */
const within = ({ subject, cluster }: FoldScope, statement: string): [string, ...string[]] =>
  cluster === undefined
    ? [`${statement} WHERE subject = ?`, subject]
    : [`${statement} WHERE subject = ? AND cluster = ?`, subject, cluster];
