import { withDuplicates } from "../../../shared/deployments/duplicates.ts";
import { REACH, withFamilies } from "../../../shared/deployments/family.ts";
import type { DeploymentRecord } from "../../../shared/deployments/fold.ts";
import type { CountedWork } from "../slices.ts";
import { clustersInScope, type FoldScope } from "./scope.ts";

/** A cluster that only Paralus knows is not in the config, so its events hold its name as their destination. */
export const PLACE = "coalesce(cluster, lower(destination))";

// `own` is the deployment made from its own events. `linked` is the same with its parent, children and duplicates
// taken into account, and is NULL if that changes nothing. `phase` is that of the linked record.
// The table has a rowid because SQLite gives each row over about 1 kB of a WITHOUT ROWID table a page of its own.
export const RECORDS_SCHEMA = `
  CREATE TABLE deployments (
    id TEXT PRIMARY KEY,
    subject TEXT NOT NULL,
    cluster TEXT,
    destination TEXT,
    application TEXT NOT NULL,
    source TEXT NOT NULL,
    phase TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    linked TEXT,
    own TEXT NOT NULL
  ) STRICT;
  CREATE INDEX deployments_of_object ON deployments (subject, cluster, started_at);
  CREATE INDEX deployments_in_order ON deployments (started_at);
  CREATE INDEX deployments_in_order_by_application ON deployments (application, started_at);
  CREATE INDEX deployments_in_order_by_cluster ON deployments (${PLACE}, started_at);
  CREATE INDEX deployments_in_order_by_phase ON deployments (phase, started_at);
  CREATE TABLE deployment_periods (period INTEGER PRIMARY KEY) STRICT;`;

export const RECORD = "coalesce(linked, own)";
export const LANDING = "(SELECT body FROM landings WHERE landings.id = deployments.id) AS landing";
export type LandedRow = { record: string; landing: string | null };

type Row = { id: string; started_at: number; own: string; linked: string | null };

const read = (json: string): DeploymentRecord => JSON.parse(json);

export const readWithLanding = ({ record, landing }: LandedRow): DeploymentRecord =>
  Object.assign(read(record), { landing: landing === null ? undefined : JSON.parse(landing) });

/** The deployments `d` of the same object as the deployment `?`, in the same cluster. */
const SAME_OBJECT = `FROM deployments AS self JOIN deployments AS d INDEXED BY deployments_of_object
  ON d.subject = self.subject AND d.cluster IS self.cluster AND d.destination IS self.destination
  WHERE self.id = ?`;

/** How many neighbouring periods are linked together. They share most of the records that they read. */
const PERIODS_AT_A_TIME = 6;
const COST_OF_A_WRITE = 10;

/** The fold of the stored events. It can always be made again from them, so no backup holds it. */
export class DeploymentRecords {
  /** Rises whenever a record or its landing changes, so that a result made from them can be kept until then. */
  version = 0;

  constructor(private readonly sql: SqlStorage) {}

  noteChange(): void {
    this.version++;
  }

  /** Makes these the scope's records from `since` on, and writes only what differs. */
  *replace(
    scope: FoldScope,
    since: number,
    records: readonly DeploymentRecord[],
    onLatestChanged: (record: DeploymentRecord) => void,
  ): CountedWork {
    const ids = new Set(records.map(({ id }) => id));
    const query = "SELECT id, started_at FROM deployments WHERE subject = ? AND cluster IS ? AND started_at >= ?";
    for (const cluster of this.clustersIn(scope)) {
      const rows = this.sql.exec<Pick<Row, "id" | "started_at">>(query, scope.subject, cluster, since).toArray();
      for (const { id, started_at } of rows.filter((row) => !ids.has(row.id))) {
        this.sql.exec("DELETE FROM deployments WHERE id = ?", id);
        this.touch(started_at);
        yield COST_OF_A_WRITE;
      }
    }

    const latest = new Map(records.map(({ id, cluster, destination }) => [cluster ?? destination, id]));
    for (const record of records) {
      const changed = this.write(scope.subject, record);
      if (changed && latest.get(record.cluster ?? record.destination) === record.id) onLatestChanged(record);
      yield changed ? COST_OF_A_WRITE : 2;
    }
  }

  /**
   * Works out parents, children and duplicates again around the next periods in which a record changed. Returns the
   * cost, or undefined if there are none. A change affects records up to `REACH` away, and those depend on records up
   * to `REACH` further, so more is read than may be written.
   */
  relinkNext(): number | undefined {
    const take = `DELETE FROM deployment_periods WHERE period < (SELECT min(period) FROM deployment_periods) + ? RETURNING period`;
    const periods = Array.from(this.sql.exec<{ period: number }>(take, PERIODS_AT_A_TIME), ({ period }) => period);
    if (periods.length === 0) return undefined;
    const [first, last] = [Math.min(...periods), Math.max(...periods)];
    const around = "FROM deployments WHERE started_at >= ? AND started_at < ?";
    const times = [(first - 2) * REACH, (last + 3) * REACH];
    const linkable = `SELECT 1 ${around} AND (source IN ('rollouts', 'kubernetes') OR linked IS NOT NULL) LIMIT 1`;
    const probe = this.sql.exec(linkable, ...times);
    if (probe.toArray().length === 0) return COST_OF_A_WRITE + probe.rowsRead / 10;

    const rows = this.sql.exec<Pick<Row, "own" | "linked">>(`SELECT own, linked ${around}`, ...times).toArray();
    let cost = 2 * rows.length;
    for (const [index, record] of withDuplicates(withFamilies(rows.map(({ own }) => read(own)))).entries()) {
      const period = Math.floor(record.startedAt / REACH);
      if (period < first - 1 || period > last + 1) continue;
      const json = JSON.stringify(record);
      const linked = json === rows[index]?.own ? null : json;
      if (linked === rows[index]?.linked) continue;
      this.sql.exec("UPDATE deployments SET linked = ?, phase = ? WHERE id = ?", linked, record.phase, record.id);
      this.noteChange();
      cost += COST_OF_A_WRITE;
    }
    return cost;
  }

  get(id: string): DeploymentRecord | undefined {
    const query = `SELECT ${RECORD} AS record, ${LANDING} FROM deployments WHERE id = ?`;
    return this.sql.exec<LandedRow>(query, id).toArray().map(readWithLanding)[0];
  }

  /** `senderPhase` is what its own events say, before its child rollouts' phases are applied. */
  withPhaseOfSender(id: string) {
    const query = `SELECT own, ${RECORD} AS record, ${LANDING} FROM deployments WHERE id = ?`;
    const [row] = this.sql.exec<LandedRow & Pick<Row, "own">>(query, id).toArray();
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
    const query = `SELECT ${RECORD} AS record FROM deployments WHERE subject = ? AND cluster IS ? ORDER BY started_at DESC LIMIT 1`;
    return this.clustersIn(scope)
      .flatMap((cluster) => this.sql.exec<{ record: string }>(query, scope.subject, cluster).toArray())
      .map(({ record }) => read(record))
      .sort((a, b) => b.startedAt - a.startedAt)[0];
  }

  private clustersIn(scope: FoldScope): (string | null)[] {
    return scope.cluster === undefined ? [null, ...clustersInScope(this.sql, "deployments", scope)] : [scope.cluster];
  }

  /** False if it is stored already. */
  private write(subject: string, record: DeploymentRecord): boolean {
    const { id, cluster = null, destination = null, application, source, phase, startedAt } = record;
    const own = JSON.stringify(record);
    const query = "SELECT started_at, own FROM deployments WHERE id = ?";
    const [before] = this.sql.exec<Pick<Row, "started_at" | "own">>(query, id).toArray();
    if (before?.own === own) return false;
    const values = [id, subject, cluster, destination, application, source, phase, startedAt, own];
    // REPLACE would not run the triggers on the row that it replaces.
    const statement = before
      ? `UPDATE deployments SET (subject, cluster, destination, application, source, phase, started_at, linked, own)
           = (?2, ?3, ?4, ?5, ?6, ?7, ?8, NULL, ?9) WHERE id = ?1`
      : "INSERT INTO deployments VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL, ?)";
    this.sql.exec(statement, ...values);
    this.touch(startedAt);
    if (before) this.touch(before.started_at);
    return true;
  }

  /** Notes that the links around this time have to be worked out again. */
  private touch(time: number): void {
    this.sql.exec("INSERT INTO deployment_periods VALUES (?) ON CONFLICT DO NOTHING", Math.floor(time / REACH));
    this.noteChange();
  }
}
