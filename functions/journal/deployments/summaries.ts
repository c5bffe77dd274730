import type { DeploymentRecord } from "../../../shared/deployments/fold.ts";
import { type DeploymentSummary, summarise } from "../../../shared/deployments/summary.ts";
import { isDefined } from "../../../shared/lib/collections.ts";
import { DAY } from "../../../shared/lib/time.ts";
import { fitsInARow } from "./checkpoints.ts";
import { type Filter, scanRecords } from "./listing.ts";

const deleteAround = (time: string) => `
    DELETE FROM deployment_summaries
    WHERE since = (SELECT max(since) FROM deployment_summaries WHERE since <= ${time}) AND until > ${time};`;

// A summary stands for the deployments that started from `since` and before `until`. The triggers delete it when one of
// those changes, so whatever is in the table is current. `body` is NULL if the summary was too large for a row.
export const SUMMARIES_SCHEMA = `
  CREATE TABLE deployment_summaries (since INTEGER PRIMARY KEY, until INTEGER NOT NULL, body TEXT) STRICT;
  CREATE TRIGGER summary_of_added AFTER INSERT ON deployments BEGIN ${deleteAround("NEW.started_at")} END;
  CREATE TRIGGER summary_of_deleted AFTER DELETE ON deployments BEGIN ${deleteAround("OLD.started_at")} END;
  CREATE TRIGGER summary_of_changed AFTER UPDATE ON deployments BEGIN
    ${deleteAround("OLD.started_at")} ${deleteAround("NEW.started_at")}
  END;
  CREATE TRIGGER summary_of_landed AFTER INSERT ON landings BEGIN
    ${deleteAround("(SELECT started_at FROM deployments WHERE id = NEW.id)")}
  END;`;

/** A summary is made within one slice, so that no deployment can change meanwhile. */
const DEPLOYMENTS_A_SUMMARY = 1500;
/** Younger deployments still change, and their summary would be written again each time. */
const SETTLED_AFTER = DAY;

type Stretch = { since: number; until: number };

/** Spares the metrics of a long window from reading every record. They only save work, so no backup holds them. */
export class DeploymentSummaries {
  constructor(private readonly sql: SqlStorage) {}

  /** Stores the oldest summary that is missing. False if none is. */
  addNext(now: number): boolean {
    const stretch = this.firstMissing(now);
    if (!stretch) return false;
    const body = JSON.stringify(summarise([...scanRecords(this.sql, stretch, "ASC")].filter(isDefined)));
    const row = [stretch.since, stretch.until, fitsInARow(body) ? body : null];
    this.sql.exec("INSERT INTO deployment_summaries VALUES (?, ?, ?)", ...row);
    return true;
  }

  /**
   * The matching deployments from `since` on, oldest first, and in pieces between which the caller may let others run.
   * The first piece may begin earlier. Stored summaries hold all deployments, so a filter reads through its own index.
   */
  *read(since: number, { application, cluster }: Pick<Filter, "application" | "cluster">): Generator<Piece> {
    if ((application ?? cluster) !== undefined) return yield* this.fromRecords({ application, cluster, since });
    const query = "SELECT * FROM deployment_summaries WHERE until > ? AND body IS NOT NULL ORDER BY since LIMIT 1";
    for (let from = since; ; ) {
      const [next] = this.sql.exec<Stretch & { body: string }>(query, from).toArray();
      if (!next) return yield* this.fromRecords({ since: from });
      if (from < next.since) yield* this.fromRecords({ since: from, until: next.since });
      yield { summary: JSON.parse(next.body), since: from };
      from = next.until;
    }
  }

  private *fromRecords(filter: Filter & { since: number }): Generator<Piece> {
    const records: DeploymentRecord[] = [];
    const take = () => ({ summary: summarise(records.splice(0)), since: filter.since });
    for (const record of scanRecords(this.sql, filter, "ASC")) {
      if (record) records.push(record);
      else yield take();
    }
    yield take();
  }

  /** A gap before a summary is filled whatever it holds. After the last one, enough deployments have to gather first. */
  private firstMissing(now: number): Stretch | undefined {
    let since = 0;
    for (const next of this.sql
      .exec<Stretch>("SELECT since, until FROM deployment_summaries ORDER BY since")
      .toArray()) {
      const gap = { since, until: next.since };
      if (since < next.since && this.startOf(0, gap) !== undefined) return this.fullPartOf(gap) ?? gap;
      since = next.until;
    }
    return this.fullPartOf({ since, until: now - SETTLED_AFTER });
  }

  /** The beginning of a stretch, as far as one summary goes. Deployments with the same start stay together. */
  private fullPartOf(stretch: Stretch): Stretch | undefined {
    const last = this.startOf(DEPLOYMENTS_A_SUMMARY - 1, stretch);
    return last === undefined ? undefined : { since: stretch.since, until: last + 1 };
  }

  private startOf(position: number, { since, until }: Stretch): number | undefined {
    const query = `SELECT started_at FROM deployments WHERE started_at >= ? AND started_at < ?
      ORDER BY started_at LIMIT 1 OFFSET ?`;
    return this.sql.exec<{ started_at: number }>(query, since, until, position).toArray()[0]?.started_at;
  }
}

/** What a summary holds from before `since` does not belong to the piece. */
interface Piece {
  summary: DeploymentSummary;
  since: number;
}
