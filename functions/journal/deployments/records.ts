import { withDuplicates } from "../../../shared/deployments/duplicates.ts";
import { REACH, withFamilies } from "../../../shared/deployments/family.ts";
import { type DeploymentRecord, deploysRevision } from "../../../shared/deployments/fold.ts";
import { type DeploymentQuery, outcomeOf } from "../../../shared/deployments/model.ts";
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
  // Only narrows the search. `deploysRevision` decides.
  revision: "instr(lower(record), lower(substr(?, 1, 7)))",
  since: "started_at >= ?",
  until: "started_at < ?",
};
type Filter = Partial<Record<keyof typeof CONDITIONS, string | number>>;

type Row = { id: string; started_at: number; own: string; record: string };

const read = (json: string): DeploymentRecord => JSON.parse(json);

const WITH_LANDING = "record, (SELECT body FROM landings WHERE landings.id = deployments.id) AS landing";
type LandedRow = { record: string; landing: string | null };

const readWithLanding = ({ record, landing }: LandedRow): DeploymentRecord =>
  Object.assign(read(record), { landing: landing === null ? undefined : JSON.parse(landing) });

/** The deployments `d` of the same object as the deployment `?`, in the same cluster. */
const SAME_OBJECT = `FROM deployments AS self JOIN deployments AS d INDEXED BY deployments_by_subject
  ON d.subject = self.subject AND d.cluster IS self.cluster AND d.own ->> 'destination' IS self.own ->> 'destination'
  WHERE self.id = ?`;

/** The fold of the stored events. It can always be made again from them, so no backup holds it. */
export class DeploymentRecords {
  /** Rises whenever a record or its landing changes, so that a result made from them can be kept until then. */
  version = 0;

  constructor(private readonly sql: SqlStorage) {}

  noteChange(): void {
    this.version++;
  }

  /** Writes only what differs. `touched` has the start times around which families may have changed. */
  replace(scope: FoldScope, records: readonly DeploymentRecord[]) {
    const rows = this.sql.exec<Omit<Row, "record">>(...within(scope, "SELECT id, started_at, own FROM deployments"));
    const old = new Map(rows.toArray().map((row) => [row.id, row]));
    const touched: number[] = [];
    const changed: DeploymentRecord[] = [];
    for (const record of records) {
      const { id, cluster = null, application, startedAt } = record;
      const own = JSON.stringify(record);
      const before = old.get(id);
      old.delete(id);
      if (before?.own === own) continue;
      const values = [id, scope.subject, cluster, application, startedAt, own, own];
      this.sql.exec("INSERT OR REPLACE INTO deployments VALUES (?, ?, ?, ?, ?, ?, ?)", ...values);
      touched.push(startedAt, before?.started_at ?? startedAt);
      changed.push(record);
    }
    for (const { id, started_at } of old.values()) {
      this.sql.exec("DELETE FROM deployments WHERE id = ?", id);
      touched.push(started_at);
    }
    if (touched.length > 0) this.noteChange();
    const latest = new Map(records.map(({ id, cluster, destination }) => [cluster ?? destination, id]));
    return {
      touched,
      changedLatest: changed.filter((each) => latest.get(each.cluster ?? each.destination) === each.id),
    };
  }

  /**
   * Works out parents, children and duplicates again around these start times. A change affects records up to `REACH` away,
   * and those depend on records up to `REACH` further, so twice as much is read as may be written.
   */
  relink(touched: readonly number[]): void {
    for (const step of unique(touched.map((time) => Math.floor(time / REACH)))) {
      const filter = { since: (step - 2) * REACH, until: (step + 3) * REACH };
      const rows = this.select<Row>("id, started_at, own, record", filter).toArray();
      for (const [index, record] of withDuplicates(withFamilies(rows.map(({ own }) => read(own)))).entries()) {
        if (Math.abs(Math.floor(record.startedAt / REACH) - step) > 1) continue;
        const json = JSON.stringify(record);
        if (json !== rows[index]?.record)
          this.sql.exec("UPDATE deployments SET record = ? WHERE id = ?", json, record.id);
      }
    }
  }

  /** Oldest first, and row by row, because a long window holds too many records to keep whole. */
  *find(filter: Filter): Generator<DeploymentRecord> {
    for (const row of this.select<LandedRow>(WITH_LANDING, filter, "ORDER BY started_at, id"))
      yield readWithLanding(row);
  }

  /** `senderPhase` is what its own events say, before its child rollouts' phases are applied. */
  withPhaseOfSender(id: string) {
    const [row] = this.select<LandedRow & Pick<Row, "own">>(`own, ${WITH_LANDING}`, { id });
    if (!row) return undefined;
    const { phase, finishedAt, message } = read(row.own);
    const later = `SELECT 1 ${SAME_OBJECT} AND d.started_at > self.started_at LIMIT 1`;
    const isLatest = phase !== "superseded" && this.sql.exec(later, id).toArray().length === 0;
    return { record: readWithLanding(row), senderPhase: { phase, finishedAt, message }, isLatest };
  }

  idBefore(id: string): string | undefined {
    const query = `SELECT d.id ${SAME_OBJECT} AND d.started_at < self.started_at ORDER BY d.started_at DESC LIMIT 1`;
    return this.sql.exec<Pick<Row, "id">>(query, id).toArray()[0]?.id;
  }

  latest(scope: FoldScope): DeploymentRecord | undefined {
    const [statement, ...bindings] = within(scope, "SELECT record FROM deployments");
    const [row] = this.sql.exec<Pick<Row, "record">>(`${statement} ORDER BY started_at DESC LIMIT 1`, ...bindings);
    return row && read(row.record);
  }

  /** Newest first. A change that a sender reported too is listed only as the sender's deployment. */
  page({ limit, cursor, since, until, q, outcome, ...filter }: DeploymentQuery): Page<DeploymentRecord> {
    const rows = this.select<LandedRow>(
      WITH_LANDING,
      { ...filter, q: JSON.stringify(q?.split(/\s+/)), since: parseTime(since), until: parseTime(until) },
      "AND (started_at, id) < (?, ?) ORDER BY started_at DESC, id DESC",
      ...(cursor ? positionOf(cursor) : [Number.MAX_SAFE_INTEGER, ""]),
    );
    const records: DeploymentRecord[] = [];
    for (const row of rows) {
      const record = readWithLanding(row);
      if (record.duplicateOf || (outcome && outcomeOf(record) !== outcome)) continue;
      if (filter.revision && !deploysRevision(record, filter.revision)) continue;
      if (records.push(record) > limit) break;
    }
    return toPage(records, limit, ({ startedAt, id }) => `${startedAt} ${id}`);
  }

  private select<T extends Partial<Row & LandedRow>>(
    columns: string,
    filter: Filter,
    rest = "",
    ...more: (string | number)[]
  ) {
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
