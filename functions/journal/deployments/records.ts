import { REACH, withFamilies } from "../../../shared/deployments/family.ts";
import type { DeploymentRecord } from "../../../shared/deployments/fold.ts";
import type { Outcome } from "../../../shared/deployments/metrics.ts";
import type { DeploymentQuery } from "../../../shared/deployments/model.ts";
import { unique } from "../../../shared/lib/collections.ts";
import { DomainError } from "../../../shared/lib/errors.ts";
import { decodeCursor, type Page, toPage } from "../../../shared/lib/paging.ts";
import { parseTime } from "../../../shared/lib/time.ts";
import { type FoldScope, within } from "./events.ts";

// `own` is the deployment made from its own events. `record` is the same after its child rollouts' phases are applied.
export const RECORDS_SCHEMA = `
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

const SEARCHED = ["application", "cluster", "destination", "revisions", "images", "actor", "message"]
  .map((field) => `coalesce(record ->> '${field}', '')`)
  .join(" || ' ' || ");

const CONDITIONS = {
  id: "id = ?",
  application: "application = ?",
  // A cluster that only Paralus knows is not in the config, so its events hold its name as their destination.
  cluster: "coalesce(cluster, lower(record ->> 'destination')) = ?",
  q: `NOT EXISTS (SELECT 1 FROM json_each(?) WHERE instr(lower(${SEARCHED}), lower(value)) = 0)`,
  source: "record ->> 'source' = ?",
  phase: "record ->> 'phase' = ?",
  since: "started_at >= ?",
  until: "started_at < ?",
};
type Filter = Partial<Record<keyof typeof CONDITIONS, string | number>>;

type Row = { id: string; started_at: number; own: string; record: string };

const read = (json: string): DeploymentRecord => JSON.parse(json);

/** The fold of the stored events. It can always be made again from them, so no backup holds it. */
export class DeploymentRecords {
  constructor(private readonly sql: SqlStorage) {}

  /** Writes only what differs. Returns the start times around which families may have changed. */
  replace(scope: FoldScope, records: readonly DeploymentRecord[]): number[] {
    const rows = this.sql.exec<Omit<Row, "record">>(...within(scope, "SELECT id, started_at, own FROM deployments"));
    const old = new Map(rows.toArray().map((row) => [row.id, row]));
    const touched: number[] = [];
    for (const record of records) {
      const { id, cluster = null, application, startedAt } = record;
      const own = JSON.stringify(record);
      const before = old.get(id);
      old.delete(id);
      if (before?.own === own) continue;
      const values = [id, scope.subject, cluster, application, startedAt, own, own];
      this.sql.exec("INSERT OR REPLACE INTO deployments VALUES (?, ?, ?, ?, ?, ?, ?)", ...values);
      touched.push(startedAt, before?.started_at ?? startedAt);
    }
    for (const { id, started_at } of old.values()) {
      this.sql.exec("DELETE FROM deployments WHERE id = ?", id);
      touched.push(started_at);
    }
    return touched;
  }

  /**
   * Works out parents and children again around these start times. A change affects records up to `REACH` away,
   * and those depend on records up to `REACH` further, so twice as much is read as may be written.
   */
  relink(touched: readonly number[]): void {
    for (const step of unique(touched.map((time) => Math.floor(time / REACH)))) {
      const filter = { since: (step - 2) * REACH, until: (step + 3) * REACH };
      const rows = this.select<Row>("id, started_at, own, record", filter).toArray();
      for (const [index, record] of withFamilies(rows.map(({ own }) => read(own))).entries()) {
        if (Math.abs(Math.floor(record.startedAt / REACH) - step) > 1) continue;
        const json = JSON.stringify(record);
        if (json !== rows[index]?.record)
          this.sql.exec("UPDATE deployments SET record = ? WHERE id = ?", json, record.id);
      }
    }
  }

  find(filter: Filter): DeploymentRecord[] {
    return [...this.select<Pick<Row, "record">>("record", filter)].map(({ record }) => read(record));
  }

  latest(scope: FoldScope): DeploymentRecord | undefined {
    const [statement, ...bindings] = within(scope, "SELECT record FROM deployments");
    const [row] = this.sql.exec<Pick<Row, "record">>(`${statement} ORDER BY started_at DESC LIMIT 1`, ...bindings);
    return row && read(row.record);
  }

  /** Newest first. */
  page({ limit, cursor, since, until, q, ...filter }: DeploymentQuery): Page<DeploymentRecord> {
    const rows = this.select<Pick<Row, "record">>(
      "record",
      { ...filter, q: JSON.stringify(q?.split(/\s+/)), since: parseTime(since), until: parseTime(until) },
      "AND (started_at, id) < (?, ?) ORDER BY started_at DESC, id DESC LIMIT ?",
      ...(cursor ? positionOf(cursor) : [Number.MAX_SAFE_INTEGER, ""]),
      limit + 1,
    );
    const records = [...rows].map(({ record }) => read(record));
    return toPage(records, limit, ({ startedAt, id }) => `${startedAt} ${id}`);
  }

  /** Row by row, because a long window holds too many records to keep whole. */
  outcomes(filter: Filter): Outcome[] {
    const outcomes: Outcome[] = [];
    for (const row of this.select<{ subject: string; record: string }>("subject, record", filter)) {
      const { parentId, application, cluster, destination, phase, startedAt, finishedAt, timed } = read(row.record);
      const lane = `${row.subject} ${cluster ?? destination}`;
      if (!parentId) outcomes.push({ lane, application, cluster, phase, startedAt, finishedAt, timed });
    }
    return outcomes;
  }

  private select<T extends Partial<Row>>(columns: string, filter: Filter, rest = "", ...more: (string | number)[]) {
    const values = new Map(Object.entries(filter));
    const used = Object.entries(CONDITIONS).filter(([name]) => values.get(name) !== undefined);
    const where = ["TRUE", ...used.map(([, condition]) => condition)].join(" AND ");
    const bindings = [...used.map(([name]) => values.get(name)), ...more];
    return this.sql.exec<T>(`SELECT ${columns} FROM deployments WHERE ${where} ${rest}`, ...bindings);
  }
}

function positionOf(cursor: string): [number, string] {
  const [, time, id] = /^(\d+) (\w+)$/.exec(decodeCursor(cursor)) ?? [];
  if (time && id) return [Number(time), id];
  throw new DomainError("cursor_invalid", "The cursor is from another list. Start again without it.");
}
